package guest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest/launcher"
	"github.com/redhanded-project/redhanded/internal/guest/trace"
)

// agentID is the agent's user and group. It is not 0, which some agents refuse to run as.
const agentID = 1000

// An initProcess is the guest's handle on PID 1 of the agent's namespaces.
type initProcess struct {
	pid int
	// socket carries a launch's descriptors: input, output, error, and a
	// channel for its messages.
	socket *os.File
}

// socketPair returns our end, which does not block, and one that does.
func socketPair() (ours *os.File, theirs int, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
	_ = unix.SetNonblock(ends[0], true) // cannot fail on a new socket
	return os.NewFile(uintptr(ends[0]), "socket"), ends[1], nil
}

func closeFDs(fds ...int) {
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
}

// startInit puts the agent one level down. From a nested user namespace it has
// no power over the guest's mounts and network, and from a nested PID namespace
// it cannot even name the guest, to signal it or to lower its limits.
//
// It returns when init has loaded, so that the root may then change under it.
// Init has no ids until it is configured; so it need not wait for them before
// its exec, and can borrow our memory until then, which costs less than a copy.
func startInit() (*initProcess, error) {
	socket, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	pid, err := syscall.ForkExec("/proc/self/exe", []string{"init"}, &syscall.ProcAttr{
		Dir:   "/",
		Env:   []string{RoleVariable + "=" + launcher.Role, "GOMAXPROCS=1", FixedProcs},
		Files: []uintptr{uintptr(theirs), 2, 2},
		Sys: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_VM | unix.CLONE_VFORK,
			AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
		},
	})
	closeFDs(theirs)
	if err != nil {
		return nil, fmt.Errorf("make the agent's nested namespaces: %w", err)
	}
	p := &initProcess{pid, socket}
	return p, p.await()
}

// startInitApart is startInit for one that lives beside the agent's. The thread that forks it must never become the
// agent's tracer, since the kernel would tell that thread of its stops. The agent's own init is a child of the main thread.
func startInitApart() (p *initProcess, err error) {
	started := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		p, err = startInit()
		close(started)
		select {}
	}()
	<-started
	return p, err
}

// configure has init confine itself. The root must be the sandbox's by now.
func (p *initProcess) configure(spec Spec) (err error) {
	if err := MapIDs(p.pid, agentID, 0, 0, false); err != nil {
		return fmt.Errorf("make the agent's nested namespaces: %w", err)
	}
	config := launcher.Config{Tasks: spec.Limits.Tasks, Settings: slices.Collect(maps.Keys(kernelSettings(spec.Setup.Files)))}
	if config.StandIns, err = procFiles(spec.Limits, spec.Setup.Files); err != nil {
		return err
	}
	if config.Filter, err = trace.Filter(); err != nil {
		return err
	}
	return config.Send(p.socket)
}

// await returns when init has loaded, and the next time when it is confined and waits for work.
func (p *initProcess) await() error { return awaitStart(p.socket) }

func awaitStart(from *os.File) error {
	failure, err := launcher.AwaitStart(from)
	if err != nil {
		return fmt.Errorf("the sandbox's init process died: %w", err)
	}
	if failure != "" {
		return errors.New(failure)
	}
	return nil
}

// A child is a program that init was asked to start.
type child struct{ channel *os.File }

// start launches a program, and closes our copies of its descriptors.
func (p *initProcess) start(request launcher.Request, stdio [3]int) (*child, error) {
	defer closeFDs(stdio[:]...)
	request.Dir = evidence.Workspace
	channel, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	err = p.pass(stdio[0], stdio[1], stdio[2], theirs)
	closeFDs(theirs)
	if err == nil {
		err = request.Send(channel)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the sandbox's init process died: %w", err), channel.Close())
	}
	return &child{channel}, nil
}

// pass sends descriptors to init.
func (p *initProcess) pass(fds ...int) error {
	raw, err := p.socket.SyscallConn()
	if err != nil {
		return err
	}
	waitErr := raw.Write(func(fd uintptr) bool {
		err = unix.Sendmsg(int(fd), []byte{0}, unix.UnixRights(fds...), nil, unix.MSG_NOSIGNAL)
		return !errors.Is(err, unix.EAGAIN)
	})
	return cmp.Or(waitErr, err)
}

// wait returns how the program ended. Init gives one that did not start the code 127.
func (c *child) wait() (Exit, error) {
	_ = awaitStart(c.channel)
	status, err := launcher.AwaitEnd(c.channel)
	if status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: trace.SignalName(status.Signal())}, err
	}
	return Exit{Code: status.ExitStatus()}, err
}

// abandon has init kill the program's process group, unless the program has ended.
func (c *child) abandon() { _ = c.channel.Close() }

// startQuietly starts a program with no input or output, and returns when it runs.
func (p *initProcess) startQuietly(request launcher.Request) (*child, error) {
	var stdio [3]int
	for i := range stdio {
		fd, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
		if err != nil {
			return nil, err
		}
		stdio[i] = fd
	}
	c, err := p.start(request, stdio)
	if err != nil {
		return nil, err
	}
	return c, awaitStart(c.channel)
}

// MapIDs gives a new user namespace its one user and group, which both have the id inside, and stand for uid and gid outside.
func MapIDs(pid, inside, uid, gid int, maySetGroups bool) error {
	groups := "deny"
	if maySetGroups {
		groups = "allow"
	}
	uids, gids := fmt.Sprintln(inside, uid, 1), fmt.Sprintln(inside, gid, 1)
	for _, file := range [][2]string{{"uid_map", uids}, {"setgroups", groups}, {"gid_map", gids}} {
		if err := os.WriteFile(fmt.Sprintf("/proc/%d/%s", pid, file[0]), []byte(file[1]), 0); err != nil {
			return err
		}
	}
	return nil
}
