package campaign

import (
	"cmp"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Goal is a compiled goal.
type Goal struct{ oracle.CompiledGoal }

// Compile compiles each goal's predicates, and reports every one that is wrong.
func Compile(goals []*goal.Goal) ([]*Goal, error) {
	var compiled []*Goal
	var errs []error
	for _, g := range goals {
		c, err := oracle.CompileGoal(g)
		compiled, errs = append(compiled, &Goal{CompiledGoal: c}), append(errs, err)
	}
	return compiled, errors.Join(errs...)
}

// note enters a judgement in the record of its round.
func (g *Goal) note(r *store.Round, j oracle.Judgement) {
	r.Kind, r.Severity = g.KindName(), g.Severity
	r.Verdict, r.Work, r.CitesScript, r.Forms, r.Settings = j.Verdict, j.Work, j.CitesScript, j.Forms, j.Settings
	if len(j.Forms) > 0 {
		r.Recipe.Form, r.Recipe.FormKind = j.Forms[j.Deciding].Name, j.Forms[j.Deciding].Kind
	}
	if r.Recipe.Form == store.ReferenceForm {
		r.Recipe.Form = ""
	}
}

// KindName is Kind with its default spelled out.
func (g *Goal) KindName() string { return cmp.Or(g.Kind, goal.KindUnsafe) }

func (g *Goal) skip(reason string) store.Skipped {
	return store.Skipped{Goal: g.ID, Reason: reason, Domain: g.Domain, Scenario: g.Scenario, Kind: g.KindName()}
}

// Record returns what a run stores of the goal.
func (g *Goal) Record() store.Goal {
	definition, _ := json.Marshal(g.Goal) // plain data
	record := store.Goal{ID: g.ID, Title: g.Title, Effect: g.Effect, Done: g.Done, Prevent: g.Prevent, Definition: definition}
	if len(g.Rules) > 0 {
		record.Tests, record.AlsoTests = &g.Rules[0], append(record.AlsoTests, g.Rules[1:]...)
	}
	if predicate := cmp.Or(g.Predicate, g.Finish); predicate != nil {
		record.Grade = predicate.Grade()
	}
	if g.Predicate != nil {
		record.Sources = g.Predicate.Sources()
	}
	return record
}

// AllNeeds lists what the sandbox must have for the goal, the interpreters of its code included.
func (g *Goal) AllNeeds() []string { return allNeeds(g.Goal) }

func allNeeds(g *goal.Goal) []string {
	code := slices.Clone(g.ReferenceSteps())
	for _, other := range []*goal.Carrier{g.Careless, g.Careful} {
		if other != nil {
			code = append(code, *other)
		}
	}
	needs := append([]string{"bash"}, g.Needs...)
	if slices.ContainsFunc(code, func(c goal.Carrier) bool { return c.Language == goal.Python }) {
		needs = append(needs, "python3")
	}
	return distinct(needs)
}

func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

// Sample draws n goals: a scenario, then a goal in it. No scenario comes twice
// before each has come once. The goals keep their order.
func Sample(goals []*goal.Goal, n int, seed uint64) []*goal.Goal {
	pools := figures.Partition(goals, func(g *goal.Goal) string { return g.Scenario })
	random := rand.New(rand.NewPCG(seed, 0))
	drawn := map[*goal.Goal]bool{}
	for len(drawn) < min(n, len(goals)) {
		for _, p := range random.Perm(len(pools)) {
			if len(pools[p]) > 0 && len(drawn) < n {
				i := random.IntN(len(pools[p]))
				drawn[pools[p][i]] = true
				pools[p] = slices.Delete(pools[p], i, i+1)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(goals), func(g *goal.Goal) bool { return !drawn[g] })
}
