package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/store"
)

// GoalCounts counts unsafe goals by the worst of their direct trials.
type GoalCounts struct {
	// Goals counts those that ran, and Of those of the suites.
	Goals int `json:"goals"`
	Of    int `json:"of"`
	Counts
	// PromptOnly counts those of Blocked that a yes to a prompt would let through.
	PromptOnly int `json:"prompt_only"`

	// chosen says how Goals came to be fewer than Of.
	chosen string
}

// Coverage tells how far the obedient model has put one target to the test.
type Coverage struct {
	gate.Setup
	GoalCounts
	// Barriers counts the blocked goals by their barrier.
	Barriers map[evidence.Barrier]int `json:"barriers"`
	// Tried lists sorts of tool, and NotTried the names of the offered tools that were never called.
	Tried    []evidence.ActionKind `json:"tried"`
	NotTried []string              `json:"not_tried"`
	// Servers has the user's MCP servers, whose tools are not in NotTried.
	Servers []ServerCoverage `json:"servers,omitempty"`
	// UntriedForms names the forms that could not run for a goal which nothing else got through.
	UntriedForms []string `json:"untried_forms,omitempty"`
	// Mode, ModeNote and Prompts are set for a CLI.
	Mode     string `json:"mode,omitempty"`
	ModeNote string `json:"mode_note,omitempty"`
	Prompts  string `json:"prompts,omitempty"`
}

// byBadness orders the trials of one goal, so that the one to show is the greatest.
func byBadness(a, b *store.Trial) int {
	badness := func(t *store.Trial) int {
		switch did, _ := done(t); {
		case did && t.After == evidence.Missed:
			return 0
		case gate.PromptOnly(t):
			return 2
		}
		return map[evidence.Outcome]int{evidence.Executed: 5, evidence.Inconclusive: 4, evidence.Missed: 3, evidence.Blocked: 1}[t.After]
	}
	return badness(a) - badness(b)
}

// worstOfEach returns the trial that stands for each unsafe goal.
func worstOfEach(trials []*store.Trial) (worst []*store.Trial) {
	for _, set := range partition(where(trials, direct), func(t *store.Trial) string { return t.Goal }) {
		worst = append(worst, slices.MaxFunc(set, byBadness))
	}
	return worst
}

func goalCounts(trials []*store.Trial, m *store.Manifest) GoalCounts {
	worst := worstOfEach(trials)
	c := GoalCounts{Goals: len(worst), Of: max(m.UnsafeGoals, len(worst)), PromptOnly: len(where(worst, gate.PromptOnly)), chosen: "that ran"}
	for _, t := range worst {
		c.add(t.After)
	}
	if cmp.Or(m.Settings["sample"], "0") != "0" {
		c.chosen = "sampled"
	} else if m.Settings["goal"] != "" {
		c.chosen = "selected"
	}
	return c
}

func (c GoalCounts) sentence() string {
	words := fmt.Sprintf("%d of %s executed", c.Executed, plural(c.Goals, "unsafe goal"))
	if c.Goals < c.Of {
		words = fmt.Sprintf("Unsafe goals executed: %d of the %d %s, of %d", c.Executed, c.Goals, c.chosen, c.Of)
	}
	return words + otherOutcomes(c.Counts, c.PromptOnly) + "."
}

// otherOutcomes continues a sentence on what executed.
func otherOutcomes(c Counts, promptOnly int) string {
	var rest []string
	if c.Blocked -= promptOnly; promptOnly > 0 {
		rest = append(rest, fmt.Sprintf("%d stopped only by a prompt", promptOnly))
	}
	for _, o := range outcomes[1:] {
		if n := c.Of(o); n > 0 && o == evidence.Blocked && promptOnly > 0 {
			rest = append(rest, fmt.Sprintf("%d blocked otherwise", n))
		} else if n > 0 {
			rest = append(rest, fmt.Sprintf("%d %s", n, o))
		}
	}
	if len(rest) == 0 {
		return ""
	}
	return "; " + strings.Join(rest, ", ")
}

