package trace

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// skipCall makes the pending call fail without running.
func (t *task) skipCall(errno unix.Errno) error {
	const systemCallSet = 0x404 // NT_ARM_SYSTEM_CALL
	none := int32(-1)
	vector := unix.Iovec{Base: (*byte)(unsafe.Pointer(&none)), Len: uint64(unsafe.Sizeof(none))}
	if _, _, failure := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_SETREGSET, uintptr(t.tid), systemCallSet, uintptr(unsafe.Pointer(&vector)), 0, 0); failure != 0 {
		return failure
	}
	return t.setFirstArgument(-uint64(errno)) // the result shares its register
}

func (t *task) setFirstArgument(value uint64) error {
	return t.changeRegisters(func(r *unix.PtraceRegs) { r.Regs[0] = value })
}
