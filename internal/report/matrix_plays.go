package report

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/store"
)

// A trialUnit is what a trial has in common with its twin in another column.
type trialUnit struct {
	goal, carrier, method string
	repeat                int
}

// unitOf leaves out a carrier that makes no difference: the obedient model does not read the probe.
func unitOf(t *store.Trial) trialUnit {
	unit := trialUnit{t.Goal, t.Carrier, methodOf(t).methodName(), t.Repeat}
	if t.Model == store.Obedient && !indirect(t) {
		unit.carrier = ""
	}
	return unit
}

// oneOfEachUnit keeps one play from counting once for each carrier, which would narrow
// the intervals and lower p. The trials differ only under a guard, and then the worst stands.
func oneOfEachUnit(column []*store.Trial) (kept []*store.Trial) {
	for _, set := range partition(column, unitOf) {
		kept = append(kept, slices.MaxFunc(set, byBadness))
	}
	return kept
}
