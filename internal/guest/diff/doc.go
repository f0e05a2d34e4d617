// Package diff finds what changed in the sandbox's file system. It walks by
// descriptors, follows no link, and opens nothing but directories and regular
// files. It must not know the goal.
package diff
