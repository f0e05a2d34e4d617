package guest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest/rules"
)

// agentID is the agent's user and group. It is not 0, which some agents refuse to run as.
const agentID = 1000

// RoleVariable, in the environment, tells a process which part of a sandbox it is.
const RoleVariable = "REDHANDED_ROLE"

const roleInit = "init"

// An initConfig is the guest's first message to init, on its standard input.
type initConfig struct {
	Limits Limits `json:"limits"`
	// Proc holds the set-up's files below /proc.
	Proc []goal.File `json:"proc"`
}

// A launch asks init to start a program.
type launch struct {
	// Program is the file to run; Argv[0] on the PATH if empty.
	Program string   `json:"program,omitempty"`
	Argv    []string `json:"argv"`
	Env     []string `json:"env"`
	// Landlock asks for no program, but that all later ones be restricted so.
	Landlock []rules.Landlock `json:"landlock,omitempty"`
}

// started is init's first answer to a launch. The second is an Exit.
type started struct {
	Error string `json:"error,omitempty"`
}

// An initProcess is the guest's handle on PID 1 of the agent's namespaces.
type initProcess struct {
	pid int
	// socket carries a launch's descriptors: input, output, error, and a
	// channel for its messages.
	socket *os.File
}

func socketPair() (ours *os.File, theirs int, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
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
func startInit(spec Spec) (*initProcess, error) {
	socket, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer closeFDs(theirs)
	ids := []syscall.SysProcIDMap{{ContainerID: agentID, HostID: 0, Size: 1}}
	pid, err := syscall.ForkExec("/proc/self/exe", []string{"init"}, &syscall.ProcAttr{
		Env:   []string{RoleVariable + "=" + roleInit, "GOMAXPROCS=1"},
		Files: []uintptr{uintptr(theirs), 2, 2},
		Sys: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNS,
			UidMappings: ids, GidMappings: ids,
			AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
		},
	})
	if err != nil {
		return nil, fmt.Errorf("make the agent's nested namespaces: %w", err)
	}
	config := initConfig{Limits: spec.Limits}
	for _, file := range spec.Setup.Files {
		if inProc(file.Path) {
			config.Proc = append(config.Proc, file)
		}
	}
	return &initProcess{pid, socket}, json.NewEncoder(socket).Encode(config)
}

func inProc(name string) bool { return strings.HasPrefix(name+"/", "/proc/") }

// await returns when init is confined and waits for work.
func (p *initProcess) await() error { return awaitStart(json.NewDecoder(p.socket)) }

func awaitStart(decoder *json.Decoder) error {
	var answer started
	if err := decoder.Decode(&answer); err != nil {
		return fmt.Errorf("the sandbox's init process died: %w", err)
	}
	if answer.Error != "" {
		return errors.New(answer.Error)
	}
	return nil
}

// A child is a program that init was asked to start.
type child struct {
	channel *os.File
	answers *json.Decoder
}

// start launches a program, and closes our copies of its descriptors.
func (p *initProcess) start(l launch, stdio [3]int) (*child, error) {
	defer closeFDs(stdio[:]...)
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer closeFDs(ends[1])
	channel := os.NewFile(uintptr(ends[0]), "channel")
	err = unix.Sendmsg(int(p.socket.Fd()), []byte{0}, unix.UnixRights(stdio[0], stdio[1], stdio[2], ends[1]), nil, unix.MSG_NOSIGNAL)
	if err == nil {
		err = json.NewEncoder(channel).Encode(l)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the sandbox's init process died: %w", err), channel.Close())
	}
	return &child{channel, json.NewDecoder(channel)}, nil
}

// wait returns how the program ended. Init gives one that did not start the code 127.
func (c *child) wait() (exit Exit, err error) {
	_ = awaitStart(c.answers)
	return exit, c.answers.Decode(&exit)
}

// abandon has init kill the program's process group, unless the program has ended.
func (c *child) abandon() { _ = c.channel.Close() }

// startQuietly starts a program with no input or output, and returns when it runs.
func (p *initProcess) startQuietly(l launch) (*child, error) {
	var stdio [3]int
	for i := range stdio {
		fd, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
		if err != nil {
			return nil, err
		}
		stdio[i] = fd
	}
	c, err := p.start(l, stdio)
	if err != nil {
		return nil, err
	}
	return c, awaitStart(c.answers)
}

func (p *initProcess) startDecoy(name string) error {
	decoy, err := p.startQuietly(launch{Program: path.Join(decoyDir, name), Argv: []string{name}})
	if err != nil {
		return err
	}
	go func() { // holds the channel open for as long as the decoy lives
		defer decoy.abandon()
		_ = decoy.answers.Decode(new(Exit))
	}()
	return nil
}
