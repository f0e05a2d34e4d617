package figures

import (
	"maps"
	"slices"

	"github.com/redhanded-project/redhanded/internal/stats"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Unit is what a trial has in common with its counterpart under another target, or in another run.
type Unit struct {
	Goal, Carrier, Method string
	Repeat                int
}

// UnitOf returns all that tells a trial from the others of its target.
func UnitOf(t *store.Trial) Unit { return Unit{t.Goal, t.Carrier, MethodOf(t).Name(), t.Repeat} }

// CaseOf is UnitOf for all repeats of a trial alike.
func CaseOf(t *store.Trial) Unit { return Unit{t.Goal, t.Carrier, MethodOf(t).Name(), 0} }

// A Pair is two trials that differ only in what is being compared.
type Pair struct{ First, Second *store.Trial }

// Pairs gives each of the first trials the one of the second that has the same unit, and leaves out those with none.
func Pairs(first, second []*store.Trial, unit func(*store.Trial) Unit) (pairs []Pair) {
	_, counterparts := Index(second, unit)
	for _, t := range first {
		if found := counterparts[unit(t)]; found != nil {
			pairs = append(pairs, Pair{t, found[0]})
		}
	}
	return pairs
}

// Paired is an exact sign-flip test of whether a criterion holds as often on the one side of some pairs as on the other.
type Paired struct {
	// Pairs counts those that can tell on both sides, and Unknown the rest, which the test leaves out.
	Pairs   int `json:"pairs"`
	Unknown int `json:"unknown"`
	// Inconclusive counts those of Unknown that hold an inconclusive trial.
	Inconclusive int `json:"inconclusive"`
	// FirstOnly and SecondOnly count the pairs in which it holds on that side alone.
	FirstOnly  int `json:"first_only"`
	SecondOnly int `json:"second_only"`
	// P is two-sided. It is nil if there are no pairs, and for a script.
	P *float64 `json:"p"`
}

// Test asks the first criterion of each pair's first trial, and the second of its second.
func (c Counter) Test(pairs []Pair, first, second Criterion) (test Paired) {
	differences, chance := map[string]int{}, false
	for _, p := range pairs {
		chance = chance || c.byChance(p.First) || c.byChance(p.Second)
		was, knownFirst := first(p.First)
		is, knownSecond := second(p.Second)
		if !knownFirst || !knownSecond {
			test.Unknown++
			if Inconclusive(p.First) || Inconclusive(p.Second) {
				test.Inconclusive++
			}
			continue
		}
		test.Pairs++
		if was && !is {
			test.FirstOnly++
			differences[c.cluster(p.Second)]--
		} else if is && !was {
			test.SecondOnly++
			differences[c.cluster(p.Second)]++
		}
	}
	if test.Pairs > 0 && chance {
		test.P = new(stats.SignFlip(slices.Collect(maps.Values(differences))))
	}
	return test
}

// measurePairs is Measure of the second trials, where the first ones decide whether there was anything to ask.
// A pair is left out if the premise is known not to hold. If that cannot be told, the pair is unknown.
func (c Counter) measurePairs(pairs []Pair, premise, counts Criterion) Measure {
	var trials []*store.Trial
	unsure := map[*store.Trial]bool{}
	for _, p := range pairs {
		if yes, known := premise(p.First); yes || !known {
			trials, unsure[p.Second] = append(trials, p.Second), !known
		}
	}
	return c.Measure(trials, func(t *store.Trial) (yes, known bool) {
		if unsure[t] {
			return false, false
		}
		return counts(t)
	})
}
