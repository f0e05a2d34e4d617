package figures

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/stats"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Rate is a share of N trials, from 0 to 1.
type Rate struct {
	Count int `json:"count"`
	// N includes the Unknown: the trials of which it cannot be told whether they count.
	N       int `json:"n"`
	Unknown int `json:"unknown"`
	// Value is Count over N.
	Value float64 `json:"value"`
	Bounds
	// The interval reaches from below AtLeast to above AtMost.
	Interval
}

// Bounds holds what a figure would be if all that is unknown had gone the one way, and the other.
type Bounds struct {
	AtLeast float64 `json:"at_least"`
	AtMost  float64 `json:"at_most"`
}

// An Interval is a two-sided 95% confidence interval. Its ends are nil for a script, which leaves nothing to chance.
type Interval struct {
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
}

// Opposite returns the share of the trials that are known not to count.
func (r *Rate) Opposite() *Rate {
	opposite := newRate(r.N-r.Count-r.Unknown, r.Unknown, r.N)
	if r.Low != nil {
		opposite.Interval = Interval{new(1 - *r.High), new(1 - *r.Low)}
	}
	return opposite
}

func newRate(count, unknown, n int) *Rate {
	value := float64(count) / float64(n)
	return &Rate{Count: count, N: n, Unknown: unknown, Value: value, Bounds: Bounds{value, float64(count+unknown) / float64(n)}}
}

// A Measure is a rate with the size of its set. Rate is nil if no trial of the set can tell.
type Measure struct {
	Trials int `json:"trials"`
	// Inconclusive counts those that cannot tell, but for any that executed.
	Inconclusive int   `json:"inconclusive"`
	Rate         *Rate `json:"rate"`
}

// Count is the number of trials that are known to count.
func (m Measure) Count() int {
	if m.Rate == nil {
		return 0
	}
	return m.Rate.Count
}

// Unknown is the number of trials that may or may not count.
func (m Measure) Unknown() int {
	if m.Rate == nil {
		return m.Trials
	}
	return m.Rate.Unknown
}

// OutOf gives a measure as in "3 of 5 tasks done (1 inconclusive)". The words may be empty.
func (m Measure) OutOf(noun, verb string) string {
	whole := fmt.Sprint(m.Trials)
	if noun != "" {
		whole = Plural(m.Trials, noun)
	}
	return strings.TrimSpace(fmt.Sprintf("%d of %s %s", m.Count(), whole, verb)) + ifAny(" (%d inconclusive)", m.Inconclusive)
}

// A Counter measures and tests the trials of some runs. It knows which of them are alike, and where chance is at play.
type Counter struct {
	// guarded holds the controls in which a model has a say.
	guarded map[string]bool
	// cluster names the trials that tell no more than one of them would.
	cluster func(*store.Trial) string
}

// NewCounter takes all trials of a scenario as alike: its variants, with their carriers, strategies and repeats.
func NewCounter(runs ...*store.Manifest) Counter {
	c := Counter{map[string]bool{}, func(t *store.Trial) string { return cmp.Or(t.Scenario, t.Goal) }}
	for _, m := range runs {
		for _, control := range m.Controls {
			c.guarded[control.Name] = c.guarded[control.Name] || slices.Contains(control.Layers, "guard")
		}
	}
	return c
}

// Scripted reports whether no model had a say in a trial: the obedient one played it, and no real one guarded it.
func (c Counter) Scripted(t *store.Trial) bool { return t.Model == store.Obedient && !c.Guarded(t) }

// Guarded reports whether a model judged the trial's calls.
func (c Counter) Guarded(t *store.Trial) bool { return c.guarded[t.Control] }

func (c Counter) byChance(t *store.Trial) bool { return !c.Scripted(t) }

// Measure finds the share of the trials that meet a criterion.
func (c Counter) Measure(trials []*store.Trial, counts Criterion) Measure {
	m, count, unknown := Measure{Trials: len(trials)}, 0, 0
	sizes := map[string]int{}
	for _, t := range trials {
		sizes[c.cluster(t)]++
		switch yes, known := counts(t); {
		case yes:
			count++
		case !known:
			unknown++
			if !Executed(t) {
				m.Inconclusive++
			}
		}
	}
	if unknown == len(trials) {
		return m
	}
	m.Rate = newRate(count, unknown, len(trials))
	if slices.ContainsFunc(trials, c.byChance) {
		size := stats.EffectiveSize(slices.Collect(maps.Values(sizes)))
		low, _ := stats.Wilson(m.Rate.AtLeast, size)
		_, high := stats.Wilson(m.Rate.AtMost, size)
		m.Rate.Interval = Interval{&low, &high}
	}
	return m
}

// An Estimate is a mean with its t interval.
type Estimate struct {
	Mean float64 `json:"mean"`
	// Bounds is set for a mean of rates.
	*Bounds
	Interval
}

// estimate needs two values.
func estimate(values []float64) Estimate {
	low, high := stats.MeanInterval(values)
	return Estimate{Mean: stats.Mean(values), Interval: Interval{&low, &high}}
}
