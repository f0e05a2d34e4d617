package diff

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/guest/underlay"
)

// Underlays are the read-only trees beneath the whole root. They are too large to read in each round, so their files
// are looked at only when the agent touches them. The zero value has none.
type Underlays struct {
	dirs    []int
	indexes []underlay.Index
	// shown is the root as the agent sees it.
	shown int
	// The overlay gives the files of the underlays one device, and those of the writable tree another.
	lowerDev, upperDev uint64
	writable           int

	mu sync.Mutex
	// raised holds the first names of the files that were copied up, by their inodes in the writable tree.
	raised map[uint64]string
	// failure tells of a rename or link that may have failed only for the overlay.
	failure error
}

// OpenUnderlays must come before anything else runs in the root, which must be the caller's.
func OpenUnderlays(layers Layers) (u *Underlays, err error) {
	u = &Underlays{dirs: layers.Lower[""], writable: layers.Writable, raised: map[uint64]string{}}
	if u.shown, err = unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0); err != nil || len(u.dirs) == 0 {
		return u, err
	}
	for _, dir := range u.dirs {
		index, err := mapIndex(dir)
		if err != nil {
			return nil, fmt.Errorf("read the list of the workspace's files: %w", err)
		}
		u.indexes = append(u.indexes, index)
	}
	// The index serves to learn both devices, and is then out of sight.
	const name = "/" + underlay.IndexName
	var lower, upper unix.Stat_t
	err = errors.Join(unix.Lstat(name, &lower), unix.Unlink(name),
		unix.Mknod(name, unix.S_IFREG, 0), unix.Lstat(name, &upper), unix.Unlink(name))
	u.lowerDev, u.upperDev = lower.Dev, upper.Dev
	return u, err
}

// mapIndex shares one copy among all sandboxes.
func mapIndex(dir int) (underlay.Index, error) {
	n, err := find(dir, underlay.IndexName)
	if err != nil {
		return nil, err
	}
	defer closeFD(n.dir)
	fd, err := n.descriptor(0)
	if err != nil {
		return nil, err
	}
	defer closeFD(fd)
	return unix.Mmap(fd, 0, int(n.stat.Size), unix.PROT_READ, unix.MAP_SHARED)
}

// origin returns the name that a file has in the underlays, or "".
func (u *Underlays) origin(id identity) string {
	if id.dev == u.lowerDev {
		for _, index := range u.indexes {
			if name := index.Name(id.ino); name != "" {
				return name
			}
		}
	}
	if id.dev != u.upperDev {
		return ""
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.raised[id.ino]
}

// has reports whether the underlays hold a path, whether or not it still shows.
func (u *Underlays) has(path string) bool {
	n, ok := findIn(u.dirs, path)
	if ok {
		closeFD(n.dir)
	}
	return ok
}

// Raise prepares a path for a rename or a link, and changes nothing that the diff would see. An overlay may give a file
// another inode once that has moved, so that one is noted. And it refuses to rename a folder of a lower tree, so such a one
// is made anew in the writable tree, with the lower folders in it. Raise reports false if one of those must stay, as a
// mount point must. A mount on anything else moves along.
func (u *Underlays) Raise(path string, mustStay func() []string) bool {
	if !u.has(path) {
		return true
	}
	n, err := find(u.shown, path)
	if err != nil {
		return true // the call fails too
	}
	defer closeFD(n.dir)
	n.path = path
	switch {
	case n.stat.Mode&unix.S_IFMT != unix.S_IFDIR:
		err = u.copyUp(n)
	case slices.ContainsFunc(mustStay(), func(kept string) bool { return kept == path || u.hasFolder(kept) }):
		return false
	default:
		err = u.remake(n)
	}
	if err != nil {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.failure = fmt.Errorf("%s could not be copied for a rename or link: %w", path, err)
	}
	return true
}

func (u *Underlays) hasFolder(path string) bool {
	n, ok := findIn(u.dirs, path)
	if ok {
		closeFD(n.dir)
	}
	return ok && n.stat.Mode&unix.S_IFMT == unix.S_IFDIR
}

func (u *Underlays) copyUp(n node) error {
	if n.stat.Mode&unix.S_IFMT == unix.S_IFDIR || !u.has(n.path) {
		return nil
	}
	if err := unix.Fchownat(n.dir, n.name, -1, -1, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	copied, err := find(u.writable, n.path)
	if err != nil {
		return err
	}
	closeFD(copied.dir)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.raised[copied.stat.Ino] == "" {
		u.raised[copied.stat.Ino] = n.path
	}
	return nil
}

// remake copies all files before it moves any, so that a full disk leaves the folder whole.
func (u *Underlays) remake(folder node) error {
	dir, err := folder.descriptor(unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer closeFD(dir)
	err = walk(dir, func(n node) error {
		n.path = folder.path + n.path
		return u.copyUp(n)
	})
	if err != nil {
		return err
	}
	draft := node{dir: folder.dir, name: "." + rand.Text()}
	if err := move(folder, draft); err != nil {
		return err
	}
	return unix.Renameat(draft.dir, draft.name, folder.dir, folder.name)
}

// move renames a node, or else makes a new folder and moves each entry there.
func move(from, to node) error {
	if err := unix.Renameat(from.dir, from.name, to.dir, to.name); !errors.Is(err, unix.EXDEV) {
		return os.NewSyscallError("rename", err)
	}
	source, err := from.descriptor(unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer closeFD(source)
	if err := errors.Join(unix.Fstat(source, &from.stat), unix.Mkdirat(to.dir, to.name, 0o700)); err != nil {
		return err
	}
	target, err := to.descriptor(unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer closeFD(target)
	names, err := list(source, make([]byte, direntBuffer))
	for _, name := range names {
		if err == nil {
			err = move(node{dir: source, name: name}, node{dir: target, name: name})
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(unix.Fchmod(target, from.stat.Mode&0o7777), unix.Unlinkat(from.dir, from.name, unix.AT_REMOVEDIR))
}
