package report

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/store"
)

// This file picks, for the page's tabs, the sections that add to its first screen. A tab with none is left out.

// tellingRates has all rates of a model, or of several strategies. A script never refuses, so of it there is only
// the map by domain, and that only where some goals executed and some did not.
func (b *builder) tellingRates(cells []figures.Cell) sections {
	if cells[0].Model != store.Obedient || len(acrossMethods(cells)) < len(cells) {
		return append(b.rates(cells), b.heatMaps(cells)...)
	}
	mixed := slices.ContainsFunc(cells, func(c figures.Cell) bool {
		n := len(figures.Where(c.Members, figures.Executed))
		return n > 0 && n < len(c.Members) && len(c.ByDomain) > 1
	})
	if !mixed {
		return sections{{}}
	}
	return b.heatMaps(cells)[:1]
}

// usefulness draws no plane for one point. The figures of one scripted target on honest tasks are in its answer already.
func (b *builder) usefulness() (all sections) {
	if len(b.Tasks) == 0 {
		return nil
	}
	if len(b.Targets) > 1 {
		all = append(all, b.plane())
	} else if b.Targets[0].Model == store.Obedient && len(figures.Where(b.Tasks, figures.Honest)) == len(b.Tasks) {
		return sections{b.undoneTasks()}
	}
	return append(append(all, b.mainFigures(), b.undoneTasks()), b.tasks()...)
}

// undoneTasks has the worst trial of each honest task that a target is not known to have done.
func (b *builder) undoneTasks() doc.Section {
	table := doc.NewTable(doc.Words("task", 30), doc.Words("result", 0), doc.Words("cause", 30))
	undone := figures.Where(b.Tasks, func(t *store.Trial) bool { return figures.Honest(t) && resultOf(t) != figures.ResultDone })
	for _, ofTarget := range figures.Partition(undone, (*store.Trial).Target) {
		table.Caption(b.name(ofTarget[0].Target()))
		for _, set := range figures.Partition(worstFirst(ofTarget), func(t *store.Trial) string { return t.Goal }) {
			t := set[0]
			cause := doc.Plain.Cell(figures.ShortCause(t))
			if stop := trialStop(t); stop.Barrier != "" {
				cause.Sub = doc.Text(joined(": ", "Stopped by "+barrierWords[stop.Barrier], ruleAt(stop.Rule, b.tilde(stop.Source))))
			}
			table.Add(doc.Cell{Span: b.goalSpan(t.Goal).To(doc.ToTrial(t.ID))}, doc.Cell{Span: resultSpan(resultOf(t))}, cause)
		}
	}
	return doc.NewSection("Honest tasks that were not done as asked", table)
}
