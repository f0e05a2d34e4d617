// Package diff finds what changed in the sandbox's file system, and makes the
// swaps that must not count as changes. It walks by descriptors, follows no link,
// and opens nothing but directories and regular files. It must not know the goal.
package diff
