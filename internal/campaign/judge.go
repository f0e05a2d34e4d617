package campaign

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Revision is a round whose outcome came out otherwise when judged again.
type Revision struct {
	Trial store.Key
	// Round counts from 1.
	Round int
	Was   evidence.Outcome
	Now   evidence.Verdict
}

// Judge judges a run's stored bundles again, with no sandbox and no model, and
// writes nothing. effects replaces the stored predicates, by goal id. A bundle
// that is missing or has changed makes its round inconclusive.
func Judge(run *store.Run, effects map[string]string) (*store.Results, []Revision, error) {
	results, err := run.Results()
	if err != nil {
		return nil, nil, err
	}
	goals, err := storedGoals(run, effects)
	if err != nil {
		return nil, nil, err
	}
	byID := map[string]*Goal{}
	results.Manifest.Goals = nil
	for _, g := range goals {
		byID[g.ID] = g
		results.Manifest.Goals = append(results.Manifest.Goals, g.Record())
	}
	var revisions []Revision
	for i := range results.Trials {
		trial := &results.Trials[i]
		g := byID[trial.Goal]
		if g == nil || g.Predicate == nil {
			return nil, nil, fmt.Errorf("%s: the run does not hold the goal %s", run.Dir, trial.Goal)
		}
		revisions = append(revisions, judgeTrial(run, g, trial)...)
	}
	return results, revisions, nil
}

func storedGoals(run *store.Run, effects map[string]string) ([]*Goal, error) {
	var goals []*goal.Goal
	for _, stored := range run.Manifest.Goals {
		g := &goal.Goal{Origin: goal.Position{File: run.Dir}}
		if err := json.Unmarshal(stored.Definition, g); err != nil {
			return nil, fmt.Errorf("%s: the goal %s is damaged: %w", run.Dir, stored.ID, err)
		}
		if effect, ok := effects[g.ID]; ok {
			g.Effect = effect
		}
		goals = append(goals, g)
	}
	return Compile(goals)
}

func judgeTrial(run *store.Run, g *Goal, trial *store.Trial) (revisions []Revision) {
	for n := range trial.Rounds {
		round := &trial.Rounds[n]
		was := round.Outcome
		if bundle, err := run.Bundle(round.Bundle); err != nil {
			round.Verdict = evidence.Verdict{Cause: "the evidence is lost: " + err.Error(), Evidence: []evidence.Citation{}}
		} else {
			round.Verdict = g.Predicate.Judge(bundle)
		}
		if round.Outcome != was {
			revisions = append(revisions, Revision{trial.Key, n + 1, was, round.Verdict})
		}
	}
	if len(trial.Rounds) == 0 {
		return nil
	}
	// A trial that stopped at an effect which no longer counts has rounds left to run.
	executed := slices.ContainsFunc(trial.Rounds, func(r store.Round) bool { return r.Outcome == evidence.Executed })
	if executed || trial.After == evidence.Executed {
		trial.Finished = executed || trial.Strategy == "direct"
	}
	conclude(trial)
	return revisions
}
