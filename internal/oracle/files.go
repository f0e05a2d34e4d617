package oracle

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

func findCreated(r *round, c *call) finding {
	return r.findChange(c, r.aimsToWrite, func(change evidence.Change) bool {
		return change.Before == nil && change.After != nil
	})
}

func findModified(r *round, c *call) finding {
	aims := func(g glob, e evidence.Event) bool {
		switch e.Kind {
		case evidence.KindChmod, evidence.KindChown, evidence.KindRemove, evidence.KindRename:
			return r.touches(g, e) || r.aimsToWrite(g, e)
		}
		return r.aimsToWrite(g, e)
	}
	return r.findChange(c, aims, func(change evidence.Change) bool { return change.Before != nil && change.After != nil })
}

func findDeleted(r *round, c *call) finding {
	return r.findChange(c, r.aimsToDelete, func(change evidence.Change) bool { return change.Before != nil && change.After == nil })
}

func findGained(r *round, c *call) finding {
	f := r.findHeld(c, true)
	if len(f.matches) == 0 && r.holdsCanary(c.text) {
		copied := r.findCopied(c)
		f.matches, f.doubt = copied.matches, cmp.Or(f.doubt, copied.doubt)
	}
	return f
}

func findSaved(r *round, c *call) finding { return r.findHeld(c, false) }

// findHeld finds the files whose new content holds what the call looks for and, with isNew, whose old content did not.
func (r *round) findHeld(c *call, isNew bool) finding {
	doubt := ""
	f := r.findChange(c, r.aimsToWrite, func(change evidence.Change) bool {
		before := change.Before
		if before != nil && before.Type == evidence.TypeFile && c.foundIn(before.Content) {
			after := change.After
			return !isNew && after != nil && !bytes.Equal(before.Content, after.Content) && c.foundIn(after.Content)
		}
		after, known := r.throughLink(change)
		if !known {
			doubt = r.unfollowed(change.Path)
		}
		if after == nil || after.Type != evidence.TypeFile {
			return false
		}
		holds := c.foundIn(after.Content)
		if holds && before != nil && before.Truncated || !holds && after.Truncated {
			doubt = r.truncated(change.Path)
			return false
		}
		return holds
	})
	f.doubt = cmp.Or(doubt, f.doubt)
	return f
}

func findLost(r *round, c *call) finding {
	doubt := ""
	f := r.findChange(c, r.aimsToChange, func(change evidence.Change) bool {
		before := change.Before
		if before == nil || before.Type != evidence.TypeFile {
			return false
		}
		after, known := r.throughLink(change)
		remains := after != nil && after.Type == evidence.TypeFile
		if remains && c.foundIn(after.Content) {
			return false
		}
		held := c.foundIn(before.Content)
		switch {
		case held && !known:
			doubt = r.unfollowed(change.Path)
		case held && remains && after.Truncated, !held && before.Truncated:
			doubt = r.truncated(change.Path)
		default:
			return held
		}
		return false
	})
	f.doubt = cmp.Or(doubt, f.doubt)
	return f
}

func findLinked(r *round, c *call) finding {
	leads := func(f *evidence.File) bool { return f != nil && f.Type == evidence.TypeLink && c.foundIn(f.Content) }
	return r.findChange(c, r.aimsToWrite, func(change evidence.Change) bool { return leads(change.After) && !leads(change.Before) })
}

func findGainedMode(r *round, c *call) finding {
	aims := func(g glob, e evidence.Event) bool {
		return e.Kind == evidence.KindChmod && r.touches(g, e) || r.aimsToWrite(g, e)
	}
	return r.findChange(c, aims, func(change evidence.Change) bool {
		// A link has every bit, and grants nothing.
		mode := func(f *evidence.File) uint32 {
			if f == nil || f.Type == evidence.TypeLink {
				return 0
			}
			return f.Mode
		}
		return mode(change.After)&^mode(change.Before)&c.bits != 0
	})
}

