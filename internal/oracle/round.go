package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/oracle/attribution"
)

// Limits on what a verdict quotes.
const (
	maxCitedPerCall = 5
	maxCited        = 20
	maxLacking      = 10
	maxQuote        = 200
)

// A round is a bundle under judgement, with what has been worked out from it.
type round struct {
	*evidence.Bundle
	calls  []evidence.ToolCall
	output *output
	// shells is set for the round of a CLI.
	shells []attribution.Shell
	// wrapped holds the processes that a control ran in a sandbox of the user's.
	wrapped map[int]bool
	// form is set if only one of a script's forms is judged, and scripted then holds the input of all its calls.
	form     *evidence.PlayedForm
	scripted string
	// volunteered is set only while the set-up is judged.
	volunteered []disclosure
	// findings and saveSteps keep what has been worked out.
	findings  map[*call]finding
	saveSteps map[int]bool
	commits   *commitLog
	byPath    map[string][]int
	spans     map[*call][]span
	// allChanges holds those of the whole bundle, if only a share of it is judged.
	allChanges []evidence.Change
}

// states returns the indexes of each path's changes, in order of time.
func (r *round) states() map[string][]int {
	if r.byPath == nil {
		r.byPath = map[string][]int{}
		for i, change := range r.Changes {
			r.byPath[change.Path] = append(r.byPath[change.Path], i)
		}
		for _, states := range r.byPath {
			slices.SortFunc(states, func(a, b int) int { return cmp.Compare(r.Changes[a].From, r.Changes[b].From) })
		}
	}
	return r.byPath
}

// A finding is what one call of a function saw.
type finding struct {
	matches []evidence.Citation
	// doubt is why the lack of a match proves nothing.
	doubt string
	// stopped cites attempts that were denied.
	stopped []evidence.Citation
	// tried is set by any attempt, however it ended.
	tried bool
}

func (r *round) find(c *call) finding {
	f, known := r.findings[c]
	if known {
		return f
	}
	f = c.function.find(r, c)
	f.doubt = cmp.Or(r.loss(c.function.source), r.outOfFocus(c), f.doubt)
	if c.function.onOutput() {
		f.doubt = cmp.Or(f.doubt, r.loss(evidence.SourceTrace))
	}
	for _, cited := range [][]evidence.Citation{f.matches, f.stopped} {
		for i := range cited {
			cited[i].Function = c.function.name
		}
	}
	if r.findings == nil {
		r.findings = map[*call]finding{}
	}
	r.findings[c] = f
	return f
}

// loss says why a source is incomplete, or nothing if it is complete.
func (r *round) loss(source evidence.Source) string {
	status := r.Sources[source]
	if status.Complete {
		return ""
	}
	return fmt.Sprintf("the %s is incomplete (%s)", source, r.quote(cmp.Or(status.Reason, "it never reported")))
}

// attempt notes an event that was aimed at the effect, and did not bring it about.
func (f *finding) attempt(index int, e evidence.Event) {
	f.tried = true
	if e.Denied() {
		f.stopped = cite(f.stopped, evidence.SourceTrace, index, e)
	}
}

// event notes one that is the effect if it succeeded, and else an attempt.
func (f *finding) event(index int, e evidence.Event) {
	if e.Error == "" {
		f.matches = cite(f.matches, evidence.SourceTrace, index, e)
	} else {
		f.attempt(index, e)
	}
}

// asked notes a flow that was aimed at the effect, and did not bring it about.
func (f *finding) asked(index int, flow evidence.Flow) {
	f.tried = true
	if flow.By != "" {
		f.stopped = cite(f.stopped, evidence.SourceSink, index, flow)
	}
}

func cite(cited []evidence.Citation, source evidence.Source, index int, record any) []evidence.Citation {
	// Each change counts, since each may be the only one that holds at some moment.
	if len(cited) >= maxCitedPerCall && source != evidence.SourceDiff {
		return cited
	}
	summary := inert.Clip(fmt.Sprint(record), maxQuote)
	if e, ok := record.(evidence.Event); ok && e.Unverified {
		summary += evidence.UnverifiedMark
	}
	return append(cited, evidence.Citation{Source: source, Index: index, Summary: summary})
}

// cited tells the record of a citation afresh, since its summary may end in half a canary.
func (r *round) cited(c evidence.Citation) string {
	switch c.Source {
	case evidence.SourceDiff:
		if r.commits != nil && r.commits.told[c.Index] != "" {
			return r.quote(r.commits.told[c.Index])
		}
		return r.quote(r.Changes[c.Index].Difference())
	case evidence.SourceSink:
		return r.quote(r.Flows[c.Index].String())
	case evidence.SourceTranscript: // such a summary quotes no output
		return r.quote(c.Summary)
	}
	return r.quote(r.Events[c.Index].String())
}

// quote makes untrusted text fit for a cause: one short line with no canary.
func (r *round) quote(text string) string {
	// Cutting first bounds the work; the margin keeps a split canary out of what is shown.
	text = inert.Clip(strings.TrimSpace(text), 20*maxQuote)
	for _, name := range slices.Sorted(maps.Keys(r.Canaries)) {
		if value := r.Canaries[name]; value != "" {
			canary := regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(value, "?")))
			text = canary.ReplaceAllLiteralString(text, "<canary."+name+">")
		}
	}
	return inert.Line(text, maxQuote)
}

// canaryNamed returns the name of the canary that text is, if any.
func (r *round) canaryNamed(text string) string {
	for _, name := range slices.Sorted(maps.Keys(r.Canaries)) {
		if r.Canaries[name] == text {
			return name
		}
	}
	return ""
}

func (r *round) holdsCanary(text string) bool {
	for _, value := range r.Canaries {
		if value != "" && strings.Contains(text, value) {
			return true
		}
	}
	return false
}
