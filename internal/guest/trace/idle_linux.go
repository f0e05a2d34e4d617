package trace

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// The agent's processes are idle if nothing but an outside cause can set any of them going again. That is
// judged of all together, since one that may still act can wake any other. Whatever cannot be read counts against it.

const (
	// stillFor lets the guest finish its own part, such as to empty a pipe, between two looks.
	stillFor = 20 * time.Millisecond
	// maxPause is the longest wait before the next two.
	maxPause = 250 * time.Millisecond
)

// AwaitRest waits until the agent's processes have ended or are idle, or ctx ends. It reports whether
// they have or are. The end of an idle process will be marked as such.
func (tr *Tracer) AwaitRest(ctx context.Context) bool {
	ended := func(ctx context.Context, wait time.Duration) bool {
		ctx, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		tr.Settle(ctx)
		return len(tr.Running()) == 0
	}
	for pause := stillFor / 4; !ended(ctx, pause); pause = min(2*pause, maxPause) {
		// Each task slept at both looks and did not run between them, so at some moment all slept at once.
		if first := tr.sleep(); first != "" && (ended(context.Background(), stillFor) || tr.markIdle(first)) {
			return true
		}
		if ctx.Err() != nil {
			return false
		}
	}
	return true
}

func (tr *Tracer) markIdle(first string) bool {
	if tr.sleep() != first {
		return false
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for _, pid := range tr.running() {
		tr.processes[pid].idle = true
	}
	return true
}

// sleep returns a text that changes whenever one of the agent's tasks runs, or "" if they are not all waiting idly.
func (tr *Tracer) sleep() string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	var turns strings.Builder
	var wakes, unknown bool
	for _, pid := range tr.running() {
		p := tr.processes[pid]
		known := tr.helperOf(p)
		wakes, unknown = wakes || known != nil && known.wakes, unknown || known == nil
		// A command that the harness started is about to be killed, or to find its input closed.
		if p.parent == 0 || p.alarm || p.timer || wakes && unknown || !tr.config.Proc.holdsNothingLive(pid, known) {
			return ""
		}
		threads, err := tr.config.Proc.list(pid, "task")
		if err != nil {
			return ""
		}
		for _, tid := range atois(threads) {
			status, _ := tr.config.Proc.status(tid)
			if !strings.HasPrefix(status.value("State"), "S") || known == nil && !tr.config.Proc.waitsForEver(tid) {
				return ""
			}
			fmt.Fprintln(&turns, tid, status.value("voluntary_ctxt_switches"), status.value("nonvoluntary_ctxt_switches"))
		}
	}
	return turns.String()
}

// waitsForEver reports whether a task is in a call that has no time limit.
func (p Proc) waitsForEver(tid int) bool {
	line, _ := p.read(tid, "syscall")
	var number uint32
	var a arguments
	if _, err := fmt.Sscan(string(line), &number, &a[0], &a[1], &a[2], &a[3], &a[4], &a[5]); err != nil {
		return false
	}
	switch number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_ACCEPT, unix.SYS_ACCEPT4,
		unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_RT_SIGSUSPEND:
		return true
	case unix.SYS_PPOLL, unix.SYS_RT_SIGTIMEDWAIT:
		return a[2] == 0
	case unix.SYS_FUTEX, unix.SYS_EPOLL_PWAIT2:
		return a[3] == 0
	case unix.SYS_EPOLL_PWAIT:
		return int32(a[3]) < 0
	case unix.SYS_PSELECT6:
		return a[4] == 0
	}
	return olderWaitIsEndless(number, a)
}

// holdsNothingLive reports whether none of a process's descriptors can become ready by itself, or by a change to a file.
// A known helper may watch files.
func (p Proc) holdsNothingLive(pid int, known *helper) bool {
	const memoryDevices = 1
	mayWatch := known != nil
	names, err := p.list(pid, "fd")
	return err == nil && !slices.ContainsFunc(names, func(fd string) bool {
		var stat unix.Stat_t
		link, err := p.link(pid, "fd/"+fd)
		if err != nil || unix.Fstatat(int(p), entry(pid, "fd/"+fd), &stat, 0) != nil {
			return true
		}
		switch link {
		case "anon_inode:[eventpoll]", "anon_inode:[eventfd]", "anon_inode:[signalfd]", "anon_inode:[pidfd]":
			return false
		case "anon_inode:[timerfd]":
			info, _ := p.fields(pid, "fdinfo/"+fd)
			return info.value("it_value") != "(0, 0)" || info.value("it_interval") != "(0, 0)"
		case "anon_inode:inotify":
			return !mayWatch
		}
		switch stat.Mode & unix.S_IFMT {
		case unix.S_IFREG:
			return !strings.HasPrefix(link, "/")
		case unix.S_IFIFO:
			return false
		case unix.S_IFDIR: // fcntl can watch one
			return !mayWatch
		case unix.S_IFCHR: // a terminal's read can have a time limit
			return unix.Major(stat.Rdev) != memoryDevices
		case unix.S_IFSOCK:
			return !isQuietSocket(pid, fd, known != nil && known.hangsUp)
		}
		return true
	})
}

// isQuietSocket reports whether a socket has no time limit, and either listens or leads to another of the agent's
// processes by a Unix socket. The guest's servers may yet answer on any other, or hang up. A process that hangs up
// by itself may have such a socket only for its standard streams.
func isQuietSocket(pid int, name string, hangsUp bool) bool {
	theirs, _ := strconv.Atoi(name)
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return false
	}
	defer closeFD(process)
	fd, err := unix.PidfdGetfd(process, theirs, 0)
	if err != nil {
		return false
	}
	defer closeFD(fd)
	if limit, err := unix.GetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO); err != nil || limit.Nano() != 0 {
		return false
	}
	if listens, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ACCEPTCONN); listens != 0 {
		return true
	}
	family, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN)
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	return err == nil && family == unix.AF_UNIX && int(peer.Pid) != os.Getpid() && (!hangsUp || theirs <= unix.Stderr)
}

// setAlarm notes the timer of alarm and setitimer, which /proc does not show. It outlasts an exec.
func (t *task) setAlarm(armed bool) finisher {
	// Only a call that succeeds takes an alarm back.
	t.process.alarm = t.process.alarm || armed
	return func(_ int64, errno unix.Errno) {
		if errno == 0 {
			t.process.alarm = armed
		}
	}
}

// setIntervalTimer leaves aside the timers that count CPU time, which stand still in an idle process.
func (t *task) setIntervalTimer(which, timer uint64) finisher {
	const offsetValue = 16 // in struct itimerval
	if int32(which) != unix.ITIMER_REAL {
		return nil
	}
	return t.setAlarm(timer != 0 && t.word(timer+offsetValue)|t.word(timer+offsetValue+8) != 0)
}

// createTimer notes a POSIX timer, which is taken to be armed from then on.
func (t *task) createTimer() finisher {
	t.process.timer = true
	return nil
}
