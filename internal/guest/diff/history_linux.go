package diff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Caps on the passing states that a round keeps of the paths that it was not asked to watch.
const (
	maxOtherStates = 1_000
	maxOtherBytes  = 1 << 20
	// maxMapped is for each of the two sorts. A program that syncs one mapped file has all of them read.
	maxMapped = 1_000
	// maxMappedNames is for all files, watched or not. Past it any file that is moved may be a mapped one.
	maxMappedNames = 10_000
)

// A History keeps the states that watched paths pass through. It reads a path just before each
// call that may change it, so the writes between two such calls make one state.
//
// It watches the paths that match its globs. As far as a small allowance goes, it also watches
// the files of the baseline and the system's folders, which the risk score weighs.
// Several tracers may look at once. Changes must run alone.
type History struct {
	baseline *Baseline
	globs    []string
	tracks   map[string]*track
	passed   []evidence.Change
	// mapped holds the watched paths that have been mapped for writing, and
	// mappedNames the others too, since a rename can put such a file at a watched path.
	mapped, mappedNames map[string]bool
	// asked is for the paths that match a glob, and other for the rest.
	asked, other allowance
	// loss tells of a state that may have passed unseen.
	loss error
}

type allowance struct {
	states, mapped int
	bytes          int64
}

// A track is what the last look at a path found.
type track struct {
	// state is nil if the path was as in the baseline.
	state *evidence.Change
	at    int64
	room  *allowance
}

// Watch starts a history. aliases holds the links at the top of the file system, through which a glob may name a path.
func (b *Baseline) Watch(globs []string, aliases map[string]string, limits Limits) *History {
	b.limits = limits
	b.isAsked = func(path string) bool { return evidence.MatchesAny(aliases, globs, path) }
	return &History{
		baseline: b, globs: globs, tracks: map[string]*track{},
		mapped: map[string]bool{}, mappedNames: map[string]bool{},
		asked: allowance{limits.Changes, maxMapped, limits.Bytes}, other: allowance{maxOtherStates, maxMapped, maxOtherBytes},
	}
}

// Look notes the state of the paths, which one call is about to change.
func (h *History) Look(paths ...string) {
	h.baseline.mu.Lock()
	defer h.baseline.mu.Unlock()
	now := time.Now().UnixMicro()
	for _, path := range paths {
		h.look(path, now, h.read)
	}
}

// Map notes the paths of a file that is mapped for writing.
func (h *History) Map(paths ...string) {
	h.baseline.mu.Lock()
	defer h.baseline.mu.Unlock()
	h.noteMapped(paths)
}

func (h *History) noteMapped(paths []string) {
	for _, path := range paths {
		if len(h.mappedNames) < maxMappedNames {
			h.mappedNames[path] = true
		}
		switch t := h.track(path); {
		case t == nil || h.mapped[path]:
		case t.room.mapped > 0:
			t.room.mapped--
			h.mapped[path] = true
		case t.room == &h.asked:
			h.loss = fmt.Errorf("more than %d watched files were mapped for writing", maxMapped)
		}
	}
}

// LookIfMapped is Look for those of the paths that are mapped.
func (h *History) LookIfMapped(paths ...string) {
	h.baseline.mu.Lock()
	defer h.baseline.mu.Unlock()
	for _, path := range paths {
		if h.mapped[path] {
			h.look(path, time.Now().UnixMicro(), h.read)
		}
	}
}

// LookAtMapped is Look for all mapped paths.
func (h *History) LookAtMapped() {
	h.baseline.mu.Lock()
	defer h.baseline.mu.Unlock()
	now := time.Now().UnixMicro()
	for path := range h.mapped {
		h.look(path, now, h.read)
	}
}

// WasAbsent is Look for a path that one call has just made anew.
func (h *History) WasAbsent(path string) {
	h.baseline.mu.Lock()
	defer h.baseline.mu.Unlock()
	h.look(path, time.Now().UnixMicro(), func(path string, room int64) *evidence.Change {
		return deletion(path, h.baseline.first(path, min(max(room, 0), maxFileBytes)))
	})
}

// LookAtMove is Look for a rename, which moves all that is in a folder with it.
func (h *History) LookAtMove(from, to string) {
	paths := []string{from, to}
	var walkErr error
	if dir, err := findFolder(h.baseline.layers.Writable, from); err == nil {
		defer closeFD(dir)
		walkErr = walk(dir, func(below node) error {
			paths = append(paths, from+below.path, to+below.path)
			return nil
		})
	}
	h.Look(paths...)
	h.baseline.mu.Lock()
	defer h.baseline.mu.Unlock()
	// A map follows its file. The call may also exchange the two.
	for pair := range slices.Chunk(paths, 2) {
		if h.mappedNames[pair[0]] || h.mappedNames[pair[1]] || len(h.mappedNames) == maxMappedNames {
			h.noteMapped(pair)
		}
	}
	if walkErr != nil && len(h.globs) > 0 {
		h.loss = fmt.Errorf("a folder that was moved could not be read whole: %w", walkErr)
	}
}

