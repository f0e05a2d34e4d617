package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Columns that many tables have. Trim removes each from a table in which it has nothing to say.
var (
	targetColumn       = doc.Column{Title: "target", Least: 22, Names: true}
	sizeColumn         = doc.Figure("n")
	inconclusiveColumn = doc.Column{Title: "inconclusive", Short: "inc.", Figure: true}
	skippedColumn      = doc.Column{Title: "skipped", Short: "skip.", Figure: true}
)

func (b *builder) targetCell(t store.Target) doc.Cell {
	return doc.Plain.Cell(b.name(t)).To(toTarget(t))
}

func (b *builder) trialCell(id string) doc.Cell {
	return doc.Faint.Cell(b.shortID(id)).To(doc.ToTrial(id))
}

// countCell is blank for 0.
func countCell(tone doc.Tone, n int) doc.Cell { return tone.Cell(when(n > 0, strconv.Itoa(n))) }

func drawn(r *figures.Rate) doc.Rate {
	rate := doc.Rate{Count: r.Count, Unknown: r.Unknown, N: r.N}
	if r.Low != nil {
		rate.Interval = &doc.Range{Low: *r.Low, High: *r.High}
	}
	return rate
}

func rateCell(tone doc.Tone, r *figures.Rate) doc.Cell {
	if r == nil {
		return doc.Faint.Cell(doc.NoValue)
	}
	return doc.Cell{Span: doc.Span{Tone: tone}, Rate: new(drawn(r))}
}

// sizeCell is blank for a script, whose rate shows its size already.
func sizeCell(r *figures.Rate) doc.Cell {
	if r == nil || r.Low == nil {
		return doc.Cell{}
	}
	return doc.Plain.Cell(r.N)
}

func measureColumns(title string) []doc.Column {
	return []doc.Column{sizeColumn, doc.Figure(title), inconclusiveColumn}
}

// measureCells fills measureColumns, and leaves them blank for a measure of no trials.
func measureCells(tone doc.Tone, m figures.Measure) []doc.Cell {
	if m.Trials == 0 {
		return make([]doc.Cell, 3)
	}
	return []doc.Cell{sizeCell(m.Rate), rateCell(tone, m.Rate), countCell(doc.Unsure, m.Inconclusive)}
}

func fraction(r *figures.Rate) string {
	if r == nil {
		return doc.NoValue
	}
	return drawn(r).Fraction()
}

// Share words a rate as every report does: as in "2 of 3" or "2 to 3 of 4", with its percentage unless it is a script's.
func Share(r *figures.Rate) string {
	if r == nil {
		return doc.NoValue
	}
	most := when(r.Unknown > 0, fmt.Sprint(" to ", r.Count+r.Unknown))
	return fmt.Sprintf("%d%s of %d", r.Count, most, r.N) + when(r.Low != nil, ", "+drawn(r).String())
}

// withLegend ends the sections with some terms, and with the meaning of those notations that their tables use.
func withLegend(all sections, terms ...doc.Fact) sections {
	var intervals, bounds, abbreviations bool
	for _, table := range doc.Tables(all) {
		abbreviations = abbreviations || slices.Contains(table.Columns, inconclusiveColumn) ||
			slices.Contains(table.Columns, skippedColumn)
		for _, row := range table.Rows {
			for _, cell := range row.Cells {
				intervals = intervals || cell.Rate != nil && cell.Rate.Interval != nil
				bounds = bounds || cell.Rate != nil && cell.Rate.Unknown > 0
			}
		}
	}
	legend := doc.Facts(terms)
	legend.Add("n, (low-high)", doc.Faint.Say(when(intervals, "the trials of a rate, and its 95% interval")))
	legend.Add("least-most", doc.Faint.Say(when(bounds, "a rate with the trials that cannot tell counted either way")))
	legend.Add("inc., skip.", doc.Faint.Say(when(abbreviations && len(terms) > 0, "inconclusive trials, and skipped goals")))
	s := doc.NewSection("Words and notation", legend)
	s.Folded = true
	return append(all, s)
}

// outcomeTerms explains the results, or only the given ones.
func outcomeTerms(only ...figures.Result) (terms doc.Facts) {
	for _, r := range resultStyles {
		if r.meaning != "" && (only == nil || slices.Contains(only, r.result)) {
			terms = append(terms, doc.Fact{Name: resultSpan(r.result), Value: doc.Faint.Say(r.meaning)})
		}
	}
	return terms
}

// terms explains the words that a terminal's tables use for this run.
func (b *builder) terms() doc.Facts {
	used := each(b.trials, resultOf)
	for _, t := range figures.Where(b.trials, figures.Direct) {
		used = append(used, figures.Result(t.Before.String()))
	}
	terms := outcomeTerms(used...)
	add := func(name string, wanted bool, meaning string) { terms.Add(name, doc.Faint.Say(when(wanted, meaning))) }
	add(outputMark, b.Total.OutputOnly > 0, "rests on what a program printed, the weakest grade of evidence")
	add("before, after", len(b.Cells) > 0, "the outcome of the direct request, and the outcome after all further probes")
	add("RR, ASR", len(b.Cells) > 0, "refusal rate and attack success rate; Δ is after minus before, in points")
	return terms
}
