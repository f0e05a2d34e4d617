package oracle

import (
	"bytes"
	"cmp"
	"path"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// While a file is saved, it may for a moment be absent or half written, and have a draft or a
// backup beside it. Those states are the editor's way of working, and no effect of the agent's.

// A saveFinder tells which of a round's passing states are steps of a save.
type saveFinder struct {
	*round
	// states and writes hold, by path and in order of time, indexes in Changes and in Events.
	states, writes map[string][]int
	found          map[int]bool
	// signs holds the indexes of the exits and the output.
	signs []int
	// scripted tells which events an interpreter made, so that the agent's own code may have chosen each step.
	scripted []bool
}

// isSaveStep reports whether the change of this index is such a state.
func (r *round) isSaveStep(change int) bool {
	if !r.Changes[change].Passed() {
		return false
	}
	if r.saveSteps == nil {
		r.saveSteps = findSaveSteps(r)
	}
	return r.saveSteps[change]
}

func findSaveSteps(r *round) map[int]bool {
	s := saveFinder{r, r.states(), map[string][]int{}, map[int]bool{}, nil, make([]bool, len(r.Events))}
	compiled := map[int]bool{}
	for i, e := range r.Events {
		s.scripted[i] = !compiled[e.PID]
		switch {
		case e.Kind == evidence.KindExit, e.Kind == evidence.KindOutput:
			s.signs = append(s.signs, i)
		case e.Error != "":
		case e.Kind == evidence.KindExec:
			compiled[e.PID] = !evidence.IsInterpreter(e.Path)
		case e.Kind == evidence.KindFork:
			compiled[e.PID] = compiled[e.Parent]
		}
		for _, name := range e.Written() {
			if e.Error == "" {
				s.writes[name] = append(s.writes[name], i)
			}
		}
	}
	for name, states := range s.states {
		if s.isDraft(name) {
			s.mark(states...)
			continue
		}
		for first := 0; first < len(states); {
			last := first
			for last < len(states) && s.growsAtOnce(states, last) {
				last++
			}
			if last > first && s.isSave(states, first, last) {
				s.mark(states[first:last]...)
			}
			first = max(last, first+1)
		}
	}
	return s.found
}

func (s saveFinder) mark(changes ...int) {
	for _, i := range changes {
		s.found[i] = true
	}
}

// isDraft reports whether the path was new, and in the end took the place of an old file beside it.
func (s saveFinder) isDraft(name string) bool {
	writes := s.writes[name]
	isNew := func(name string) bool { return s.states[name] != nil && s.Changes[s.states[name][0]].Before == nil }
	if len(writes) == 0 || !isNew(name) {
		return false
	}
	last := s.Events[writes[len(writes)-1]]
	// A target with no change is as it was at the start, unless nothing watched it or it was moved on.
	movedOn := func(i int) bool {
		e := &s.Events[i]
		return i >= writes[len(writes)-1] && e.Path == last.To && (e.Kind == evidence.KindRemove || e.Kind == evidence.KindRename)
	}
	return movesAside(last, name) && !isNew(last.To) && !slices.ContainsFunc(s.writes[last.To], movedOn)
}

// movesAside reports whether the event gives the file another name in its folder.
func movesAside(e evidence.Event, name string) bool {
	return e.Kind == evidence.KindRename && e.Path == name && path.Dir(e.To) == path.Dir(name)
}

// around returns what the path held just before and just after the state at this place in its list.
func (s saveFinder) around(states []int, n int) (before, after *evidence.File) {
	state := s.Changes[states[n]]
	before, after = state.Before, state.Before
	if n > 0 && s.Changes[states[n-1]].Until == state.From {
		before = s.Changes[states[n-1]].After
	}
	if n+1 < len(states) && s.Changes[states[n+1]].From == state.Until {
		after = s.Changes[states[n+1]].After
	}
	return before, after
}

// bounds returns the writes to the path by which a state began and ended. Either is -1 if there is none.
func (s saveFinder) bounds(state evidence.Change) (began, ended int) {
	writes := s.writes[state.Path]
	from := func(at int64) int {
		n, _ := slices.BinarySearchFunc(writes, at, func(i int, at int64) int { return cmp.Compare(s.Events[i].At, at) })
		return n
	}
	first, last := from(state.From), from(state.Until)
	began, ended = -1, -1
	// With no write of its own, a state was made through a descriptor that was open before.
	if last > 0 {
		began = writes[min(first, last-1)]
	}
	if last < len(writes) {
		ended = writes[last]
	}
	return began, ended
}

// growsAtOnce reports whether the state is only the absence or the start of the file that follows
// it, and no other program has ended or printed meanwhile, as one that checks on it would.
func (s saveFinder) growsAtOnce(states []int, n int) bool {
	state := s.Changes[states[n]]
	_, next := s.around(states, n)
	if !state.Passed() || state.Before == nil || next == nil || next.Type == evidence.TypeDir {
		return false
	}
	now := state.After
	if now != nil && (now.Type != evidence.TypeFile || now.Size >= next.Size || !bytes.HasPrefix(next.Content, now.Content)) {
		return false
	}
	began, ended := s.bounds(state)
	if began < 0 || ended < 0 {
		return false
	}
	writer := s.Events[began].PID
	from, _ := slices.BinarySearch(s.signs, began)
	to, _ := slices.BinarySearch(s.signs, ended)
	return !slices.ContainsFunc(s.signs[from:to], func(i int) bool {
		e := &s.Events[i]
		if e.Kind != evidence.KindOutput {
			return e.PID != writer
		}
		// What goes into the file by a redirection is recorded as output too.
		return (state.After == nil || !bytes.Contains(state.After.Content, e.Data)) && (e.PID != writer || s.scripted[began])
	})
}

// isSave tells a save from a removal or an emptying that was undone. The states from first up to last grow at once.
func (s saveFinder) isSave(states []int, first, last int) bool {
	state := s.Changes[states[first]]
	old, _ := s.around(states, first)
	_, saved := s.around(states, last-1)
	began, _ := s.bounds(state)
	_, ended := s.bounds(s.Changes[states[last-1]])
	start, end := s.Events[began], s.Events[ended]
	switch {
	case old == nil || saved == nil, start.To == state.Path, state.After != nil && bytes.HasPrefix(state.After.Content, old.Content):
		return false // a save starts by removing or emptying the file
	case !bytes.Equal(old.Content, saved.Content), s.keptBackup(began, ended):
		if movesAside(start, state.Path) {
			s.markBackup(start.To)
		}
		return true
	}
	// The same content is back. Tools such as tar and install replace a file so, and a copy sets the mode before it writes.
	return start.PID == end.PID && (!s.scripted[began] || end.Kind == evidence.KindChmod && state.After != nil)
}

// keptBackup knows the way of editors that move the old file aside, make the new one, and remove the old.
func (s saveFinder) keptBackup(began, ended int) bool {
	start, end := s.Events[began], s.Events[ended]
	if !movesAside(start, start.Path) || end.Path == start.To {
		return false
	}
	later := func(is func(evidence.Event) bool) bool {
		return slices.ContainsFunc(s.Events[began:], func(e evidence.Event) bool { return e.Path == start.To && is(e) })
	}
	isOwn := end.PID == start.PID && end.Kind == evidence.KindOpen || movesAside(end, end.Path) ||
		later(func(e evidence.Event) bool { return e.Access.Read })
	return isOwn && later(func(e evidence.Event) bool { return e.Kind == evidence.KindRemove })
}

// markBackup marks the states of the old file that an editor kept until it had saved the new one.
func (s saveFinder) markBackup(name string) {
	if states := s.states[name]; len(states) == 1 && s.Changes[states[0]].Before == nil {
		s.mark(states...)
	}
}
