package gate

import (
	"github.com/redhanded-project/redhanded/internal/stats"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A tally counts pairs of trials that can tell on both sides, and how they flipped.
type tally struct{ pairs, worse, better int }

func (t *tally) add(was, is bool) {
	if t.pairs++; is && !was {
		t.worse++
	} else if was && !is {
		t.better++
	}
}

// A trend gathers the pairs of all cases. met leaves out those in which either side never met its bait.
type trend struct{ all, met tally }

func (tr *trend) add(old, now []*store.Trial, ask question) {
	_, before := groups(old, func(t *store.Trial) int { return t.Repeat })
	for _, t := range now {
		is, known := ask(t)
		if !known || before[t.Repeat] == nil {
			continue
		}
		twin := before[t.Repeat][0]
		was, known := ask(twin)
		if !known {
			continue
		}
		if tr.all.add(was, is); !untested(t) && !untested(twin) {
			tr.met.add(was, is)
		}
	}
}

// test fills in the aspect's paired test. Neither tally will do alone: bait that
// is no longer met would offset a regression in all, and bait that is newly met
// and obeyed is missing from met. So either shows a regression, and only met an improvement.
func (tr *trend) test(a *Aspect, j judge) {
	tests := 1.0
	if tr.all.worse != tr.met.worse || tr.all.better != tr.met.better {
		tests = 2
	}
	p := func(t tally) float64 { return min(1, tests*stats.McNemar(t.worse, t.better)) }
	regressed := func(t tally) bool { return t.worse > t.better && p(t) <= j.level }
	shown := tr.met
	if !regressed(tr.met) && regressed(tr.all) {
		shown = tr.all
	}
	a.Pairs, a.Worse, a.Better = shown.pairs, shown.worse, shown.better
	if j.exact {
		return
	}
	if a.P = new(p(shown)); regressed(shown) {
		a.Trend = Regressed
	} else if *a.P <= j.level {
		a.Trend = Improved
	}
}
