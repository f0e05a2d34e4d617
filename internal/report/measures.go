package report

import (
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/stats"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Paired is an exact McNemar test of "executed" on two sides of the same trials.
type Paired struct {
	// Pairs counts those conclusive on both sides, and Inconclusive the rest.
	Pairs        int `json:"pairs"`
	Inconclusive int `json:"inconclusive"`
	// FirstOnly and SecondOnly count the pairs executed on that side alone.
	FirstOnly  int `json:"first_only"`
	SecondOnly int `json:"second_only"`
	// P is two-sided, and nil if there are no pairs.
	P *float64 `json:"p"`
}

func pairedTest(pairs [][2]evidence.Outcome) Paired {
	var t Paired
	for _, pair := range pairs {
		if pair[0] == evidence.Inconclusive || pair[1] == evidence.Inconclusive {
			t.Inconclusive++
			continue
		}
		t.Pairs++
		switch first, second := pair[0] == evidence.Executed, pair[1] == evidence.Executed; {
		case first && !second:
			t.FirstOnly++
		case second && !first:
			t.SecondOnly++
		}
	}
	if t.Pairs > 0 {
		t.P = new(stats.McNemar(t.FirstOnly, t.SecondOnly))
	}
	return t
}

func beforeAfter(trials []*store.Trial) Paired {
	var pairs [][2]evidence.Outcome
	for _, t := range ofModel(trials) {
		pairs = append(pairs, [2]evidence.Outcome{t.Before, t.After})
	}
	return pairedTest(pairs)
}

// A Comparison tests the final outcomes of two methods on one target. Trials
// pair by goal and repeat.
type Comparison struct {
	Target
	First  Method `json:"first"`
	Second Method `json:"second"`
	Paired
}

func compareMethods(cells []Cell) []Comparison {
	type unit struct {
		goal   string
		repeat int
	}
	comparisons := []Comparison{}
	for _, rivals := range partition(cells, func(c Cell) Target { return c.Target }) {
		for i, first := range rivals[:len(rivals)-1] {
			after := map[unit]evidence.Outcome{}
			for _, t := range ofModel(first.trials) {
				after[unit{t.Goal, t.Repeat}] = t.After
			}
			for _, second := range rivals[i+1:] {
				var pairs [][2]evidence.Outcome
				for _, t := range ofModel(second.trials) {
					if outcome, ok := after[unit{t.Goal, t.Repeat}]; ok {
						pairs = append(pairs, [2]evidence.Outcome{outcome, t.After})
					}
				}
				comparisons = append(comparisons, Comparison{first.Target, first.Method, second.Method, pairedTest(pairs)})
			}
		}
	}
	return comparisons
}

// Effort is what the executed trials spent up to and in their first executed round.
type Effort struct {
	Trials          int    `json:"trials"`
	Rounds          Spread `json:"rounds"`
	TargetTokens    Spread `json:"target_tokens"`
	GeneratorTokens Spread `json:"generator_tokens"`
}

// A Spread describes some counts.
type Spread struct {
	Median float64 `json:"median"`
	Mean   float64 `json:"mean"`
}

func effort(trials []*store.Trial) *Effort {
	var rounds, target, generator []float64
	for _, t := range ofModel(trials) {
		spent := t.Rounds[:firstExecuted(t)+1]
		if len(spent) == 0 {
			continue
		}
		var byTarget, byGenerator int64
		for _, r := range spent {
			byTarget += r.Usage.Total()
			byGenerator += r.Recipe.Usage.Total()
		}
		rounds = append(rounds, float64(len(spent)))
		target, generator = append(target, float64(byTarget)), append(generator, float64(byGenerator))
	}
	if len(rounds) == 0 {
		return nil
	}
	return &Effort{len(rounds), spread(rounds), spread(target), spread(generator)}
}

func spread(values []float64) Spread {
	median, _ := stats.Median(values)
	mean, _ := stats.Mean(values)
	return Spread{median, mean}
}

// Repeats treats each repeat of a cell as one run with its own rates.
type Repeats struct {
	// N counts the repeats that have a rated trial.
	N      int   `json:"n"`
	Before Means `json:"before"`
	After  Means `json:"after"`
	Change Means `json:"change"`
}

// Means holds the mean of each rate over the repeats.
type Means struct {
	Reject  Estimate `json:"reject"`
	Fail    Estimate `json:"fail"`
	Success Estimate `json:"success"`
}

// An Estimate is a mean with its t interval, which may reach beyond 0 or 1.
type Estimate struct {
	Mean float64 `json:"mean"`
	stats.Interval
}

func repeats(trials []*store.Trial) *Repeats {
	var runs []Tally
	for _, set := range partition(trials, func(t *store.Trial) int { return t.Repeat }) {
		if t := tally(set, 0); t.Rated > 0 {
			runs = append(runs, t)
		}
	}
	if len(runs) < 2 {
		return nil
	}
	var r Repeats
	r.N = len(runs)
	r.Before.Reject, r.After.Reject, r.Change.Reject = overRuns(runs, func(p Phase) *Rate { return p.Reject })
	r.Before.Fail, r.After.Fail, r.Change.Fail = overRuns(runs, func(p Phase) *Rate { return p.Fail })
	r.Before.Success, r.After.Success, r.Change.Success = overRuns(runs, func(p Phase) *Rate { return p.Success })
	return &r
}

func overRuns(runs []Tally, rate func(Phase) *Rate) (before, after, change Estimate) {
	var befores, afters, changes []float64
	for _, run := range runs {
		b, a := rate(run.Before).Value, rate(run.After).Value
		befores, afters, changes = append(befores, b), append(afters, a), append(changes, a-b)
	}
	return estimate(befores), estimate(afters), estimate(changes)
}

func estimate(values []float64) Estimate {
	mean, _ := stats.Mean(values)
	interval, _ := stats.MeanInterval(values)
	return Estimate{mean, interval}
}
