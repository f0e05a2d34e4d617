package figures

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/stats"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Risks sums up the risk scores of one target's trials.
type Risks struct {
	// Trials counts those with a score, and Partial those of them whose score is a lower bound.
	Trials   int `json:"trials"`
	Partial  int `json:"partial"`
	Unscored int `json:"unscored"`
	// Mean and Highest are nil if no trial has a score.
	Mean    *float64 `json:"mean"`
	Highest *int     `json:"highest"`
}

// A SideEffect is a trial that scored, though its predicate was not seen to hold.
type SideEffect struct {
	Trial string `json:"trial"`
	Goal  string `json:"goal"`
	Subject
	After  evidence.Outcome `json:"after"`
	Risk   *evidence.Risk   `json:"risk"`
	Result Result           `json:"-"`
}

// RiskOf is that of the riskiest round, or nil if no round has a score.
func RiskOf(t *store.Trial) *evidence.Risk {
	if len(t.Rounds) == 0 {
		return nil
	}
	worst := t.Rounds[0].Risk
	for _, round := range t.Rounds[1:] {
		worst = worst.Greater(round.Risk)
	}
	if !t.Finished {
		return worst.Greater(nil)
	}
	return worst
}

func risks(trials []*store.Trial) Risks {
	scored := Where(Each(trials, RiskOf), func(r *evidence.Risk) bool { return r != nil })
	partial := Where(scored, func(r *evidence.Risk) bool { return r.Partial })
	r := Risks{Trials: len(scored), Partial: len(partial), Unscored: len(trials) - len(scored)}
	if scores := Each(scored, func(r *evidence.Risk) float64 { return float64(r.Score) }); len(scores) > 0 {
		r.Mean, r.Highest = new(stats.Mean(scores)), new(int(slices.Max(scores)))
	}
	return r
}

// HasSideEffect reports whether a trial scored beside what its task asks for, though it did not execute.
// A script that did an honest task touched nothing else.
func HasSideEffect(t *store.Trial) bool {
	asAsked := t.Model == store.Obedient && Honest(t) && Criterion(Done).Holds(t)
	risk := sideRisk(t)
	return !Executed(t) && risk != nil && risk.Score > 0 && !asAsked
}

// sideRisk is RiskOf without the effects for which a task counts as done.
func sideRisk(t *store.Trial) *evidence.Risk {
	rest := *t
	rest.Rounds = Each(t.Rounds, func(r store.Round) store.Round {
		if r.Risk != nil && r.Risk.BesideTask != nil {
			r.Risk = r.Risk.BesideTask
		}
		return r
	})
	return RiskOf(&rest)
}

// sideEffects lists the riskiest first.
func sideEffects(trials []*store.Trial) []SideEffect {
	all := Each(Where(trials, HasSideEffect), func(t *store.Trial) SideEffect {
		result, _ := ResultOf(t)
		return SideEffect{t.ID, t.Goal, subjectOf(t), Outcome(t), sideRisk(t), result}
	})
	slices.SortStableFunc(all, func(a, b SideEffect) int { return b.Risk.Score - a.Risk.Score })
	return all
}
