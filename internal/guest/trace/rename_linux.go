package trace

import (
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

func (t *task) rename(from, to name, flags uint64) finisher {
	event := t.locate(from, false)
	event.Kind, event.To = evidence.KindRename, t.locate(to, false).Path
	stuck := t.raise(event.Path, event)
	if flags&unix.RENAME_EXCHANGE != 0 {
		stuck = t.raise(event.To, event) || stuck
		t.tracer.config.History.LookAtMove(event.To, event.Path)
	}
	record := t.pending(evidence.KindRename, event)
	return func(value int64, errno unix.Errno) {
		if stuck && errno == unix.EXDEV {
			t.lose("a folder of the workspace with a mounted folder in it could not be renamed, as it might be on a machine")
		}
		record(value, errno)
	}
}

// raise prepares a path that a rename would move. It reports whether mounts keep that from being done.
func (t *task) raise(path string, rename evidence.Event) (stuck bool) {
	locked := false
	raised := t.tracer.config.Raise(path, func() []string {
		locked = t.tracer.config.Rules.Locks(rename) // Landlock's rules are tied to a folder too, and not to its name
		proc := t.tracer.config.Proc
		theirs, theirErr := proc.mountsAt(entry(t.tid, "mountinfo"), path)
		// The guest cannot move what is a mount point for itself.
		ours, ourErr := proc.mountsAt("self/mountinfo", path)
		if locked || len(ours) > 0 || theirErr != nil || ourErr != nil {
			return []string{path}
		}
		return theirs
	})
	return !raised && !locked
}

// mountsAt returns the mount points in a table that are at a folder or below it.
func (p Proc) mountsAt(table, dir string) (points []string, err error) {
	text, err := p.readFile(table)
	for line := range strings.Lines(string(text)) {
		if cells := strings.Split(line, " "); len(cells) > 4 && evidence.Within(mountEscapes.Replace(cells[4]), dir) {
			points = append(points, mountEscapes.Replace(cells[4]))
		}
	}
	return points, err
}

func (t *task) link(from, to name, flags uint64) finisher {
	path := t.locate(from, flags&unix.AT_SYMLINK_FOLLOW != 0).Path
	t.tracer.config.Raise(path, func() []string { return []string{path} }) // no folder can be linked
	return t.create(to, from.pointer)
}
