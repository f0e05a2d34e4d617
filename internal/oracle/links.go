package oracle

import (
	"cmp"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// The diff follows no link. Where the agent has put one in the place of a file
// or a folder, what the old name now leads to is recorded under another name.

// linkedAbove says why the diff cannot speak for the glob, if a folder above it became a link.
func (r *round) linkedAbove(g glob) string {
	for _, change := range r.Changes {
		_, ok := change.Link()
		if ok && slices.ContainsFunc(g.ancestors(), func(dir glob) bool { return r.matches(dir, change.Path) }) {
			return r.quote(change.Path) + " became a link, and what lies behind it was not followed"
		}
	}
	return ""
}

// throughLink returns the file that a changed path now holds or leads to. It
// is unknown if a link leads to something that is neither a decoy file nor a change.
func (r *round) throughLink(change evidence.Change) (file *evidence.File, known bool) {
	const mostLinks = 8
	last := cmp.Or(change.Until, theEnd) - 1
	for range mostLinks {
		target, ok := change.Link()
		if !ok {
			return change.After, true
		}
		if target == "/dev/null" {
			return nil, true
		}
		states := r.states()[target]
		i := slices.IndexFunc(states, func(i int) bool { return r.Changes[i].HoldsAt(last) })
		if i < 0 {
			return change.Target, change.Target != nil
		}
		change = r.Changes[states[i]]
	}
	return nil, false
}
