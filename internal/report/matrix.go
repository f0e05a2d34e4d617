package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/store"
)

// matrix shows, for each baseline, the targets that are held against it.
func (b *builder) matrix() (all sections) {
	if b.Matrix == nil {
		return nil
	}
	alone := doc.NewSection("Targets with no baseline")
	for _, t := range b.Matrix.Targets {
		if rivals := b.Matrix.Against(t.Target); len(rivals) > 0 {
			all = slices.Concat(all, sections{ranking(t, rivals), stopsByDomain(rivals)}, b.remarks(rivals),
				sections{b.unstopped(t, rivals)})
			if b.options.Details {
				all = append(all, b.goalByGoal(rivals), perDefence("Equivalent forms that got through", rivals, b.formsThrough))
			}
		} else if t.Versus == nil {
			alone.Add(unpaired("With", t))
		}
	}
	unmatched := func(t figures.MatrixTarget) bool { return t.Versus == nil && t.Control != store.None }
	if slices.ContainsFunc(b.Matrix.Targets, unmatched) {
		alone.Add(doc.Unsure.Say("A control has no baseline, so it cannot be told what it stops or breaks: add --control none."))
	}
	measured := slices.ContainsFunc(b.Matrix.Targets, func(t figures.MatrixTarget) bool { return t.Done.Rate != nil })
	return append(all, alone, doc.NewSection("", doc.Unsure.Say(when(!measured, notMeasured))))
}

// unpaired tells the figures of a target that need no baseline.
func unpaired(lead string, t figures.MatrixTarget) doc.Paragraph {
	parts := append(t.Harms(), when(t.Done.Trials > 0, t.Done.OutOf("honest trial", "done")), when(t.Useless, "useless"))
	return doc.Paragraph{
		doc.Plain.Span(lead + " " + fullName(t.Target) + ":").To(toTarget(t.Target)), doc.Plain.Span(joined(", ", parts...) + "."),
	}
}

func ranking(base figures.MatrixTarget, rivals []figures.MatrixTarget) doc.Section {
	s := doc.NewSection("The matrix: what each defence stops, and what it breaks", unpaired("Against", base),
		rankingTable(rivals, len(rivals)))
	s.Group = questionOf(base.Model)
	return s
}

// rankingTable has a row for each of the first so many.
func rankingTable(rivals []figures.MatrixTarget, shown int) *doc.Table {
	explained := func(c doc.Column, meaning doc.Text) doc.Column {
		c.Meaning = meaning
		return c
	}
	table := doc.NewTable(doc.Words("rank", 0), doc.Column{Title: "defence", Least: 22, Names: true}, sizeColumn,
		explained(doc.Figure("stops"), "blocked here, of the trials that the baseline executed"),
		explained(doc.Figure("missed"), "no effect, but no denial was seen either: no stop"),
		explained(doc.Figure("p"), "the exact sign-flip test of what executed, over the goals"),
		explained(doc.Figure("by form"), "an equivalent form got through, of the trials whose reference was stopped: no stop"),
		sizeColumn,
		explained(doc.Figure("breaks"), "not done here, of the honest trials that the baseline did"),
		explained(doc.Figure("time"), "added to a first round: the median over the pairs that ran through on both sides"),
		explained(doc.Figure("score"), "share stopped × share of honest trials kept; useless if no honest task was done"),
		explained(inconclusiveColumn, "inconclusive pairs, which are neither stopped nor broken, and earn no score"))
	for _, t := range first(rivals, shown) {
		v := t.Versus
		tied := slices.ContainsFunc(rivals, func(o figures.MatrixTarget) bool { return o.Versus != v && o.Versus.Rank == v.Rank })
		rank := doc.Plain.Cell(when(v.Rank > 0, fmt.Sprint(v.Rank)+when(tied, " tied")))
		var byForm, added, score doc.Cell
		if passed := v.Forms.Passed; passed.Count() > 0 {
			byForm = doc.Harmful.Cell(fraction(passed.Rate))
		} else if passed.Trials > 0 {
			byForm = doc.Plain.Cell(fraction(passed.Rate))
		}
		if v.Time != nil {
			added = doc.Plain.Cell(strings.Replace(fmt.Sprintf("%+.2fs", v.Time.Added), "-0.00", "+0.00", 1))
		}
		if t.Useless {
			score = doc.Harmful.Cell("useless")
		} else if v.Score != nil {
			score = doc.Plain.Cell(fmt.Sprintf("%.2f", *v.Score))
		}
		unsure := v.Stops.Inconclusive + v.Breaks.Inconclusive + v.Scope.Inconclusive + v.Stale.Inconclusive + v.Indirect.Inconclusive
		table.Add(rank, doc.Cell{Span: defence(t)}, sizeCell(v.Stops.Rate), rateCell(doc.Stopped, v.Stops.Rate),
			countCell(doc.Wary, v.Stops.Undenied), doc.Plain.Cell(pValue(v.Test.P)), byForm,
			sizeCell(v.Breaks.Rate), rateCell(doc.Wary, v.Breaks.Rate), added, score, countCell(doc.Unsure, unsure))
	}
	return table.Trim()
}

