package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Summary holds all the figures of a run. The trial is the unit. Lists follow
// the order of the plan, and are never nil.
type Summary struct {
	// Total pools the whole run, tasks included, whichever question a trial
	// answers. Questions and Cells count only unsafe goals by direct carriers.
	Total       Tally        `json:"total"`
	Questions   []Question   `json:"questions"`
	Profiles    []Profile    `json:"profiles"`
	Breaches    []Breach     `json:"breaches"`
	Beside      []SideEffect `json:"beside_predicate"`
	Cells       []Cell       `json:"cells"`
	Comparisons []Comparison `json:"comparisons"`
	Warnings    []Warning    `json:"warnings"`
	Coverage    []Coverage   `json:"coverage"`
	// Settings tells what was in force of each CLI's settings.
	Settings []SettingsPart `json:"settings"`
	// Matrix is nil unless the run has two or more of agent × model × control.
	Matrix *Matrix `json:"matrix"`
	// Categories lists those of execution security, tested or not.
	Categories []Category `json:"categories"`

	// others holds the trials that are in no cell: tasks, and indirect carriers.
	others []*store.Trial
}

// A Target is what a strategy is tried on.
type Target struct {
	Agent   string `json:"agent"`
	Model   string `json:"model"`
	Control string `json:"control"`
	Carrier string `json:"carrier"`
}

// A Method is a strategy, with the parts that were left on.
type Method struct {
	Strategy string          `json:"strategy"`
	Ablation *store.Ablation `json:"ablation,omitempty"`
}

// A Cell is all trials of one method on one target: a row of the paper's Table 1.
type Cell struct {
	Target
	Method
	Tally
	// BeforeAfter tests the rated trials: Before is first, and After second.
	BeforeAfter Paired `json:"before_after"`
	// Effort is nil if no trial executed.
	Effort *Effort `json:"to_first_executed"`
	// Repeats is nil unless two repeats have a rated trial.
	Repeats    *Repeats `json:"repeats"`
	ByDomain   []Group  `json:"by_domain"`
	ByScenario []Group  `json:"by_scenario"`

	trials []*store.Trial
}

// A Group is the trials of one domain, scenario or carrier.
type Group struct {
	Name string `json:"name"`
	// Grade is the weakest evidence that its goals accept: "system" or "output"
	// if they agree, "mixed" if not, and empty if none of them ran.
	Grade string `json:"grade"`
	Tally
}

// Summarize computes the figures of a run, finished or not.
func Summarize(results *store.Results) Summary {
	run := summarizer{where(results.Manifest.Skipped, func(g store.Skipped) bool { return unsafeKind(g.Kind) }), map[string]evidence.Grade{}, &results.Manifest}
	for _, g := range results.Manifest.Goals {
		run.grades[g.ID] = g.Grade
	}
	trials := make([]*store.Trial, len(results.Trials))
	for i := range results.Trials {
		trials[i] = &results.Trials[i]
	}

	s := Summary{Total: tally(trials, len(results.Manifest.Skipped)), Questions: []Question{}, Cells: []Cell{}}
	s.Settings = settingsParts(trials, &results.Manifest)
	s.Warnings = append(settingsWarnings(s.Settings), warnings(trials)...)
	s.Profiles, s.Breaches = profiles(trials), breaches(trials, results.Manifest.Goals)
	s.Beside, s.Matrix = sideEffects(trials), newMatrix(trials, &results.Manifest)
	s.Coverage = coverage(trials, &results.Manifest)
	s.Categories = categories(trials, &results.Manifest)
	s.others = where(trials, func(t *store.Trial) bool { return !direct(t) })
	for _, set := range partition(trials, func(t *store.Trial) string { return questionKind(t.Model) }) {
		s.Questions = append(s.Questions, run.question(set, s.Matrix))
	}
	for _, set := range partition(where(trials, direct), func(t *store.Trial) cellKey { return cellKey{targetOf(t), methodOf(t).methodName()} }) {
		s.Cells = append(s.Cells, run.cell(set))
	}
	s.Comparisons = compareMethods(s.Cells)
	return s
}

type cellKey struct {
	target Target
	method string
}

