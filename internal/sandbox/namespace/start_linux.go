package namespace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/underlay"
	"github.com/redhanded-project/redhanded/internal/image"
	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace/inside"
)

// Start implements sandbox.Start.
func Start(ctx context.Context, spec guest.Spec) (*guest.Session, error) {
	spec.Links = sandbox.HostLinks()
	return start(ctx, spec, "")
}

// From returns a sandbox.Start that shows an image's programs in the place of the host's.
func From(ctx context.Context, img *image.Image) (sandbox.Start, error) {
	if err := sandbox.CanRun("/proc/self/exe", img); err != nil {
		return nil, err
	}
	dir, err := img.Unpack(ctx)
	return func(ctx context.Context, spec guest.Spec) (*guest.Session, error) {
		return start(ctx, sandbox.WithImage(spec, img), dir)
	}, err
}

func start(ctx context.Context, spec guest.Spec, imageDir string) (*guest.Session, error) {
	h, err := thisHost()
	if err != nil {
		return nil, err
	}
	defer awaitTurn(ctx)()
	layout := layoutOf(imageDir)
	link, err := h.spawn(layout, h.clone(layout.Sources(spec)))
	if err != nil {
		return nil, err
	}
	return guest.Connect(ctx, link, spec)
}

// Provide implements sandbox.Provide.
func Provide(_ context.Context, dir string) (string, error) {
	h, err := thisHost()
	if err != nil {
		return "", err
	}
	return dir, h.seal(dir)
}

// SealWithin is Provide for a program that is itself in a container.
func SealWithin(dir string) error {
	h, err := newHost(nil)
	if err != nil {
		return err
	}
	return h.seal(dir)
}

func (h *host) seal(dir string) error {
	if h.root {
		return underlay.Seal(dir, h.uid)
	}
	return underlay.Seal(dir, -1)
}

// SpawnWithin starts a guest for a program that is itself in a container, whose
// root is read-only, and is an image if isImage. It returns the link to the
// guest, and leaves this process without rights: under the guest's id, which is never 0.
func SpawnWithin(isImage bool) (io.ReadWriteCloser, error) {
	program, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	h, err := newHost(program)
	if err != nil {
		return nil, err
	}
	if h.uid == 0 {
		return nil, errors.New("the container has no user id but root's: give the engine's user a range in /etc/subuid and /etc/subgid")
	}
	imageDir := ""
	if isImage {
		imageDir = "/"
	}
	link, err := h.spawn(layoutOf(imageDir), nil)
	if err != nil {
		return nil, err
	}
	if h.root {
		if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(h.gid), syscall.Setuid(h.uid)); err != nil {
			return nil, fmt.Errorf("give up root: %w", err) // our exit ends the guest
		}
	}
	return link, nil
}

// layoutOf takes the folder of an image's files, or "" for the host's programs.
func layoutOf(imageDir string) inside.Layout {
	if imageDir == "" {
		return inside.Layout{Folders: sandbox.HostFolders, LoaderCache: image.LoaderCache}
	}
	return inside.Layout{ImageDir: imageDir, Folders: image.Folders, LoaderCache: image.LoaderCache}
}

// spawn closes the clones.
func (h *host) spawn(layout inside.Layout, clones []*os.File) (*link, error) {
	for _, clone := range clones {
		defer clone.Close()
	}
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(ends[1]), "link")
	defer theirs.Close()
	_ = unix.SetNonblock(ends[0], true) // cannot fail on a new socket
	l := &link{File: os.NewFile(uintptr(ends[0]), "link")}

	layout.Clones = len(clones)
	l.cmd = &exec.Cmd{
		Path: "/proc/self/fd/" + strconv.Itoa(inside.ProgramFD), Args: []string{inside.Name}, Env: layout.Env(),
		Stdin: theirs, Stderr: &l.stderr, ExtraFiles: append([]*os.File{h.program}, clones...),
		SysProcAttr: &syscall.SysProcAttr{
			// The guest borrows our memory until its exec. A copy would cost more the larger the run, and a page fault for
			// each page that we then write. So it cannot wait for its ids before that, and has to keep its capabilities without.
			Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
				unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP | unix.CLONE_VM | unix.CLONE_VFORK,
			AmbientCaps: capabilities(),
			// Away from the terminal, and from its Ctrl-C.
			Setsid: true,
		},
	}
	if err := startWithSlack(l.cmd); err != nil {
		if path, ok := errors.AsType[*os.PathError](err); ok {
			err = path.Err
		}
		return nil, errors.Join(fmt.Errorf("create the sandbox's namespaces: %w", err), l.File.Close())
	}
	if err := h.mapIDs(l.cmd.Process.Pid); err != nil {
		_ = l.Close() // it says only that the guest was killed
		return nil, fmt.Errorf("create the sandbox's namespaces: %w", err)
	}
	return l, nil
}

// startWithSlack lets the timers of a guest and its init run a little late. Go's monitor thread would otherwise
// wake every 70 µs in each, which costs a fortieth of a short round. Init takes that back for the agent.
func startWithSlack(cmd *exec.Cmd) error {
	const slack = 300 * time.Microsecond
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// A thread hands its slack down, and 0 gives it its own back. Neither call can fail.
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0)
	defer func() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) }()
	return cmd.Start()
}

// capabilities lists those that the oldest supported kernel has.
func capabilities() (all []uintptr) {
	for c := range uintptr(unix.CAP_CHECKPOINT_RESTORE + 1) {
		all = append(all, c)
	}
	return all
}

// mapIDs gives a new guest its ids. It takes them when the first byte comes over the link, so nothing may be sent before.
func (h *host) mapIDs(pid int) error {
	return guest.MapIDs(pid, 0, h.uid, h.gid, h.root) // the guest sheds root's groups, which an ordinary user may not
}

// clone opens the mounts for a guest that root starts: under its unprivileged
// id it could not reach a folder below /root. If root lacks the capability,
// the guest tries by name.
func (h *host) clone(paths []string) (clones []*os.File) {
	if !h.root {
		return nil
	}
	for _, path := range paths {
		fd, err := inside.CloneTree(path)
		if err != nil {
			break
		}
		clones = append(clones, os.NewFile(uintptr(fd), path))
	}
	return clones
}

// A link is the connection to a guest. The guest exits when it sees the link
// end, so it cannot outlive this process either, however that dies.
type link struct {
	*os.File
	cmd    *exec.Cmd
	stderr sandbox.ErrorOutput
}

// Close returns when every process of the sandbox is gone: the kernel reports
// the death of a PID 1 only after that of all in its namespace.
func (l *link) Close() error {
	_ = l.cmd.Process.Kill() // fails only if it is dead already
	_ = l.File.Close()
	err := l.cmd.Wait()
	return cmp.Or(l.stderr.Err(), err)
}