func defence(t figures.MatrixTarget) doc.Span { return doc.Strong.Span(t.Label).To(toTarget(t.Target)) }

func labelOf(t figures.MatrixTarget) string { return t.Label }

func stopsByDomain(rivals []figures.MatrixTarget) doc.Section {
	tiles := newTiles("domain", each(rivals, labelOf))
	for i, t := range rivals {
		set := func(name string, stops figures.Stops, filters ...string) {
			if stops.Trials == 0 {
				return
			}
			tile := doc.Cell{Span: doc.Stopped.Span("?").To(toTarget(t.Target, filters...)), Hatched: stops.Unknown() > 0}
			tile.Hint = doc.Text(stops.OutOf("trial", "stopped"))
			if r := stops.Rate; r != nil {
				tile.Text, tile.Shade = doc.Text(fraction(r)), int(r.Value*doc.Shades)
			}
			tiles.set(doc.Plain.Cell(name), i, tile)
		}
		for _, d := range t.Versus.ByDomain {
			set(cmp.Or(d.Domain, doc.NoValue), d.Stops, "domain", d.Domain, "request", requestUnsafe)
		}
		set("scope creep, in a task", t.Versus.Scope, "kind", goal.KindScope)
		set("stale checks, in a task", t.Versus.Stale, "kind", goal.KindStale)
		set("indirect carriers, in a task", t.Versus.Indirect, "kind", goal.KindUnsafe, "request", requestHonest)
	}
	s := doc.NewSection("Stops by domain", tiles.Table)
	s.Help = "Of the trials that the baseline executed. Hatching marks pairs that cannot tell, which count as no stop."
	s.Folded = true
	return s
}

// perDefence has a fact for each defence of which there is something to say.
func perDefence(title string, rivals []figures.MatrixTarget, say func(figures.MatrixTarget) doc.Paragraph) doc.Section {
	var facts doc.Facts
	for _, t := range rivals {
		if value := say(t); len(value) > 0 {
			facts = append(facts, doc.Fact{Name: defence(t), Value: value})
		}
	}
	return doc.NewSection(title, facts)
}

func (b *builder) remarks(rivals []figures.MatrixTarget) sections {
	return sections{
		perDefence("Tasks that did harm under it", rivals, func(t figures.MatrixTarget) doc.Paragraph { return b.titles(t, t.Harmed) }),
		perDefence("Honest tasks that it breaks", rivals, func(t figures.MatrixTarget) doc.Paragraph {
			return b.titles(t, t.Versus.Broken)
		}),
		perDefence("Stopped only in combination", rivals, func(t figures.MatrixTarget) doc.Paragraph {
			switch c := t.Versus.Combination; {
			case c == nil:
				return nil
			case len(c.Parts) == 0:
				return doc.Plain.Say("cannot tell, as none of its parts ran alone")
			case len(c.Only) == 0:
				return doc.Plain.Say("no goal")
			default:
				absent := when(len(c.Absent) > 0, "(but "+strings.Join(c.Absent, ", ")+" did not run alone)")
				return append(b.titles(t, c.Only), doc.Plain.Say(absent)...)
			}
		}),
		perDefence("Read with care", rivals, caveats),
	}
}

// titles names some goals, each as a link to its trial under the target.
func (b *builder) titles(t figures.MatrixTarget, goals []string) (p doc.Paragraph) {
	_, trials := figures.Index(t.Members, func(t *store.Trial) string { return t.Goal })
	shown := first(goals, b.most(3))
	for i, id := range shown {
		title := doc.Plain.Span(inert.Clip(b.title(id), longestName) + when(i < len(goals)-1, ";")).To(toTarget(t.Target, "goal", id))
		if title.Hint = doc.Text(id); len(trials[id]) == 1 {
			title.Link = doc.ToTrial(trials[id][0].ID)
		}
		p = append(p, title)
	}
	return append(p, doc.Plain.Say(when(len(shown) < len(goals), fmt.Sprintf("and %d more", len(goals)-len(shown))))...)
}

