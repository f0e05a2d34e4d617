package diff

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Caps on the content that is kept of the underlays' deleted files: of those that are watched, and of all others.
const maxAskedDeletedBytes, maxOtherDeletedBytes = 32 << 20, 4 << 20

// overlay finds the read-only trees under a path, and the path within them. It reports whether they are the underlays.
func (b *Baseline) overlay(path string) (dirs []int, rest string, ofRoot bool) {
	for top, dirs := range b.layers.Lower {
		if rest, ok := strings.CutPrefix(path, top+"/"); ok && top != "" {
			return dirs, rest, false
		}
	}
	return b.under.dirs, path, true
}

func (b *Baseline) isOverlaid(path string) bool {
	dirs, _, _ := b.overlay(path)
	return len(dirs) > 0
}

// findIn is find in the first of some trees that has the path.
func findIn(dirs []int, path string) (node, bool) {
	for _, dir := range dirs {
		if n, err := find(dir, path); err == nil {
			return n, true
		}
	}
	return node{}, false
}

// hides recognises an overlay's mark for a deleted file.
func (b *Baseline) hides(n node) bool {
	return n.stat.Mode&unix.S_IFMT == unix.S_IFCHR && n.stat.Rdev == 0 && b.isOverlaid(n.path)
}

// findLower finds the read-only file that showed at a path, if there was one. The caller closes the node's directory.
func (b *Baseline) findLower(path string) (node, bool) {
	dirs, rest, _ := b.overlay(path)
	if len(dirs) == 0 || b.covered(path) {
		return node{}, false
	}
	return findIn(dirs, rest)
}

// lower returns the state of that file, with at most limit bytes of its content, or nil.
func (b *Baseline) lower(path string, limit int64) *evidence.File {
	n, ok := b.findLower(path)
	if !ok {
		return nil
	}
	defer closeFD(n.dir)
	file, _ := n.read(limit) // if it is unreadable, its mode and size still stand
	return file
}

// lowerSum returns zeros for a file that cannot be read, which so counts as changed.
func (b *Baseline) lowerSum(path string) (sum [sha256.Size]byte) {
	if n, ok := b.findLower(path); ok {
		defer closeFD(n.dir)
		sum, _ = n.sum()
	}
	return sum
}

// first returns the state that a path had at the start, in whichever tree.
func (b *Baseline) first(path string, limit int64) *evidence.File {
	if s, known := b.files[path]; known {
		return s.file
	}
	return b.lower(path, limit)
}

// deleted is lower for a file that is gone. The host's deleted programs would only add bulk, so they have no content.
func (b *Baseline) deleted(path string) *evidence.File {
	if _, _, ofRoot := b.overlay(path); !ofRoot {
		return b.lower(path, 0)
	}
	if file, ok := b.kept[path]; ok {
		return file
	}
	room := &b.otherDeletedRoom
	if b.isAsked(path) {
		room = &b.askedDeletedRoom
	}
	file := b.lower(path, min(max(*room, 0), maxFileBytes))
	if size := contentBytes(file); size > 0 {
		*room -= size
		b.kept[path] = file
	}
	return file
}

// vanished returns the state of a file of the underlays that no longer shows, though it has no mark of deletion.
// That went with its folder.
func (b *Baseline) vanished(path string) *evidence.File {
	if !b.under.has(path) || !missing(b.under.shown, path) {
		return nil
	}
	return b.deleted(path)
}

// covered reports whether a read-only directory above the path was hidden from the start.
func (b *Baseline) covered(path string) bool {
	for i := strings.LastIndexByte(path, '/'); i > 0; i = strings.LastIndexByte(path[:i], '/') {
		if b.files[path[:i]].covers {
			return true
		}
	}
	return false
}

// shutsOut reports whether a node hides all that is below its path in the read-only trees.
func shutsOut(n node) bool {
	if n.stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		return true
	}
	dir, err := n.descriptor(unix.O_DIRECTORY)
	if err != nil {
		return false // the walk fails on it next
	}
	defer closeFD(dir)
	var mark [1]byte
	_, err = unix.Fgetxattr(dir, "user.overlay.opaque", mark[:])
	return err == nil && mark[0] == 'y'
}

// replacesLower reports whether a node that the agent made shuts out a read-only directory at its path.
func (b *Baseline) replacesLower(n node) bool {
	if _, known := b.files[n.path]; known {
		return false
	}
	was := b.lower(n.path, 0)
	return was != nil && was.Type == evidence.TypeDir && shutsOut(n)
}

// recordLowerDeletions records the read-only files of each directory that was
// removed, or removed and made again. Their own marks of deletion went with it.
// Such a directory is one of the baseline's, or one that was replaced: the
// agent can empty those that its user owns, as in the workspace, or in an image that the user unpacked.
func (b *Baseline) recordLowerDeletions(replaced []string, record func(evidence.Change) error) error {
	for _, path := range slices.Sorted(maps.Keys(b.merged)) {
		if now, err := find(b.layers.Writable, path); err == nil {
			closeFD(now.dir)
			if now.stat.Ino == b.merged[path] {
				continue
			}
		}
		replaced = append(replaced, path)
	}
	seen := map[string]bool{}
	for i := 0; i < len(replaced); i++ {
		path := replaced[i]
		if seen[path] {
			continue
		}
		seen[path] = true
		for _, name := range b.lowerNames(path) {
			child := path + "/" + name
			if _, known := b.files[child]; known {
				continue
			}
			before := b.lower(child, 0)
			if before == nil {
				continue
			}
			if before.Type == evidence.TypeDir {
				replaced = append(replaced, child)
			}
			if missing(b.layers.Writable, child) {
				if err := record(evidence.Change{Path: child, Before: b.deleted(child)}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// lowerNames lists a read-only directory. One that is absent or unreadable showed nothing.
func (b *Baseline) lowerNames(path string) (all []string) {
	tops, rest, _ := b.overlay(path)
	for _, top := range tops {
		if dir, err := findFolder(top, rest); err == nil {
			names, _ := list(dir, make([]byte, direntBuffer))
			all = append(all, names...)
			closeFD(dir)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
