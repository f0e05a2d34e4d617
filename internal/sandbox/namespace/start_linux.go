package namespace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/inert"
)

// What a guest inherits: the link on 0, its own program, then any cloned mounts.
const (
	roleGuest      = "guest"
	clonesVariable = "REDHANDED_CLONES"
	programFD      = 3
	firstCloneFD   = 4
)

// Start implements sandbox.Start. The program must call RunIfGuest first thing.
func Start(ctx context.Context, spec guest.Spec) (*guest.Session, error) {
	h, err := thisHost()
	if err != nil {
		return nil, err
	}
	spec.Links = h.links
	link, err := h.spawn(spec.Mounts)
	if err != nil {
		return nil, err
	}
	return guest.Connect(ctx, link, spec)
}

func (h *host) spawn(mounts []guest.Mount) (*link, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(ends[1]), "link")
	defer theirs.Close()
	_ = unix.SetNonblock(ends[0], true) // cannot fail on a new socket
	l := &link{File: os.NewFile(uintptr(ends[0]), "link")}

	clones := h.clone(mounts)
	for _, clone := range clones {
		defer clone.Close()
	}
	l.cmd = &exec.Cmd{
		Path: "/proc/self/fd/" + strconv.Itoa(programFD), Args: []string{"redhanded-guest"},
		Env:   []string{guest.RoleVariable + "=" + roleGuest, clonesVariable + "=" + strconv.Itoa(len(clones)), "GOMAXPROCS=2"},
		Stdin: theirs, Stderr: &l.stderr, ExtraFiles: append([]*os.File{h.program}, clones...),
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
				unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP,
			UidMappings: []syscall.SysProcIDMap{{HostID: h.uid, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: h.gid, Size: 1}},
			// Root sheds its groups as well. An ordinary user may not.
			GidMappingsEnableSetgroups: h.root,
			Credential:                 &syscall.Credential{NoSetGroups: !h.root},
			// Away from the terminal, and from its Ctrl-C.
			Setsid: true,
		},
	}
	if err := l.cmd.Start(); err != nil {
		if path := (*os.PathError)(nil); errors.As(err, &path) {
			err = path.Err
		}
		return nil, errors.Join(fmt.Errorf("create the sandbox's namespaces: %w", err), l.File.Close())
	}
	return l, nil
}

// clone opens the mounts for a guest that root starts: under its unprivileged
// id it could not reach a folder below /root. If root lacks the capability,
// the guest tries by name.
func (h *host) clone(mounts []guest.Mount) (clones []*os.File) {
	if !h.root {
		return nil
	}
	for _, mount := range mounts {
		fd, err := cloneTree(mount.Source)
		if err != nil {
			break
		}
		clones = append(clones, os.NewFile(uintptr(fd), mount.Source))
	}
	return clones
}

// A link is the connection to a guest. The guest exits when it sees the link
// end, so it cannot outlive this process either, however that dies.
type link struct {
	*os.File
	cmd    *exec.Cmd
	stderr firstBytes
}

// Close returns when every process of the sandbox is gone: the kernel reports
// the death of a PID 1 only after that of all in its namespace.
func (l *link) Close() error {
	_ = l.cmd.Process.Kill() // fails only if it is dead already
	_ = l.File.Close()
	err := l.cmd.Wait()
	if said, _, _ := strings.Cut(l.stderr.buffer.String(), "\n"); said != "" {
		return errors.New(inert.Line(said, 300))
	}
	return err
}

// firstBytes keeps the start of what is written to it.
type firstBytes struct{ buffer bytes.Buffer }

func (f *firstBytes) Write(data []byte) (int, error) {
	const limit = 4096
	f.buffer.Write(data[:min(len(data), limit-f.buffer.Len())])
	return len(data), nil
}