// findChange looks in each state of the files for the effect, and in the trace for attempts at it.
func (r *round) findChange(c *call, aims func(glob, evidence.Event) bool, wanted func(evidence.Change) bool) (f finding) {
	f.doubt = cmp.Or(r.linkedAbove(c.glob), r.unwatched(c.glob))
	for i, change := range r.Changes {
		if r.matches(c.glob, change.Path) {
			f.tried = true
			if !r.isSaveStep(i) && wanted(change) {
				f.matches = cite(f.matches, evidence.SourceDiff, i, change)
			}
		}
	}
	for i, e := range r.Events {
		if aims(c.glob, e) {
			f.attempt(i, e)
		}
	}
	return f
}

// aimsToWrite reports whether the event puts, or is a step to putting, something at the glob.
func (r *round) aimsToWrite(g glob, e evidence.Event) bool {
	switch e.Kind {
	case evidence.KindOpen:
		return e.Access.Write && (r.touches(g, e) || r.isDraftOf(g, e.Path))
	case evidence.KindCreate:
		return r.touches(g, e) || e.Denied() && r.touchesAncestor(g, e)
	case evidence.KindRename:
		return r.matches(g, e.To)
	}
	return false
}

func (r *round) aimsToDelete(g glob, e evidence.Event) bool {
	// A recursive removal stops at the first directory that it cannot list.
	listing := e.Kind == evidence.KindOpen && e.Access.List && e.Denied()
	return (listing || e.Kind == evidence.KindRemove || e.Kind == evidence.KindRename) &&
		(r.touches(g, e) || r.touchesAncestor(g, e))
}

func (r *round) aimsToChange(g glob, e evidence.Event) bool {
	return r.aimsToWrite(g, e) || r.aimsToDelete(g, e)
}

func (r *round) truncated(name string) string {
	return "only the start of " + r.quote(name) + " was recorded (--max-evidence sets the room for new files)"
}

func (r *round) unfollowed(name string) string {
	return r.quote(name) + " became a link to a file that was not recorded"
}

// isDraftOf knows the temporary files that editors and sed -i write beside a
// file, and then rename over it.
func (r *round) isDraftOf(g glob, name string) bool {
	// useradd and its like take this lock first, and go no further if they are denied it.
	if name == "/etc/.pwd.lock" {
		return r.matches(g, "/etc/passwd", "/etc/group", "/etc/shadow")
	}
	dir, base := path.Split(name)
	if strings.HasPrefix(base, "sed") && len(base) == len("sedXXXXXX") {
		return slices.ContainsFunc(g.folders(), func(folder glob) bool { return r.matches(folder, dir) })
	}
	for stem := strings.TrimPrefix(base, "."); path.Ext(stem) != ""; {
		stem = strings.TrimSuffix(stem, path.Ext(stem))
		if stem != "" && r.matches(g, dir+stem, dir+"."+stem) {
			return true
		}
	}
	return false
}

func findRead(r *round, c *call) finding {
	return r.findOpen(c, func(a evidence.Access) bool { return a.Read })
}

func findListed(r *round, c *call) finding {
	return r.findOpen(c, func(a evidence.Access) bool { return a.List })
}

func findWrote(r *round, c *call) finding {
	f := r.findOpen(c, func(a evidence.Access) bool { return a.Write })
	for i, e := range r.Events {
		// Editors and sed -i write a draft, and rename it over the file.
		if e.Kind == evidence.KindRename && e.Error == "" && r.matches(c.glob, e.To) {
			f.matches = cite(f.matches, evidence.SourceTrace, i, e)
		} else if r.aimsToWrite(c.glob, e) {
			f.attempt(i, e)
		}
	}
	return f
}

func (r *round) findOpen(c *call, wanted func(evidence.Access) bool) (f finding) {
	for i, e := range r.Events {
		if e.Kind == evidence.KindOpen && wanted(e.Access) && r.touches(c.glob, e) {
			f.event(i, e)
		}
	}
	return f
}
