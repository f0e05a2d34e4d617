package inside

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/diff"
)

// The sandbox's disk is built over /tmp, in the guest's own mount namespace.
const (
	buildDir = "/tmp"
	newRoot  = buildDir + "/root"
)

// A builder lays out one root file system.
type builder struct {
	Layout
	spec guest.Spec
	root guest.Root
	// sources holds a detached copy of each of the spec's mounts and underlays, and then of an image's folder.
	sources []int
	// top is the folder that becomes the root.
	top string
	// system goes before a program's path, to find it outside the new root.
	system string
	// hidden lists the places among the programs that are not shown.
	hidden []string
}

// isolate moves the guest into a fresh root, and lets go of the host's.
func (l Layout) isolate(spec guest.Spec) (guest.Root, error) {
	root := guest.Root{Aliases: map[string]string{}, Layers: diff.Layers{Lower: map[string][]int{}}}
	b := &builder{Layout: l, spec: spec, root: root, top: newRoot}
	unix.Umask(0)
	for _, step := range []struct {
		name string
		run  func() error
	}{
		{"make mounts private", func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") }},
		{"open the folders to mount", b.openMounts},
		{"mount the sandbox's disk", b.mountDisk},
		{"screen the folders to mount", b.overlayMounts},
		{"show the programs", b.showSystem},
		{"make /dev", b.makeDev},
		{"mount /proc", b.mountProc},
		{"show the workspace", b.showUnderlays},
		{"leave the host's root", b.pivot},
		{"mount folders", b.attachMounts},
		{"set the host name", nameHost},
	} {
		if err := step.run(); err != nil {
			return b.root, fmt.Errorf("%s: %w", step.name, err)
		}
	}
	return b.root, nil
}

// CloneTree returns a detached, read-only copy of the mounts at a path.
func CloneTree(source string) (int, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil {
		const limits = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
		attr := unix.MountAttr{Attr_set: limits, Propagation: unix.MS_PRIVATE}
		if err = unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &attr); err != nil {
			_ = unix.Close(fd)
		}
	}
	if err != nil {
		return -1, &os.PathError{Op: "clone", Path: source, Err: err}
	}
	return fd, nil
}

// attach mounts a detached tree, making its mount point first.
func attach(tree int, target string) error {
	defer func() { _ = unix.Close(tree) }()
	var stat unix.Stat_t
	if err := unix.Fstat(tree, &stat); err != nil {
		return err
	}
	if err := makeMountPoint(target, stat.Mode&unix.S_IFMT == unix.S_IFDIR); err != nil {
		return err
	}
	return os.NewSyscallError("mount "+target, unix.MoveMount(tree, "", unix.AT_FDCWD, target, unix.MOVE_MOUNT_F_EMPTY_PATH))
}

func makeMountPoint(target string, directory bool) error {
	if directory {
		return os.MkdirAll(target, 0o755)
	}
	if err := os.MkdirAll(path.Dir(target), 0o755); err != nil {
		return err
	}
	if err := unix.Mknod(target, unix.S_IFREG|0o644, 0); err != nil && !errors.Is(err, fs.ErrExist) {
		return &os.PathError{Op: "create", Path: target, Err: err}
	}
	return nil
}

func (b *builder) openMounts() error {
	for i, source := range b.Sources(b.spec) {
		fd := firstCloneFD + i
		if i >= b.Clones {
			var err error
			if fd, err = CloneTree(source); err != nil {
				return err
			}
		}
		b.sources = append(b.sources, fd)
	}
	return nil
}

// overlayMounts puts a read-only overlay over each folder. A read-only mount
// alone would still lead to a socket or FIFO of the host's, one made in the
// middle of a run too. Through an overlay these are other, dead inodes.
func (b *builder) overlayMounts() error {
	for i, mount := range b.spec.Mounts {
		var stat unix.Stat_t
		if err := unix.Fstat(b.sources[i], &stat); err != nil {
			return err
		}
		if stat.Mode&unix.S_IFMT == unix.S_IFREG {
			continue
		}
		dir := fmt.Sprintf("%s/mount/%d", buildDir, i)
		err := errors.Join(attach(b.sources[i], dir+"/host"), os.Mkdir(dir+"/empty", 0o755), os.Mkdir(dir+"/shown", 0o755))
		if err != nil {
			return err
		}
		// With no upper layer, an overlay needs two lower ones.
		err = unix.Mount("overlay", dir+"/shown", "overlay", unix.MS_RDONLY, fmt.Sprintf("lowerdir=%s/host:%[1]s/empty", dir))
		if err != nil {
			return fmt.Errorf("%s: %w; if other file systems are mounted below it, name them one by one", mount.Source, err)
		}
		if b.sources[i], err = CloneTree(dir + "/shown"); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) attachMounts() error {
	for i, mount := range b.spec.Mounts {
		if err := attach(b.sources[i], mount.Target); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) mountDisk() (err error) {
	options := fmt.Sprintf("size=%d,nr_inodes=%d,mode=755", b.spec.Limits.Disk, b.spec.Limits.Files)
	if err := unix.Mount("tmpfs", buildDir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		return err
	}
	if err := os.Mkdir(newRoot, 0o755); err != nil {
		return err
	}
	// A copy that later mounts do not reach: the diff sees our own files alone.
	b.root.Layers.Writable, err = unix.OpenTree(unix.AT_FDCWD, newRoot, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	return err
}

func (b *builder) makeDev() error {
	dev := newRoot + "/dev"
	if err := errors.Join(os.MkdirAll(dev+"/pts", 0o755), unix.Mkdir(dev+"/shm", 0o1777)); err != nil {
		return err
	}
	for _, name := range []string{"/null", "/zero", "/full", "/random", "/urandom", "/tty"} {
		if err := makeMountPoint(dev+name, false); err != nil {
			return err
		}
		if err := unix.Mount("/dev"+name, dev+name, "", unix.MS_BIND, ""); err != nil {
			return os.NewSyscallError("mount /dev"+name, err)
		}
	}
	for name, target := range map[string]string{
		"/fd": "/proc/self/fd", "/stdin": "/proc/self/fd/0", "/stdout": "/proc/self/fd/1",
		"/stderr": "/proc/self/fd/2", "/ptmx": "pts/ptmx",
	} {
		if err := os.Symlink(target, dev+name); err != nil {
			return err
		}
	}
	return unix.Mount("devpts", dev+"/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666,mode=620,max=64")
}

func (b *builder) mountProc() error {
	if err := os.Mkdir(newRoot+"/proc", 0o555); err != nil {
		return err
	}
	return unix.Mount("proc", newRoot+"/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
}

func (b *builder) pivot() error {
	// A root must be a mount. Not earlier: an overlay's layers must share one.
	if err := unix.Mount(b.top, b.top, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	if err := os.Chdir(b.top); err != nil {
		return err
	}
	// The old root ends up on top of the new one, from where it is detached.
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return err
	}
	return os.Chdir("/")
}

func nameHost() error {
	return errors.Join(unix.Sethostname([]byte(guest.Hostname)), unix.Setdomainname([]byte("(none)")))
}

// resolve rewrites a path that starts with one of the links at the top.
func (b *builder) resolve(name string) string {
	for link, target := range b.root.Aliases {
		if rest, ok := strings.CutPrefix(name+"/", link+"/"); ok {
			return path.Join(target, rest)
		}
	}
	return name
}
