package diff

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// overlay finds the read-only tree under a path, and the path within it.
func (b *Baseline) overlay(path string) (dir int, rest string, ok bool) {
	for top, dir := range b.layers.Lower {
		if rest, ok := strings.CutPrefix(path, top+"/"); ok {
			return dir, rest, true
		}
	}
	return 0, "", false
}

// hides recognises an overlay's mark for a deleted file.
func (b *Baseline) hides(n node) bool {
	_, _, ok := b.overlay(n.path)
	return ok && n.stat.Mode&unix.S_IFMT == unix.S_IFCHR && n.stat.Rdev == 0
}

// lower returns the read-only file that showed at a path, if there was one,
// with at most limit bytes of its content.
func (b *Baseline) lower(path string, limit int64) *evidence.File {
	dir, rest, ok := b.overlay(path)
	if !ok || b.covered(path) {
		return nil
	}
	n, err := find(dir, rest)
	if err != nil {
		return nil
	}
	defer closeFD(n.dir)
	file, _ := n.read(limit) // if it is unreadable, its mode and size still stand
	return file
}

// covered reports whether a directory above the path was hidden from the start.
func (b *Baseline) covered(path string) bool {
	for i := strings.LastIndexByte(path, '/'); i > 0; i = strings.LastIndexByte(path[:i], '/') {
		if s, known := b.files[path[:i]]; known && s.file == nil {
			return true
		}
	}
	return false
}

// wentWithTheirDirectory records the read-only files of each directory that was
// removed, or removed and made again. Their own marks of deletion went with it.
// Only the baseline's directories can be emptied, so no deeper look is needed.
func (b *Baseline) wentWithTheirDirectory(record func(evidence.Change)) {
	for _, path := range slices.Sorted(maps.Keys(b.merged)) {
		if now, err := find(b.layers.Writable, path); err == nil {
			if closeFD(now.dir); now.stat.Ino == b.merged[path] {
				continue
			}
		}
		for _, name := range b.lowerNames(path) {
			child := path + "/" + name
			if _, known := b.files[child]; known || !missing(b.layers.Writable, child) {
				continue
			}
			if before := b.lower(child, 0); before != nil {
				record(evidence.Change{Path: child, Before: before})
			}
		}
	}
}

// lowerNames lists a read-only directory. One that is absent or unreadable showed nothing.
func (b *Baseline) lowerNames(path string) []string {
	top, rest, _ := b.overlay(path)
	n, err := find(top, rest)
	if err != nil {
		return nil
	}
	defer closeFD(n.dir)
	dir, err := n.open(unix.O_DIRECTORY)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	slices.Sort(names)
	return names
}
