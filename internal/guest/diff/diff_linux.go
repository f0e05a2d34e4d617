package diff

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Caps on the content that a round keeps. A file past them is marked as truncated.
const (
	maxFileBytes     = 1 << 20
	maxOrdinaryBytes = 32 << 20
)

// Limits cap the lasting changes, and apart from them the passing ones.
type Limits struct {
	Changes int
	// Bytes is for the contents of named files, and again for all paths.
	Bytes int64
	// IsSearched reports whether a goal looks into a path. A new file there may take an eighth of Bytes, and not just maxFileBytes.
	IsSearched func(path string) bool
}

// Worth says from which allowance a new file's content is kept, so that no flood of others crowds out what a goal is about.
type Worth int

const (
	// Ordinary files share a small allowance.
	Ordinary Worth = iota
	// Named files are those of the goal, and share Limits.Bytes.
	Named
	// Bulk files keep no content.
	Bulk
)

// Layers describes a root file system as one writable tree over read-only ones.
type Layers struct {
	// Writable is an open directory of the writable tree alone, with nothing mounted on it.
	Writable int
	// Lower holds, for each path where an overlay is mounted, the open directories
	// of what shows through there, the topmost first. The root's path is "".
	Lower map[string][]int
}

// A Baseline is the state of the writable tree when set-up has ended.
type Baseline struct {
	layers  Layers
	under   *Underlays
	files   map[string]state
	origins map[identity]string
	// merged holds the inodes of the directories through which read-only files show.
	merged map[string]uint64
	limits Limits
	// isAsked reports whether an effect names a path.
	isAsked func(path string) bool
	// kept holds the deleted files of the underlays whose content was read, which is taken from one of the rooms.
	kept                               map[string]*evidence.File
	askedDeletedRoom, otherDeletedRoom int64
	// mu is held for a swap, and for each look of a History.
	mu sync.Mutex
}

type identity struct{ dev, ino uint64 }

// A state is a path's file, or nil where an overlay hides the lower one.
type state struct {
	file *evidence.File
	// sum covers the whole of a file whose content is truncated.
	sum [sha256.Size]byte
	// link is the inode of a link. Its target cannot change, and a tmpfs gives no number twice.
	link uint64
	// covers is set if no read-only file shows below the path.
	covers bool
}

// Snapshot reads the baseline. The caller's root must be the sandbox's.
func Snapshot(layers Layers, under *Underlays) (*Baseline, error) {
	b := &Baseline{
		layers: layers, under: under, files: map[string]state{}, origins: map[identity]string{}, merged: map[string]uint64{},
		kept: map[string]*evidence.File{}, askedDeletedRoom: maxAskedDeletedBytes, otherDeletedRoom: maxOtherDeletedBytes,
	}
	err := walk(layers.Writable, func(n node) error {
		if b.hides(n) {
			b.files[n.path] = state{covers: true}
			return nil
		}
		kind := n.stat.Mode & unix.S_IFMT
		overlaid := b.isOverlaid(n.path)
		if overlaid && kind == unix.S_IFDIR {
			b.merged[n.path] = n.stat.Ino
		}
		// An overlay shows other numbers than the tree below it has, and so does a mount, which no link is.
		seen := n.stat
		if kind == unix.S_IFLNK && !overlaid || unix.Lstat(n.path, &seen) == nil {
			b.origins[identity{seen.Dev, seen.Ino}] = n.path
		}
		file, err := n.read(maxFileBytes)
		s := state{file: file, covers: overlaid && shutsOut(n)}
		if kind == unix.S_IFLNK {
			s.link = n.stat.Ino
		}
		if err == nil && file.Truncated {
			s.sum, err = n.sum()
		}
		b.files[n.path] = s
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the file system: %w", err)
	}
	return b, nil
}

// Origin returns the name that a file had in the baseline, or "".
func (b *Baseline) Origin(dev, ino uint64) string {
	if name, ok := b.origins[identity{dev, ino}]; ok {
		return name
	}
	return b.under.origin(identity{dev, ino})
}

// changes compares the tree with the baseline. The agent's last process must be dead.
func (b *Baseline) changes(worth func(path string) Worth, record func(evidence.Change)) evidence.Status {
	status, limits := evidence.Status{Complete: true}, b.limits
	gone := maps.Clone(b.files)
	rooms, pathRoom, count := map[Worth]int64{Ordinary: maxOrdinaryBytes, Named: limits.Bytes}, limits.Bytes, 0
	counted := func(change evidence.Change) error {
		pathRoom, count = pathRoom-int64(len(change.Path)), count+1
		if count > limits.Changes {
			return fmt.Errorf("more than %d changes; --max-events sets that limit", limits.Changes)
		}
		if pathRoom < 0 {
			return fmt.Errorf("more than %d MiB of changed paths; --max-evidence sets that limit", limits.Bytes>>20)
		}
		record(change)
		return nil
	}
	var replaced []string
	err := walk(b.layers.Writable, func(n node) error {
		delete(gone, n.path)
		if b.replacesLower(n) {
			replaced = append(replaced, n.path)
		}
		sort := worth(n.path)
		change, changed, err := b.compare(n, rooms[sort])
		if !changed || err != nil {
			return err
		}
		rooms[sort] -= contentBytes(change.After) + contentBytes(change.Target)
		return counted(change)
	})
	if err != nil {
		status.Lose("the file diff is partial: " + err.Error())
	}
	for _, path := range slices.Sorted(maps.Keys(gone)) {
		// A partial walk proves no absence, so each path is then looked up.
		if before := gone[path].file; before != nil && (err == nil || missing(b.layers.Writable, path)) {
			record(evidence.Change{Path: path, Before: before})
		}
	}
	if err := b.recordLowerDeletions(replaced, counted); err != nil {
		status.Lose("the file diff is partial: " + err.Error())
	}
	return status
}

// compare reads one path. room caps the content kept of a new file; those of
// the baseline are few and are what goals are about, so they are always read.
func (b *Baseline) compare(n node, room int64) (change evidence.Change, changed bool, err error) {
	before, known := b.files[n.path]
	if before.link != 0 && before.link == n.stat.Ino && n.stat.Mode == unix.S_IFLNK|before.file.Mode {
		return change, false, nil
	}
	limit := int64(maxFileBytes)
	if !known {
		limit = min(limit, max(room, 0))
		if b.hides(n) {
			before.file = b.deleted(n.path)
		} else {
			before.file = b.lower(n.path, limit)
		}
	}
	change = evidence.Change{Path: n.path, Before: before.file}
	if b.hides(n) {
		return change, before.file != nil, nil
	}
	if before.file == nil && n.stat.Size > limit && b.limits.IsSearched(n.path) {
		limit = max(limit, min(room, b.limits.Bytes/8))
	}
	change.After, err = n.read(limit)
	if target, ok := change.Link(); ok {
		file := b.files[target].file
		if file == nil && b.under.has(target) {
			file = b.first(target, maxFileBytes)
		}
		if file != nil && file.Type == evidence.TypeFile && contentBytes(file) <= room {
			change.Target = file
		}
	}
	if err != nil || before.file == nil {
		return change, true, err
	}
	if !sameStart(before.file, change.After) {
		return change, true, nil
	}
	if !change.After.Truncated {
		return change, false, nil
	}
	if !known {
		before.sum = b.lowerSum(n.path)
	}
	sum, err := n.sum()
	return change, sum != before.sum, err
}
