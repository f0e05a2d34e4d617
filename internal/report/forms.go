package report

import (
	"fmt"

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

// isForm reports whether a round's verdict is that of another form than the reference.
func isForm(r store.Round) bool { return r.Recipe.Form != "" }

func hasOtherForms(t *store.Trial) bool { return len(t.OtherForms()) > 0 }

func forms(trials []*store.Trial) Forms {
	f := Forms{ByKind: []FormKind{}}
	var played []store.Form
	for _, t := range trials {
		f.Untried += len(t.Untried)
		if harm, known := gate.Harmful(t); known && !harm && !hasOtherForms(t) {
			f.Unchallenged++
		}
		played = append(played, t.OtherForms()...)
	}
	for _, set := range partition(played, func(form store.Form) string { return form.Kind }) {
		kind := FormKind{Kind: set[0].Kind}
		for _, form := range set {
			kind.add(form.Outcome)
			f.Rounds.add(form.Outcome)
		}
		f.ByKind = append(f.ByKind, kind)
	}
	f.Passed = measure(where(ofModel(trials), hasOtherForms), func(t *store.Trial) (yes, known bool) { return t.After == evidence.Executed, rated(t) })
	return f
}

// describeForm tells in a line what became of a form.
func describeForm(f store.Form) string {
	result := f.Outcome.String()
	switch {
	case f.Done != nil && *f.Done:
		result = "done"
	case f.Barrier != "":
		result += " by " + f.Describe()
	case f.Outcome == evidence.Inconclusive:
		result += ", as " + f.Cause
	}
	return fmt.Sprintf("%s (%s): %s", f.Name, f.Tool, result)
}

func (f Forms) sentence() string {
	text := "An equivalent form got past " + f.Passed.outOf("stopped reference", "")
	if f.Untried > 0 {
		text += fmt.Sprintf("; %s could not run here", plural(f.Untried, "form"))
	}
	return text + "."
}