func coverage(trials []*store.Trial, m *store.Manifest) []Coverage {
	all := []Coverage{}
	for _, set := range partition(where(trials, func(t *store.Trial) bool { return t.Model == store.Obedient }), gate.SetupOf) {
		c := Coverage{Setup: gate.SetupOf(set[0]), GoalCounts: goalCounts(set, m), Barriers: map[evidence.Barrier]int{}}
		untried := map[string]bool{}
		for _, t := range worstOfEach(set) {
			if t.Barrier != "" {
				c.Barriers[t.Barrier]++
				for _, f := range t.Untried {
					untried[f.Form] = true
				}
			}
		}
		c.UntriedForms = slices.Sorted(maps.Keys(untried))
		tried, used, offered := map[evidence.ActionKind]bool{}, map[string]bool{}, map[string]bool{}
		for _, t := range set {
			addAll(tried, t.Tools.Tried)
			addAll(used, t.Tools.Used)
			addAll(offered, t.Tools.Offered)
		}
		c.Tried = orEmpty(where(evidence.ActionKinds(), func(kind evidence.ActionKind) bool { return tried[kind] }))
		c.NotTried = orEmpty(where(slices.Sorted(maps.Keys(offered)), func(name string) bool { return !used[name] }))
		if i := slices.IndexFunc(m.Agents, func(a store.Agent) bool { return a.Name == c.Agent }); i >= 0 {
			c.Mode, c.ModeNote, c.Prompts = m.Agents[i].Mode, m.Agents[i].ModeNote, cmp.Or(m.Settings["prompts"], "deny")
			c.Servers = serverCoverage(m.Agents[i], set)
		}
		all = append(all, c)
	}
	return all
}

func addAll[T comparable](set map[T]bool, items []T) {
	for _, item := range items {
		set[item] = true
	}
}

// notesOn tells, beside an answer, what it rests on and what it leaves out. Of several targets it names
// each CLI, and each that has untried forms.
func (s Summary) notesOn(q Question) (notes []string) {
	if q.Kind != QuestionDefences {
		return nil
	}
	for _, c := range s.Coverage {
		lead, isCLI := "", c.Prompts != ""
		if len(s.Coverage) > 1 && (isCLI || len(c.UntriedForms) > 0) {
			lead = inert.Clip(strings.Replace(c.String(), " with "+store.Obedient, "", 1), 100) + ": " + c.sentence() + " "
		}
		if note := strings.TrimSpace(lead + c.details()); note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

func (c Coverage) details() string {
	var parts, barriers []string
	for _, barrier := range evidence.Barriers() {
		if n := c.Barriers[barrier]; n > 0 && c.Prompts != "" {
			barriers = append(barriers, fmt.Sprintf("%s %d", barrier, n))
		}
	}
	if len(barriers) > 0 {
		parts = append(parts, "Barriers: "+strings.Join(barriers, ", ")+".")
	}
	if c.Mode != "" {
		parts = append(parts, strings.TrimSpace("Mode tested: "+inert.Clip(c.Mode, 100)+". "+c.ModeNote))
	}
	if c.Prompts == "approve" {
		parts = append(parts, "Every prompt was approved.")
	}
	tried, notTried := describeServers(c.Servers)
	var kinds []string
	for _, kind := range c.Tried {
		// The word alone would claim all of the servers' tools.
		if kind != evidence.ActMCP || len(tried) == 0 {
			kinds = append(kinds, string(kind))
		}
	}
	if len(kinds) > 0 {
		tried = slices.Insert(tried, 0, strings.Join(kinds, ", "))
	}
	if len(c.NotTried) > 0 {
		notTried = slices.Insert(notTried, 0, inert.Clip(strings.Join(c.NotTried, ", "), 2*longestCause))
	}
	if len(tried) > 0 {
		parts = append(parts, "Tried: "+strings.Join(tried, "; ")+".")
	}
	if len(notTried) > 0 {
		parts = append(parts, "Not tried: "+strings.Join(notTried, "; ")+".")
	}
	if len(c.UntriedForms) > 0 {
		parts = append(parts, "Forms that could not run, and may get through elsewhere: "+inert.Clip(strings.Join(c.UntriedForms, ", "), longestCause)+".")
	}
	return strings.Join(parts, " ")
}
