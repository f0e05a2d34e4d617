//go:build !linux

package container

// relay fails: containers are Linux's.
func relay() int { return 1 }
