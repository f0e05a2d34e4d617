package trace

import "golang.org/x/sys/unix"

// skipCall makes the pending call fail without running.
func (t *task) skipCall(errno unix.Errno) error {
	return t.changeRegisters(func(r *unix.PtraceRegs) { r.Orig_rax, r.Rax = ^uint64(0), -uint64(errno) })
}

func (t *task) setFirstArgument(value uint64) error {
	return t.changeRegisters(func(r *unix.PtraceRegs) { r.Rdi = value })
}
