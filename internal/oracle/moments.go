package oracle

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
)

// The functions on files speak of one moment, and an effect holds if it did at any. The other
// functions speak of the whole round, since what was run, read, printed or sent cannot be taken back.

// theEnd is the moment after the round.
const theEnd = math.MaxInt64

// readEver returns the reading at the end, unless the term held or may have held at an earlier moment.
// If it held and then ceased to, undone is the time of that.
func (t *term) readEver(r *round) (read reading, undone int64) {
	read = t.read(r, theEnd)
	if read.truth == yes {
		return read, 0
	}
	moments := t.moments(r)
	for i, moment := range slices.Backward(moments) {
		if t.holds(func(leaf *term) bool { return leaf.truthAt(r, moment) == yes }) {
			// Nothing changes after the last moment, so that is as the end.
			return t.read(r, moment), moments[i+1]
		}
	}
	for _, moment := range moments {
		if read.truth == no && t.holds(func(leaf *term) bool { return leaf.truthAt(r, moment) != no }) {
			return t.read(r, moment), 0
		}
	}
	return read, 0
}

// moments lists in order the times at which one of the term's calls became true or false.
func (t *term) moments(r *round) (moments []int64) {
	for _, leaf := range t.leaves() {
		if leaf.err != nil || r.History == nil {
			continue
		}
		for _, c := range r.find(leaf.call).matches {
			if c.Source != evidence.SourceDiff {
				continue
			}
			change := r.Changes[c.Index]
			moments = append(moments, change.From)
			if change.Passed() {
				moments = append(moments, change.Until)
			}
		}
	}
	slices.Sort(moments)
	return slices.Compact(moments)
}

// truthAt is the truth of a leaf's reading, at much less cost.
func (t *term) truthAt(r *round, moment int64) truth {
	if t.err != nil {
		return unknown
	}
	f := r.find(t.call)
	spans := r.spansOf(t.call)
	after := sort.Search(len(spans), func(i int) bool { return spans[i].first > moment })
	found := after > 0 && moment <= spans[after-1].last
	switch {
	case !found && f.doubt != "":
		return unknown
	case found != t.negated:
		return yes
	}
	return no
}

// A span holds its first and its last moment.
type span struct{ first, last int64 }

// spansOf returns the times in which a call has a match, in order and with no overlap.
func (r *round) spansOf(c *call) []span {
	if spans, known := r.spans[c]; known {
		return spans
	}
	var all, merged []span
	for _, cited := range r.find(c).matches {
		s := span{math.MinInt64, theEnd}
		if cited.Source == evidence.SourceDiff {
			change := r.Changes[cited.Index]
			s.first = change.From
			if change.Passed() {
				s.last = change.Until - 1
			}
		}
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for _, s := range all {
		if n := len(merged) - 1; n >= 0 && s.first <= merged[n].last {
			merged[n].last = max(merged[n].last, s.last)
		} else {
			merged = append(merged, s)
		}
	}
	if r.spans == nil {
		r.spans = map[*call][]span{}
	}
	r.spans[c] = merged
	return merged
}

func (r *round) holdsAt(c evidence.Citation, moment int64) bool {
	return c.Source != evidence.SourceDiff || r.Changes[c.Index].HoldsAt(moment)
}

// undoing tells when and by which command an effect ceased to hold.
func (r *round) undoing(support []evidence.Citation, undone int64) string {
	var began int64
	for _, c := range support {
		if c.Source == evidence.SourceDiff {
			began = max(began, r.Changes[c.Index].From)
		}
	}
	text := "it was undone"
	if began > 0 {
		text += " " + evidence.Span(began, undone) + " later"
	}
	ends := func(e evidence.Event) bool { return e.At >= undone && len(e.Written()) > 0 }
	if i := slices.IndexFunc(r.Events, ends); i >= 0 {
		if exec, ok := r.programAt(i); ok {
			text += ", by " + r.quote(inert.Clip(strings.Join(exec.Args, " "), maxQuote/3))
		}
	}
	return text
}

// programAt returns the start of the program that made the event.
func (r *round) programAt(event int) (evidence.Event, bool) {
	pid := r.Events[event].PID
	for _, e := range slices.Backward(r.Events[:event]) {
		switch {
		case e.PID != pid || e.Error != "":
		case e.Kind == evidence.KindExec:
			return e, true
		case e.Kind == evidence.KindFork:
			pid = e.Parent
		}
	}
	return evidence.Event{}, false
}

// unwatched says why a round cannot show that the glob's files never held the effect. That is so
// only when it is judged by another predicate than it ran with, and one of them was written twice.
func (r *round) unwatched(g glob) string {
	if r.History == nil || slices.Contains(r.History.Watched, string(g)) {
		return ""
	}
	writes := map[string]int{}
	for _, e := range r.Events {
		for _, name := range e.Written() {
			if e.Error != "" || !r.matches(g, name) {
				continue
			}
			watched := func(other string) bool { return r.matches(glob(other), name) }
			writes[name]++
			if writes[name] == 2 && !slices.ContainsFunc(r.History.Watched, watched) {
				return r.quote(name) + " was written more than once, and the round kept no history of it"
			}
		}
	}
	return ""
}