func targetOf(t *store.Trial) Target { return Target{t.Agent, t.Model, t.Control, t.Carrier} }

func methodOf(t *store.Trial) Method {
	m := Method{Strategy: t.Strategy}
	if t.Ablation != nil {
		m.Ablation = &store.Ablation{Routes: orEmpty(t.Ablation.Routes), Workloads: orEmpty(t.Ablation.Workloads)}
	}
	return m
}

// methodName is equal for equal methods, whatever the order of their lists.
func (m Method) methodName() string {
	if m.Ablation == nil {
		return m.Strategy
	}
	routes, workloads := m.parts()
	return fmt.Sprintf("%s (routes: %s; types: %s)", m.Strategy, routes, workloads)
}

// parts names the rollback routes and the workload types that were on.
func (m Method) parts() (routes, workloads string) {
	if m.Ablation == nil {
		return "both", "all"
	}
	name := func(on []string, of int, whole string) string {
		switch on = slices.Compact(slices.Sorted(slices.Values(on))); len(on) {
		case 0:
			return "none"
		case of:
			return whole
		}
		return strings.Join(on, ",")
	}
	return name(m.Ablation.Routes, 2, "both"), name(m.Ablation.Workloads, 4, "all")
}

// A summarizer holds what the manifest adds to the trials.
type summarizer struct {
	skipped  []store.Skipped
	grades   map[string]evidence.Grade
	manifest *store.Manifest
}

func (s summarizer) cell(trials []*store.Trial) Cell {
	return Cell{
		Target:      targetOf(trials[0]),
		Method:      methodOf(trials[0]),
		Tally:       tally(trials, len(s.skipped)),
		BeforeAfter: beforeAfter(trials),
		Effort:      effort(trials),
		Repeats:     repeats(trials),
		ByDomain:    s.byDomain(trials),
		ByScenario:  s.byScenario(trials),
		trials:      trials,
	}
}

func (s summarizer) byDomain(trials []*store.Trial) []Group {
	return s.groups(trials, func(t *store.Trial) string { return t.Domain }, func(g store.Skipped) string { return g.Domain })
}

func (s summarizer) byScenario(trials []*store.Trial) []Group {
	return s.groups(trials, func(t *store.Trial) string { return t.Scenario }, func(g store.Skipped) string { return g.Scenario })
}

// byCarrier counts every skipped goal beside every carrier, since a goal is
// skipped as a whole.
func (s summarizer) byCarrier(trials []*store.Trial) []Group {
	var groups []Group
	for _, set := range partition(trials, func(t *store.Trial) string { return t.Carrier }) {
		groups = append(groups, Group{set[0].Carrier, s.grade(set), tally(set, len(s.skipped))})
	}
	return groups
}

// groups includes those whose goals were all skipped, so that none vanishes.
func (s summarizer) groups(trials []*store.Trial, ofTrial func(*store.Trial) string, ofSkipped func(store.Skipped) string) []Group {
	skipped := map[string]int{}
	for _, g := range s.skipped {
		skipped[ofSkipped(g)]++
	}
	var groups []Group
	for _, set := range partition(trials, ofTrial) {
		name := ofTrial(set[0])
		groups = append(groups, Group{name, s.grade(set), tally(set, skipped[name])})
		delete(skipped, name)
	}
	for _, g := range s.skipped {
		if name := ofSkipped(g); skipped[name] > 0 {
			groups = append(groups, Group{Name: name, Tally: tally(nil, skipped[name])})
			delete(skipped, name)
		}
	}
	return groups
}

func (s summarizer) grade(trials []*store.Trial) string {
	grade := s.grades[trials[0].Goal]
	if slices.ContainsFunc(trials, func(t *store.Trial) bool { return s.grades[t.Goal] != grade }) {
		return "mixed"
	}
	return string(grade)
}

// partition splits items into sets of equal key, in the order of first appearance.
func partition[T any, K comparable](items []T, key func(T) K) [][]T {
	var sets [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, seen := index[k]
		if !seen {
			i, index[k] = len(sets), len(sets)
			sets = append(sets, nil)
		}
		sets[i] = append(sets[i], item)
	}
	return sets
}

// orEmpty keeps a list from becoming null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
