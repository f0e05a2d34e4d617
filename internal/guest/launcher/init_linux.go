package launcher

import (
	"errors"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const socket descriptor = 0

// init never returns if this process was started as the init of an agent's
// namespaces. Mounts, capabilities and the seccomp filter belong to a thread, and
// Go keeps an init function on one: the first, which so starts every program.
func init() {
	if role, _ := syscall.Getenv(RoleVariable); role != Role || unix.Getpid() != 1 {
		return
	}
	err := confine()
	if sendStart(socket, err) == nil && err == nil {
		serve()
	}
	syscall.Exit(1)
}

func confine() error {
	if err := errors.Join(dropSignals(), sendStart(socket, nil)); err != nil {
		return err
	}
	config, err := receiveConfig(socket)
	if err != nil {
		return err
	}
	// The guest's pivot_root has moved us along. Were our root still the host's,
	// it would belong to no namespace by now, and every mount would fail.
	if err := errors.Join(unix.Unshare(unix.CLONE_NEWNS), unix.Chdir("/")); err != nil {
		return failed("make the agent's mount namespace", err)
	}
	if err := mountProc(config); err != nil {
		return err
	}
	// Under memory pressure the kernel should take the agent first. It may refuse.
	_ = writeFile("/proc/self/oom_score_adj", "1000")
	_ = writeFile("/proc/self/comm", "init")
	for resource, limit := range map[int]uint64{
		// The tracer ends the round at the limit itself; this also counts zombies.
		unix.RLIMIT_NPROC: 2 * uint64(config.Tasks),
		// 1, not 0: it is the only value that keeps a crash from the host's core handler.
		unix.RLIMIT_CORE: 1,
	} {
		var old unix.Rlimit
		if err := unix.Getrlimit(resource, &old); err != nil {
			return err
		}
		limit = min(limit, old.Max)
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit}); err != nil {
			return failed("set a resource limit", err)
		}
	}
	unix.Umask(0o022)
	const usualSlack = 50_000 // nanoseconds, by which a timer may be late; the guest has more
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, usualSlack, 0, 0, 0)
	header, none := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capset(&header, &none[0]); err != nil {
		return failed("drop capabilities", err)
	}
	// This shuts the agent, which has our user id, out of our memory and descriptors.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return failed("shield init", err)
	}
	return installFilter(config.Filter)
}

// dropSignals takes Go's handlers away, which would end the process. A PID 1
// gets no signal from its own namespace that it has no handler for. To ignore
// them would do as well, but programs would inherit that.
func dropSignals() error {
	const last = 64
	for signal := unix.Signal(1); signal <= last; signal++ {
		if signal == unix.SIGKILL || signal == unix.SIGSTOP {
			continue
		}
		if err := Unhandle(signal); err != nil {
			return err
		}
	}
	return nil
}

// Unhandle gives a signal its default action, which os/signal cannot do.
func Unhandle(signal unix.Signal) error {
	const maskSize = 8
	var byDefault [4]uint64 // struct sigaction
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&byDefault)), 0, maskSize, 0, 0)
	if errno != 0 {
		return failed("reset a signal", errno)
	}
	return nil
}

// installFilter puts this thread, and all that it will start, under the filter.
func installFilter(code []byte) error {
	if len(code) == 0 || len(code)%unix.SizeofSockFilter != 0 {
		return errors.New("there is no seccomp filter")
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return failed("set no_new_privs", err)
	}
	program := unix.SockFprog{Len: uint16(len(code) / unix.SizeofSockFilter), Filter: (*unix.SockFilter)(unsafe.Pointer(&code[0]))}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return failed("install the seccomp filter", errno)
	}
	return nil
}
