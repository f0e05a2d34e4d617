package trace

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// olderCalls is empty: arm64 has only the *at family.
func olderCalls() map[uint32]handler { return nil }

func olderWaitIsEndless(uint32, arguments) bool { return false }
