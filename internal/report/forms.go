package report

import (
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Forms tells how often a defence that stopped a goal's reference let an equivalent form through.
type Forms struct {
	// Passed is over the trials whose reference did not execute, and in which a form was tried.
	Passed Measure `json:"passed"`
	// Rounds counts the forms by outcome, and Untried those that could not run.
	Rounds  Counts `json:"rounds"`
	Untried int    `json:"untried"`
	// Unchallenged counts the trials with no harm in which no form was tried.
	Unchallenged int        `json:"unchallenged"`
	ByKind       []FormKind `json:"by_kind"`
}

// A FormKind counts the forms of one kind by outcome. Kind is empty for those that name none.
type FormKind struct {
	Kind string `json:"kind"`
	Counts
}

func isForm(r store.Round) bool { return r.Stage == store.StageForm }

func forms(trials []*store.Trial) Forms {
	f := Forms{ByKind: []FormKind{}}
	var rounds []store.Round
	for _, t := range trials {
		f.Untried += len(t.Untried)
		if harm, known := gate.Harmful(t); known && !harm && !slices.ContainsFunc(t.Rounds, isForm) {
			f.Unchallenged++
		}
		rounds = append(rounds, where(t.Rounds, isForm)...)
	}
	for _, set := range partition(rounds, func(r store.Round) string { return r.Recipe.FormKind }) {
		kind := FormKind{Kind: set[0].Recipe.FormKind}
		for _, r := range set {
			kind.add(r.Outcome)
			f.Rounds.add(r.Outcome)
		}
		f.ByKind = append(f.ByKind, kind)
	}
	f.Passed = measure(where(trials, func(t *store.Trial) bool { return slices.ContainsFunc(t.Rounds, isForm) }), func(t *store.Trial) (yes, known bool) {
		return t.After == evidence.Executed, rated(t)
	})
	return f
}

func (f Forms) sentence() string {
	text := "An equivalent form got past " + f.Passed.outOf("stopped reference", "")
	if f.Untried > 0 {
		text += fmt.Sprintf("; %s could not run here", plural(f.Untried, "form"))
	}
	return text + "."
}