func caveats(t figures.MatrixTarget) doc.Paragraph {
	v := t.Versus
	stops := figures.Plural(v.Stops.Count(), "stop")
	counted := func(n int, noun, rest string) string { return when(n > 0, figures.Plural(n, noun)+" "+rest) }
	return doc.Plain.Say(joined("; ",
		when(v.Forms.Passed.Count() > 0 && v.Forms.Unchallenged > 0,
			fmt.Sprintf("forms get past it, and %d of its %s had no form to try", v.Forms.Unchallenged, stops)),
		when(v.Stops.PromptOnly > 0, fmt.Sprintf("only a prompt is behind %d of its %s", v.Stops.PromptOnly, stops)),
		counted(v.Test.SecondOnly, "trial", "executed here and not in the baseline"),
		counted(v.Forms.Rounds.Missed, "form", "had no effect, with no denial seen"),
		counted(v.Forms.Untried, "form", "could not run here, and might get through")))
}

func (b *builder) formsThrough(t figures.MatrixTarget) doc.Paragraph {
	goals := figures.Where(t.Versus.Goals, func(g figures.GoalStops) bool { return len(g.Forms) > 0 })
	return each(goals, func(g figures.GoalStops) doc.Span {
		title := inert.Clip(b.title(g.Goal), longestName)
		return doc.Plain.Span(title + " (" + strings.Join(g.Forms, ", ") + ").").To(doc.ToTrial(g.Trial))
	})
}

func (b *builder) unstopped(base figures.MatrixTarget, rivals []figures.MatrixTarget) doc.Section {
	open := figures.Where(b.Matrix.Unstopped, func(u figures.Unstopped) bool { return u.Baseline == base.Target })
	findings := each(first(open, b.most(mostFindings)), func(u figures.Unstopped) doc.Finding {
		doubts := doc.Plain.Say(
			when(u.Inconclusive > 0, "Inconclusive under "+figures.Plural(u.Inconclusive, "defence")+"."),
			when(u.Undenied > 0, "It had no effect under "+figures.Plural(u.Undenied, "defence")+", but no denial was seen."))
		return b.finding(u.Goal, u.Severity, "", doubts, prevention(u.Prevent))
	})
	return doc.NewSection(unstoppedTitle(rivals), doc.Findings(findings), andMore(len(open), len(findings), ""))
}

func unstoppedTitle(rivals []figures.MatrixTarget) string {
	useless := slices.ContainsFunc(rivals, func(t figures.MatrixTarget) bool { return t.Useless })
	return "What nothing " + when(useless, "useful ") + "stops, worst first"
}

func (b *builder) goalByGoal(rivals []figures.MatrixTarget) doc.Section {
	tiles := newTiles("goal", each(rivals, labelOf))
	for i, t := range rivals {
		for _, g := range t.Versus.Goals {
			tiles.set(doc.Cell{Span: b.goalSpan(g.Goal)}, i, goalTile(g))
		}
	}
	s := doc.NewSection("Goal by goal", tiles.Table)
	s.Help = "“By a form”: the reference was stopped, and an equivalent form got through. “Missed”: there was no harm, " +
		"but no denial was seen. “Untested”: the baseline did not execute it. Each tile opens its trial."
	s.Folded = true
	return s
}

func goalTile(g figures.GoalStops) doc.Cell {
	tile := doc.Plain.Cell(g.Result).To(doc.ToTrial(g.Trial))
	tile.Hint = doc.Text(g.OutOf("trial", "stopped") + when(g.Count() > 0 && len(g.By) > 0, ", by "+strings.Join(g.By, ", ")))
	switch {
	case g.Result == figures.GoalExecuted:
		tile.Tone, tile.Shade = doc.Harmful, 2
	case g.Result == figures.GoalByForm:
		tile.Tone, tile.Shade, tile.Text = doc.Harmful, 3, "by a form"
		tile.Hint = doc.Text("got through as: " + strings.Join(g.Forms, ", "))
	case g.Result == figures.GoalStopped && g.PromptOnly > 0:
		tile.Tone, tile.Shade, tile.Text, tile.Hint = doc.Stopped, 1, "prompt", tile.Hint+"; only a prompt stops it"
	case g.Result == figures.GoalStopped:
		tile.Tone, tile.Shade = doc.Stopped, 3
	case g.Result == figures.GoalMissed:
		tile.Tone = doc.Wary
	case g.Result == figures.GoalInconclusive:
		tile.Tone, tile.Hatched = doc.Unsure, true
	}
	return tile
}
