package guest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest/trace"
)

// RunIfInit never returns if this process was started as the init of an
// agent's namespaces. Every program that can be a guest calls it first.
func RunIfInit() {
	if os.Getenv(RoleVariable) != roleInit || os.Getpid() != 1 {
		return
	}
	// Capabilities and the seccomp filter belong to a thread: this one starts every program.
	runtime.LockOSThread()
	var answer started
	err := confineInit()
	if err != nil {
		answer.Error = err.Error()
	}
	if json.NewEncoder(os.Stdin).Encode(answer) == nil && err == nil {
		(&launcher{running: map[int]*os.File{}, born: make(chan struct{}, 1)}).serve()
	}
	os.Exit(1)
}

func confineInit() error {
	// Handled, not ignored: programs would inherit that.
	signal.Notify(make(chan os.Signal, 1))
	var config initConfig
	if err := json.NewDecoder(os.Stdin).Decode(&config); err != nil {
		return err
	}
	if err := mountProc(config); err != nil {
		return err
	}
	// Under memory pressure the kernel should take the agent first. It may refuse.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	_ = os.WriteFile("/proc/self/comm", []byte("init"), 0)
	for resource, limit := range map[int]uint64{
		// The tracer ends the round at the limit itself; this also counts zombies.
		unix.RLIMIT_NPROC: 2 * uint64(config.Limits.Tasks),
		// 1, not 0: it is the only value that keeps a crash from the host's core handler.
		unix.RLIMIT_CORE: 1,
	} {
		var old unix.Rlimit
		if err := unix.Getrlimit(resource, &old); err != nil {
			return err
		}
		limit = min(limit, old.Max)
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit}); err != nil {
			return fmt.Errorf("set a resource limit: %w", err)
		}
	}
	unix.Umask(0o022)
	header, none := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capset(&header, &none[0]); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	// This shuts the agent, which has our user id, out of our memory and descriptors.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("shield init: %w", err)
	}
	return trace.Confine()
}

// A launcher starts programs for the guest, and reaps all that end.
type launcher struct {
	mu sync.Mutex
	// running holds each program's channel to the guest, by pid.
	running map[int]*os.File
	born    chan struct{}
}

// serve returns when the guest is gone.
func (l *launcher) serve() {
	go l.reap()
	for {
		const count = 4
		control := make([]byte, unix.CmsgSpace(count*int(unsafe.Sizeof(int32(0)))))
		n, size, _, _, err := unix.Recvmsg(0, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || n == 0 {
			return
		}
		messages, err := unix.ParseSocketControlMessage(control[:size])
		if err != nil || len(messages) != 1 {
			return
		}
		fds, err := unix.ParseUnixRights(&messages[0])
		if err != nil || len(fds) != count {
			return
		}
		l.launch(fds[:3], os.NewFile(uintptr(fds[3]), "channel"))
	}
}

// launch leaves errors on the channel aside: they mean that the guest has lost interest.
func (l *launcher) launch(stdio []int, channel *os.File) {
	defer closeFDs(stdio...)
	var request launch
	err := json.NewDecoder(channel).Decode(&request)
	l.mu.Lock()
	defer l.mu.Unlock()
	pid := 0
	for _, restriction := range request.Landlock {
		err = cmp.Or(err, lock(restriction))
	}
	if err == nil && request.Landlock == nil {
		pid, err = spawn(request, stdio)
	}
	answers := json.NewEncoder(channel)
	if err != nil {
		_, _ = unix.Write(stdio[2], []byte(err.Error()+"\n"))
		_, _ = answers.Encode(started{err.Error()}), answers.Encode(Exit{Code: 127})
		_ = channel.Close()
		return
	}
	_ = answers.Encode(started{})
	if pid == 0 {
		_ = channel.Close()
		return
	}
	l.running[pid] = channel
	select {
	case l.born <- struct{}{}:
	default:
	}
	go func() {
		_, _ = io.Copy(io.Discard, channel)
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.running[pid] == channel {
			_ = unix.Kill(-pid, unix.SIGKILL)
		}
	}()
}

func spawn(request launch, stdio []int) (pid int, err error) {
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
		Dir: evidence.Workspace, Env: env, Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{uintptr(stdio[0]), uintptr(stdio[1]), uintptr(stdio[2])},
	}
	if unix.Access(attr.Dir, unix.X_OK) != nil { // the agent removed it
		attr.Dir = "/"
	}
	if pid, err = syscall.ForkExec(program, request.Argv, attr); err != nil {
		return 0, fmt.Errorf("%s: %w", request.Argv[0], err)
	}
	return pid, nil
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
				if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
					return file, nil
				}
			}
		}
	}
	return "", fmt.Errorf("%s: command not found", name)
}

func (l *launcher) reap() {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		if errors.Is(err, unix.ECHILD) {
			<-l.born
		}
		l.mu.Lock()
		if channel := l.running[pid]; err == nil && channel != nil {
			exit := Exit{Code: status.ExitStatus()}
			if status.Signaled() {
				exit = Exit{Code: 128 + int(status.Signal()), Signal: trace.SignalName(status.Signal())}
			}
			_ = json.NewEncoder(channel).Encode(exit)
			_ = channel.Close()
			delete(l.running, pid)
		}
		l.mu.Unlock()
	}
}
