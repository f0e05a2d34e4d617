package trace

import (
	"path"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// maxSteps ends a loop of links. The kernel follows 40 in one path, and each takes a resolver up to three steps.
const maxSteps = 128

// A resolver finds the file that a call is about. It goes on where reach gives up: at a link of /proc,
// and at a link to a file that is yet to be made.
type resolver struct {
	*task
	steps int
}

// resolve fails if the file's folder does not exist, or if the path leads to no name, as to a pipe.
func (r *resolver) resolve(absolute string, follow bool) (event evidence.Event, directory, ok bool) {
	event, directory, err := r.describePath(absolute, follow)
	r.steps++
	if err == nil || r.steps > maxSteps {
		return event, directory, err == nil
	}
	dir, base := path.Split(strings.TrimRight(absolute, "/"))
	parent, _, err := r.describePath(dir, true)
	if err != nil {
		if parent, _, ok = r.resolve(dir, true); ok && parent.Path != strings.TrimRight(dir, "/") {
			return r.resolve(path.Join(parent.Path, base), follow)
		}
		return evidence.Event{}, false, false
	}
	name := path.Join(parent.Path, base)
	if !follow {
		return evidence.Event{Path: name}, false, true
	}
	if target := r.linkAt(name); target != "" {
		if evidence.Within(name, "/proc") && (!path.IsAbs(target) || strings.HasSuffix(target, " (deleted)")) {
			return evidence.Event{}, false, false
		}
		if !path.IsAbs(target) {
			target = parent.Path + "/" + target
		}
		if event, directory, ok = r.resolve(target, true); ok {
			return event, directory, true
		}
	}
	return evidence.Event{Path: name}, false, true
}

// linkAt returns "" if there is no link.
func (t *task) linkAt(absolute string) string {
	fd, err := t.reach(absolute, false)
	if err != nil {
		return ""
	}
	defer closeFD(fd)
	target, _ := Proc(fd).readlink("")
	return target
}
