// Package trace records what the agent's processes ask of the kernel, by
// ptrace and a seccomp filter that stops only the calls of interest. It counts
// its own losses. It must not know the goal, and it never reaches into the
// sandbox's file system but through a traced process's own root.
package trace
