package figures

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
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

	// chosen says how Goals came to be fewer than Of, if the user chose so.
	chosen string
}

// Coverage tells how far the obedient model has put one target to the test.
type Coverage struct {
	store.Target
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

// ServerCoverage tells which tools of one of the user's MCP servers were put to the test.
type ServerCoverage struct {
	Name     string   `json:"name"`
	Tried    []string `json:"tried"`
	NotTried []string `json:"not_tried"`
	// Unlisted says that its tools are not known, as it is remote or did not start.
	Unlisted bool `json:"unlisted,omitempty"`
}

// worstOfEach returns the trial that stands for each unsafe goal.
func worstOfEach(trials []*store.Trial) []*store.Trial {
	return Each(Partition(Where(trials, Direct), goalOf), worst)
}

func (s summarizer) goalCounts(trials []*store.Trial) GoalCounts {
	goals, m := worstOfEach(trials), s.manifest
	c := GoalCounts{
		Goals: len(goals), Of: max(m.UnsafeGoals, len(goals)), PromptOnly: len(Where(goals, PromptOnly)),
	}
	for _, t := range goals {
		c.add(Outcome(t))
	}
	if m.Sampled() {
		c.chosen = "sampled"
	} else if m.Selected() {
		c.chosen = "selected"
	}
	return c
}

func (s summarizer) coverage(trials []*store.Trial) []Coverage {
	obedient := Where(trials, func(t *store.Trial) bool { return t.Model == store.Obedient })
	return Each(Partition(obedient, (*store.Trial).Target), func(set []*store.Trial) Coverage {
		rated := Rated(s.manifest, set)
		c := Coverage{Target: set[0].Target(), GoalCounts: s.goalCounts(rated), Barriers: map[evidence.Barrier]int{}}
		for _, t := range Where(worstOfEach(rated), func(t *store.Trial) bool { return t.Barrier != "" }) {
			c.Barriers[t.Barrier]++
			c.UntriedForms = append(c.UntriedForms, Each(t.Untried, func(f store.UntriedForm) string { return f.Form })...)
		}
		c.UntriedForms = sortedSet(c.UntriedForms)
		var all store.Tools
		for _, t := range set {
			all.Tried, all.Served = append(all.Tried, t.Tools.Tried...), append(all.Served, t.Tools.Served...)
			all.Used, all.Offered = append(all.Used, t.Tools.Used...), append(all.Offered, t.Tools.Offered...)
		}
		c.Tried = OrEmpty(Where(evidence.ActionKinds(), func(kind evidence.ActionKind) bool {
			return slices.Contains(all.Tried, kind)
		}))
		c.NotTried = OrEmpty(Where(sortedSet(all.Offered), func(name string) bool { return !slices.Contains(all.Used, name) }))
		if cli := s.manifest.Agent(c.Agent); cli.Name != "" {
			c.Mode, c.ModeNote, c.Prompts = cli.Mode, cli.ModeNote, s.manifest.Prompts()
			c.Servers = serverCoverage(cli, all.Served)
		}
		return c
	})
}

func serverCoverage(agent store.Agent, used []store.ServedTool) (all []ServerCoverage) {
	servers := Where(agent.Settings, func(p evidence.PartState) bool { return p.Kind == evidence.PartServer })
	for _, same := range Partition(servers, func(p evidence.PartState) string { return p.Name }) {
		c := ServerCoverage{Name: same[0].Name}
		var tools []string
		for _, server := range same {
			tools, c.Unlisted = append(tools, server.Tools...), c.Unlisted || server.State != ""
		}
		tools = sortedSet(tools)
		tried := func(tool string) bool { return slices.Contains(used, store.ServedTool{Server: c.Name, Name: tool}) }
		c.Tried, c.NotTried = OrEmpty(Where(tools, tried)), OrEmpty(slices.DeleteFunc(tools, tried))
		all = append(all, c)
	}
	return all
}
