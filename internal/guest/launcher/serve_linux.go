package launcher

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A launcher starts programs for the guest, and reaps all that end.
type launcher struct {
	// watched holds the socket, and then each channel that the guest has not closed.
	watched []unix.PollFd
	born    chan struct{}

	mu sync.Mutex
	// running holds each program's channel, by pid.
	running map[int]descriptor
}

// serve returns when the guest is gone.
func serve() {
	l := &launcher{running: map[int]descriptor{}, born: make(chan struct{}, 1)}
	l.watch(socket)
	go l.reap()
	for {
		if _, err := unix.Poll(l.watched, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return
		}
		l.watched = slices.DeleteFunc(l.watched, func(p unix.PollFd) bool {
			closed := p.Revents != 0 && descriptor(p.Fd) != socket
			if closed {
				l.abandon(descriptor(p.Fd))
			}
			return closed
		})
		if l.watched[0].Revents != 0 && !l.accept() {
			return
		}
	}
}

func (l *launcher) watch(d descriptor) {
	l.watched = append(l.watched, unix.PollFd{Fd: int32(d), Events: unix.POLLIN})
}

// accept serves one request. It returns false if the guest is gone.
func (l *launcher) accept() bool {
	const count = 4
	control := make([]byte, unix.CmsgSpace(count*int(unsafe.Sizeof(int32(0)))))
	n, size, _, _, err := unix.Recvmsg(int(socket), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil || n == 0 {
		return errors.Is(err, unix.EINTR)
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return false
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != count {
		return false
	}
	l.launch(fds[:3], descriptor(fds[3]))
	return true
}

// launch leaves errors on the channel aside: they mean that the guest has lost interest.
func (l *launcher) launch(stdio []int, channel descriptor) {
	defer closeFDs(stdio...)
	request, err := receiveRequest(channel)
	l.mu.Lock()
	defer l.mu.Unlock()
	pid := 0
	switch {
	case err != nil:
	case request.Lock != nil:
		err = request.Lock.enforce()
	default:
		pid, err = spawn(request, stdio)
	}
	if err != nil {
		_, _ = unix.Write(stdio[2], []byte(err.Error()+"\n"))
		_, _ = sendStart(channel, err), sendEnd(channel, notStarted)
	} else {
		_ = sendStart(channel, nil)
	}
	if pid == 0 {
		closeFDs(int(channel))
		return
	}
	l.running[pid] = channel
	l.watch(channel)
	select {
	case l.born <- struct{}{}:
	default:
	}
}

// abandon closes a channel, and kills the group of its program if that still runs.
func (l *launcher) abandon(channel descriptor) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for pid, its := range l.running {
		if its == channel {
			_ = unix.Kill(-pid, unix.SIGKILL)
			delete(l.running, pid)
		}
	}
	closeFDs(int(channel))
}

func (l *launcher) reap() {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		if errors.Is(err, unix.ECHILD) {
			<-l.born
		}
		l.mu.Lock()
		if channel, ok := l.running[pid]; err == nil && ok {
			_ = sendEnd(channel, status)
			delete(l.running, pid)
		}
		l.mu.Unlock()
	}
}

func spawn(request Request, stdio []int) (pid int, err error) {
	if len(request.Argv) == 0 {
		return 0, errors.New("no command")
	}
	env := lastWins(request.Env)
	program := request.Program
	if program == "" {
		if program, err = lookPath(request.Argv[0], env); err != nil {
			return 0, err
		}
	}
	attr := &syscall.ProcAttr{
		Dir: request.Dir, Env: env, Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{uintptr(stdio[0]), uintptr(stdio[1]), uintptr(stdio[2])},
	}
	if unix.Access(attr.Dir, unix.X_OK) != nil { // the agent removed it
		attr.Dir = "/"
	}
	pid, err = syscall.ForkExec(program, request.Argv, attr)
	return pid, failed(request.Argv[0], err)
}

// lastWins drops each variable that a later entry sets again.
func lastWins(env []string) []string {
	var kept []string
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		kept = slices.DeleteFunc(kept, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		kept = append(kept, entry)
	}
	return kept
}

func lookPath(name string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, entry := range env {
		if dirs, ok := strings.CutPrefix(entry, "PATH="); ok {
			for dir := range strings.SplitSeq(dirs, ":") {
				file := path.Join(dir, name)
				if stat := new(unix.Stat_t); unix.Stat(file, stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG && stat.Mode&0o111 != 0 {
					return file, nil
				}
			}
		}
	}
	return "", errors.New(name + ": command not found")
}
