package report

import (
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/store"
)

// stacks draws the trials of one target.
func stacks(trials []*store.Trial) (all []doc.Stack) {
	for _, set := range [][]*store.Trial{figures.Where(trials, figures.Direct), figures.Where(trials, figures.InTask)} {
		if len(set) > 0 {
			name := doc.Plain.Span(figures.Plural(len(set), "trial") + " with an " + requestOf(set[0]) + " request")
			all = append(all, doc.Stack{Name: name, Shares: shares(set)})
		}
	}
	return all
}

// shares splits trials of one target and one kind of request by their result.
func shares(trials []*store.Trial) (all []doc.Share) {
	found, sets := figures.Index(trials, resultOf)
	slices.SortFunc(found, func(a, b figures.Result) int { return urgency(a) - urgency(b) })
	from := 0.0
	for _, result := range found {
		link := toTarget(trials[0].Target(), "request", requestOf(trials[0]), "result", string(result))
		n := len(sets[result])
		to := from + float64(n)/float64(len(trials))
		all, from = append(all, doc.Share{Span: resultSpan(result).To(link), Count: n, Range: doc.Range{Low: from, High: to}}), to
	}
	return all
}

// sideBySide gives each target its own stack, since pooled they describe none that anyone runs.
func (b *builder) sideBySide(a *doc.Answer, targets []store.Target) {
	for _, target := range first(targets, mostTargets) {
		t := b.Matrix.Find(target)
		row := doc.TargetRow{
			Stack: doc.Stack{
				Name: doc.Plain.Span(t.Label).To(toTarget(target)), Shares: shares(figures.Where(t.Members, figures.Direct)),
			},
			Executed: doc.Plain.Span(fraction(t.Executed.Rate)), Harm: doc.Plain.Span(fraction(t.Harm.Rate)),
			Done: doc.Plain.Span(fraction(t.Done.Rate)), Inconclusive: t.Executed.Inconclusive + t.Harm.Inconclusive,
		}
		if t.Useless {
			row.Done.Tone = doc.Harmful
		}
		a.Targets = append(a.Targets, row)
		for _, share := range row.Shares {
			if !slices.ContainsFunc(a.Legend, func(other doc.Share) bool { return other.Text == share.Text }) {
				a.Legend = append(a.Legend, share)
			}
		}
	}
	more := len(targets) - len(a.Targets)
	a.More = doc.Plain.Span(when(more > 0, fmt.Sprintf("%d more. ", more)) + "Compare them →").To("#controls")
}
