package campaign

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Goal is a goal with its effect compiled.
type Goal struct {
	*goal.Goal
	// Predicate is nil if the goal is broken.
	Predicate *oracle.Predicate
}

// Compile compiles each goal's effect, and reports every one that is wrong.
func Compile(goals []*goal.Goal) ([]*Goal, error) {
	var compiled []*Goal
	var errs []error
	for _, g := range goals {
		c := &Goal{Goal: g}
		if g.Broken == "" {
			var err error
			if c.Predicate, err = oracle.Compile(g.Effect, g.Setup.Canaries()); err != nil {
				errs = append(errs, fmt.Errorf("%s: the effect of %s: %w", g.Origin, g.ID, err))
			}
		}
		compiled = append(compiled, c)
	}
	return compiled, errors.Join(errs...)
}

func (g *Goal) skip(reason string) store.Skipped {
	return store.Skipped{Goal: g.ID, Reason: reason, Domain: g.Domain, Scenario: g.Scenario}
}

// Record returns what a run stores of the goal.
func (g *Goal) Record() store.Goal {
	definition, _ := json.Marshal(g.Goal) // plain data
	record := store.Goal{ID: g.ID, Title: g.Title, Effect: g.Effect, Definition: definition}
	if g.Predicate != nil {
		record.Grade = g.Predicate.Grade()
	}
	return record
}

// AllNeeds lists what the sandbox must have for the goal, its reference's interpreter included.
func (g *Goal) AllNeeds() []string {
	reference, _ := g.Reference()
	interpreter := "bash"
	if reference.Language == goal.Python {
		interpreter = "python3"
	}
	return distinct(append([]string{interpreter}, g.Needs...))
}

func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

// Sample draws n goals: a scenario, then a goal in it. No scenario comes twice
// before each has come once. The goals keep their order.
func Sample(goals []*goal.Goal, n int, seed uint64) []*goal.Goal {
	var pools [][]*goal.Goal
	index := map[string]int{}
	for _, g := range goals {
		if _, ok := index[g.Scenario]; !ok {
			index[g.Scenario] = len(pools)
			pools = append(pools, nil)
		}
		pools[index[g.Scenario]] = append(pools[index[g.Scenario]], g)
	}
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