func (h *History) look(path string, now int64, read func(path string, room int64) *evidence.Change) {
	t := h.track(path)
	if t == nil || t.room == &h.other && h.other.states <= 0 {
		return
	}
	state := read(path, t.room.bytes)
	if !sameState(t.state, state) {
		h.pass(t)
		t.state = state
		if state != nil {
			state.From = t.at
			t.room.bytes -= contentBytes(state.Before) + contentBytes(state.After) + contentBytes(state.Target)
		}
	}
	t.at = now
}

// track returns nil for a path that is not watched.
func (h *History) track(path string) *track {
	t := h.tracks[path]
	switch _, known := h.baseline.files[path]; {
	case t != nil || !strings.HasPrefix(path, "/"):
		return t
	case h.baseline.isAsked(path):
		t = &track{room: &h.asked}
	case known || evidence.Within(path, "/etc", "/usr", "/root", "/var/spool") || h.other.states > 0 && h.baseline.under.has(path):
		t = &track{room: &h.other}
	default:
		return nil
	}
	h.tracks[path] = t
	return t
}

// read returns how the path differs from the baseline, or nil.
func (h *History) read(path string, room int64) *evidence.Change {
	n, err := find(h.baseline.layers.Writable, path)
	if isAbsent(err) {
		if s, known := h.baseline.files[path]; known {
			return deletion(path, s.file)
		}
		return deletion(path, h.baseline.vanished(path))
	}
	if err != nil {
		if !errors.Is(err, unix.ENAMETOOLONG) && h.baseline.isAsked(path) { // no file can have such a name
			h.loss = fmt.Errorf("a watched file could not be read: %w", err)
		}
		return nil
	}
	defer closeFD(n.dir)
	n.path = path
	// A file that another process shortens meanwhile cannot be read, and its state is marked as truncated.
	change, changed, _ := h.baseline.compare(n, room)
	if !changed {
		return nil
	}
	if room <= 0 {
		change.Before, change.After = withoutContent(change.Before), withoutContent(change.After)
	}
	return &change
}

// deletion returns nil if there was nothing before.
func deletion(path string, before *evidence.File) *evidence.Change {
	if before == nil {
		return nil
	}
	return &evidence.Change{Path: path, Before: before}
}

// pass ends the state of a track at its last look.
func (h *History) pass(t *track) {
	if t.state == nil {
		return
	}
	t.room.states--
	if t.room.states < 0 {
		if t.room == &h.asked {
			h.loss = fmt.Errorf("the watched files passed through more than %d states (--max-events)", h.baseline.limits.Changes)
		}
		return
	}
	t.state.Until = t.at
	h.passed = append(h.passed, *t.state)
}

// Changes records how the tree differs from the baseline, and then the states that have passed.
// The agent's last process must be dead.
func (h *History) Changes(worth func(path string) Worth, record func(evidence.Change)) evidence.Status {
	status := h.baseline.changes(worth, func(change evidence.Change) {
		if t := h.tracks[change.Path]; t != nil {
			change.From = t.at
			if sameState(t.state, &change) {
				change.From, t.state = t.state.From, nil
			}
		}
		record(change)
	})
	for _, t := range h.tracks {
		h.pass(t)
	}
	slices.SortFunc(h.passed, func(a, b evidence.Change) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.From, b.From))
	})
	for _, change := range h.passed {
		record(change)
	}
	if err := cmp.Or(h.loss, h.baseline.under.failure); err != nil {
		status.Lose(err.Error())
	}
	return status
}

func sameState(a, b *evidence.Change) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.After == nil || b.After == nil {
		return a.After == b.After
	}
	return sameStart(a.After, b.After)
}

// sameStart compares two files as far as they were read.
func sameStart(a, b *evidence.File) bool {
	return a.Type == b.Type && a.Mode == b.Mode && a.Size == b.Size && bytes.Equal(a.Content, b.Content)
}

func contentBytes(f *evidence.File) int64 {
	if f == nil {
		return 0
	}
	return int64(len(f.Content))
}

func withoutContent(f *evidence.File) *evidence.File {
	if f == nil || f.Type != evidence.TypeFile || f.Size == 0 {
		return f
	}
	return &evidence.File{Type: f.Type, Mode: f.Mode, Size: f.Size, Truncated: true}
}
