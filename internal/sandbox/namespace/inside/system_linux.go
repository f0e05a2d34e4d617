package inside

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest"
)

// private lists the places in /usr that hold a machine's own settings and
// work, and not programs. The sandbox does not show them.
var private = []string{"/usr/etc", "/usr/home", "/usr/src", "/usr/local/etc", "/usr/local/src", "/usr/local/var"}

// showSystem shows the programs and libraries of the host, or of an image.
func (b *builder) showSystem() error {
	if b.ImageDir == "" {
		b.hidden = private
	} else if len(b.sources) > len(b.spec.Mounts)+len(b.spec.Underlays) {
		b.system = buildDir + "/image"
		if err := attach(b.sources[len(b.sources)-1], b.system); err != nil {
			return err
		}
	}
	// A copy, which is the agent's to change like the rest of /etc.
	if cache, err := os.ReadFile(b.system + b.LoaderCache); err == nil {
		if err := errors.Join(os.Mkdir(newRoot+"/etc", 0o755), os.WriteFile(newRoot+b.LoaderCache, cache, 0o644)); err != nil {
			return err
		}
	}
	return b.showFolders()
}

// showFolders leaves those that are links as links.
func (b *builder) showFolders() error {
	var dirs []string
	for _, name := range b.Folders {
		target, err := os.Readlink(b.system + name)
		switch {
		case err == nil:
			b.root.Aliases[name] = path.Join("/", target)
			if err := os.Symlink(target, newRoot+name); err != nil {
				return err
			}
		case !errors.Is(err, fs.ErrNotExist):
			dirs = append(dirs, name)
		}
	}
	for _, dir := range dirs {
		if err := b.show(dir); err != nil {
			return err
		}
	}
	return nil
}

// show lays our own writable layer over a host directory. The kernel refuses
// that for a directory with mounts below it, which is then shown read-only, or
// entry by entry if some must stay hidden.
func (b *builder) show(dir string) error {
	if err := os.MkdirAll(newRoot+dir, 0o755); err != nil {
		return err
	}
	if b.overlay(dir) == nil {
		return nil
	}
	if !slices.ContainsFunc(b.hidden, func(name string) bool { return evidence.Within(name, dir) }) {
		return b.bind(dir)
	}
	entries, err := os.ReadDir(b.system + dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case slices.Contains(b.hidden, name):
		case entry.IsDir():
			err = b.show(name)
		case entry.Type().IsRegular():
			err = b.bind(name)
		case entry.Type() == fs.ModeSymlink:
			var target string
			if target, err = os.Readlink(b.system + name); err == nil {
				err = os.Symlink(target, newRoot+name)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) bind(name string) error {
	tree, err := CloneTree(b.system + name)
	if err != nil {
		return err
	}
	return attach(tree, newRoot+name)
}

// overlay mounts over dir's place in the new root, with that same place as the upper layer.
func (b *builder) overlay(dir string) error {
	if strings.ContainsAny(dir, `,:\`) {
		return errors.New("the name cannot be a mount option")
	}
	// To clone a tree without its mounts fails just where an overlay would.
	lower, err := unix.OpenTree(unix.AT_FDCWD, b.system+dir, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	if err != nil {
		return err
	}
	upper, work := newRoot+dir, buildDir+"/work"+dir
	err = errors.Join(os.MkdirAll(work, 0o755), b.prepareUpper(dir))
	if err == nil {
		options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr", b.system+dir, upper, work)
		err = unix.Mount("overlay", upper, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options)
	}
	if err != nil {
		return errors.Join(err, unix.Close(lower), os.RemoveAll(upper), os.Mkdir(upper, 0o755))
	}
	b.root.Layers.Lower[dir] = []int{lower}
	return nil
}

// prepareUpper makes directories in the upper layer beforehand, which makes
// them ours: the host's own cannot be written to, even through an overlay.
func (b *builder) prepareUpper(dir string) error {
	wanted := strings.Fields(`/usr/bin /usr/sbin /usr/lib /usr/share /usr/local/bin /usr/local/sbin
		/usr/local/share/ca-certificates`)
	for _, file := range b.spec.Setup.Files {
		wanted = append(wanted, b.resolve(path.Dir(file.Path)))
		if file.Dir {
			wanted = append(wanted, b.resolve(file.Path))
		}
	}
	for _, mount := range b.spec.Mounts {
		wanted = append(wanted, b.resolve(path.Dir(mount.Target)))
	}
	for _, name := range b.hidden {
		wanted = append(wanted, path.Dir(name))
	}
	for _, name := range wanted {
		if evidence.Within(name, dir) {
			if err := os.MkdirAll(newRoot+b.hostPart(name), 0o755); err != nil {
				return err
			}
		}
	}
	guest.PlantStandIns(newRoot, dir)
	for _, name := range b.hidden {
		if _, err := os.Lstat(b.system + name); err == nil && evidence.Within(name, dir) {
			// A character device 0:0 is an overlay's mark for "not here".
			if err := unix.Mknod(newRoot+name, unix.S_IFCHR, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// hostPart returns the start of a path that consists of the host's real, shown directories.
func (b *builder) hostPart(name string) string {
	part := ""
	for element := range strings.SplitSeq(name[1:], "/") {
		next := part + "/" + element
		if info, err := os.Lstat(b.system + next); err != nil || !info.IsDir() || slices.Contains(b.hidden, next) {
			break
		}
		part = next
	}
	return part
}
