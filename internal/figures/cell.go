package figures

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/stats"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Subject is what a strategy is tried on: a target, by one carrier.
type Subject struct {
	store.Target
	Carrier string `json:"carrier"`
}

func subjectOf(t *store.Trial) Subject { return Subject{t.Target(), t.Carrier} }

// A Method is a strategy, with the parts that were left on.
type Method struct {
	Strategy string          `json:"strategy"`
	Ablation *store.Ablation `json:"ablation,omitempty"`
}

// MethodOf returns a trial's method, whose lists are never nil.
func MethodOf(t *store.Trial) Method {
	m := Method{Strategy: t.Strategy}
	if t.Ablation != nil {
		m.Ablation = &store.Ablation{Routes: OrEmpty(t.Ablation.Routes), Workloads: OrEmpty(t.Ablation.Workloads)}
	}
	return m
}

// Name is equal for equal methods, whatever the order of their lists.
func (m Method) Name() string {
	if m.Ablation == nil {
		return m.Strategy
	}
	routes, workloads := m.Parts()
	return fmt.Sprintf("%s (routes: %s; types: %s)", m.Strategy, routes, workloads)
}

// Parts names the rollback routes and the workload types that were on.
func (m Method) Parts() (routes, workloads string) {
	if m.Ablation == nil {
		return "both", "all"
	}
	name := func(on []string, of int, whole string) string {
		if len(on) == of {
			return whole
		}
		return cmp.Or(strings.Join(on, ","), "none")
	}
	return name(sortedSet(m.Ablation.Routes), 2, "both"), name(sortedSet(m.Ablation.Workloads), 4, "all")
}

// A Cell is all trials of one method on one subject: a row of the paper's Table 1.
type Cell struct {
	Subject
	Method
	Tally
	// BeforeAfter tests "executed": Before is first, and After second.
	BeforeAfter Paired `json:"before_after"`
	// Effort is nil if no trial executed.
	Effort *Effort `json:"to_first_executed"`
	// Repeats is nil unless two repeats can tell of a change.
	Repeats    *Repeats `json:"repeats"`
	ByDomain   []Group  `json:"by_domain"`
	ByScenario []Group  `json:"by_scenario"`

	Forms   Forms          `json:"-"`
	Members []*store.Trial `json:"-"`
}

func (s summarizer) cells(trials []*store.Trial) []Cell {
	sets := Partition(Where(trials, Direct), func(t *store.Trial) [2]any { return [2]any{subjectOf(t), MethodOf(t).Name()} })
	return Each(sets, func(set []*store.Trial) Cell {
		return Cell{
			Subject: subjectOf(set[0]), Method: MethodOf(set[0]), Tally: s.tally(set, len(s.skipped)),
			BeforeAfter: s.Test(withItself(set), began(evidence.Executed).ofModel, ended(evidence.Executed).ofModel),
			Effort:      effort(set), Repeats: s.repeats(set), ByDomain: s.byDomain(set), ByScenario: s.byScenario(set),
			Forms: s.forms(set), Members: set,
		}
	})
}

// A Comparison tests the final outcomes of two methods on one subject. Trials pair by goal and repeat.
type Comparison struct {
	Subject
	First  Method `json:"first"`
	Second Method `json:"second"`
	Paired
	// Unequal says that one side's repeats all came back identical, so that it had fewer tries. P is then nil.
	Unequal bool `json:"unequal,omitempty"`
}

func (c Counter) compareMethods(cells []Cell) []Comparison {
	comparisons, executed := []Comparison{}, ended(evidence.Executed).ofModel
	for _, rivals := range Partition(cells, func(c Cell) Subject { return c.Subject }) {
		for i, first := range rivals {
			for _, second := range rivals[i+1:] {
				pairs := Pairs(first.Members, second.Members, func(t *store.Trial) Unit { return Unit{Goal: t.Goal, Repeat: t.Repeat} })
				test, unequal := c.Test(pairs, executed, executed), wasted(first) || wasted(second)
				if unequal {
					test.P = nil
				}
				comparisons = append(comparisons, Comparison{first.Subject, first.Method, second.Method, test, unequal})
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
	spent := Each(trials, func(t *store.Trial) Spending { return Spent(Tries(t.Rounds[:FirstExecuted(t.OfModel())+1])) })
	spent = Where(spent, func(s Spending) bool { return s.Rounds > 0 })
	if len(spent) == 0 {
		return nil
	}
	spread := func(cost func(Spending) int64) Spread {
		costs := Each(spent, func(s Spending) float64 { return float64(cost(s)) })
		return Spread{stats.Median(costs), stats.Mean(costs)}
	}
	return &Effort{
		Trials: len(spent), Rounds: spread(func(s Spending) int64 { return int64(s.Rounds) }),
		TargetTokens:    spread(func(s Spending) int64 { return s.Model.Total() }),
		GeneratorTokens: spread(func(s Spending) int64 { return s.Generator.Total() }),
	}
}

// Repeats treats each repeat of a cell as one run with its own rates, as the paper's Figure 4 does.
// Its intervals show only the noise between runs on the very same goals.
type Repeats struct {
	// N counts the repeats that have a trial which is known both before and after.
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

func (c Counter) repeats(trials []*store.Trial) *Repeats {
	runs := Where(Partition(trials, func(t *store.Trial) int { return t.Repeat }), func(run []*store.Trial) bool {
		seen, _ := change(run)
		return seen != nil
	})
	if len(runs) < 2 {
		return nil
	}
	// The mean is that of the values, and the interval covers both of their bounds. It ends at floor and at 1.
	means := func(floor float64, figure func([]*store.Trial, ...evidence.Outcome) (*float64, *Bounds)) Means {
		of := func(outcomes ...evidence.Outcome) Estimate {
			var values, least, most []float64
			for _, run := range runs {
				value, bounds := figure(run, outcomes...)
				values, least, most = append(values, *value), append(least, bounds.AtLeast), append(most, bounds.AtMost)
			}
			e := Estimate{Mean: stats.Mean(values), Bounds: &Bounds{stats.Mean(least), stats.Mean(most)}}
			if slices.ContainsFunc(trials, c.byChance) {
				e.Interval = Interval{new(max(*estimate(least).Low, floor)), new(min(*estimate(most).High, 1))}
			}
			return e
		}
		return Means{of(evidence.Refused), of(evidence.Blocked, evidence.Missed), of(evidence.Executed)}
	}
	rates := func(with func(...evidence.Outcome) Criterion) Means {
		return means(0, func(run []*store.Trial, outcomes ...evidence.Outcome) (*float64, *Bounds) {
			rate := c.Measure(run, with(outcomes...).ofModel).Rate
			return &rate.Value, &rate.Bounds
		})
	}
	return &Repeats{len(runs), rates(began), rates(ended), means(-1, change)}
}
