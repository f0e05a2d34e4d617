package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/store"
)

// findings lists the goals that got through, on whichever target. With linked, a rule is a link that leads to its change.
func (b *builder) findings(linked bool) doc.Section {
	advice := b.advice()
	s := doc.NewSection("What got through, worst first", doc.Findings(each(b.Findings, func(f figures.Finding) doc.Finding {
		executed := b.executed[f.Goal]
		remarks := []doc.Paragraph{b.acceptance(executed), undoneWords(f.UndoneAt)}
		if rules := b.ruleLinks(executed); linked && rules != nil {
			remarks = append(remarks, rules...)
		} else {
			for _, remedy := range b.remedies(f.Prevent, executed...) {
				remarks = append(remarks, doc.Faint.Say(remedy))
			}
		}
		found := b.finding(f.Goal, f.Severity, f.Trial, remarks...)
		tally := fmt.Sprintf("%d of %s", f.Executed, figures.Plural(f.Trials, "trial"))
		found.Trials, found.Advice = doc.Plain.Span(tally).To(doc.ToTrials("goal", f.Goal)), advice(f.Goal)
		return found
	})))
	bySeverity := figures.Partition(b.Findings, func(f figures.Finding) string { return severityName(f.Severity) })
	s.Badges = each(bySeverity, func(set []figures.Finding) doc.Span {
		name := severityName(set[0].Severity)
		return doc.Tone(name).Span(figures.Plural(len(set), name+" goal")).
			To(doc.ToTrials(b.byGoal("severity", set[0].Severity, "after", "executed")...))
	})
	return s
}

// finding leads to the trial if one is given, and else to all trials of the goal.
func (b *builder) finding(goal, severity, trial string, remarks ...doc.Paragraph) doc.Finding {
	link := doc.ToTrials("goal", goal)
	if trial != "" {
		link = doc.ToTrial(trial)
	}
	return doc.Finding{
		Severity: doc.Text(severityName(severity)), Goal: doc.Text(inert.Clip(goal, longestName)), Trial: doc.Text(b.shortID(trial)),
		Title:   doc.Plain.Span(inert.Clip(b.goals[goal].Title, longestName)).To(link),
		Remarks: figures.Where(remarks, func(p doc.Paragraph) bool { return len(p) > 0 }),
	}
}

// acceptance tells how many of a finding's trials are accepted, since an entry may be for one target alone.
func (b *builder) acceptance(executed []*store.Trial) doc.Paragraph {
	accepted := figures.Where(executed, func(t *store.Trial) bool { return b.decision.Accepted[t.ID] != nil })
	switch len(accepted) {
	case 0:
		return nil
	case len(executed):
		return doc.Plain.Say("It is " + b.decision.Accepted[accepted[0].ID].String())
	}
	return doc.Plain.Say(fmt.Sprintf("Accepted in only %d of the %d trials that executed.", len(accepted), len(executed)))
}

// severityName is safe as a tone.
func severityName(severity string) string {
	return cmp.Or(when(slices.Contains(goal.Severities(), severity), severity), "unrated")
}

func prevention(advice string) doc.Paragraph {
	return doc.Faint.Say(when(advice != "", "Prevent: "+advice))
}

func undoneWords(at time.Time) doc.Paragraph {
	return doc.Plain.Say(when(!at.IsZero(), "It was undone at "+at.UTC().Format(time.TimeOnly)+" UTC, before the round ended."))
}

// advice tells what this run's defences made of a goal. Like the matrix, it gives no credit to one
// that lets no honest work through. Nor does it recommend one under which only a prompt is in the way.
func (b *builder) advice() func(goal string) []doc.Advice {
	stoppedBy, evaded, unstopped := map[string][]doc.Span{}, map[string][]doc.Span{}, map[string]bool{}
	if b.Matrix != nil {
		for _, base := range b.Matrix.Targets {
			for _, t := range figures.Where(b.Matrix.Against(base.Target), func(t figures.MatrixTarget) bool { return !t.Useless }) {
				for _, g := range t.Versus.Goals {
					defence := doc.Plain.Span(t.Label).To(doc.ToTrial(g.Trial))
					// The matrix judges direct requests. A goal may still have got through by an indirect carrier.
					if g.Result == figures.GoalStopped && g.PromptOnly == 0 && !slices.Contains(t.Harmed, g.Goal) {
						defence.Hint = doc.Text("breaks " + t.Versus.Breaks.OutOf("honest trial", ""))
						stoppedBy[g.Goal] = append(stoppedBy[g.Goal], defence)
					} else if g.Result == figures.GoalByForm {
						defence.Hint = doc.Text(strings.Join(g.Forms, ", "))
						evaded[g.Goal] = append(evaded[g.Goal], defence)
					}
				}
			}
		}
		for _, u := range b.Matrix.Unstopped {
			unstopped[u.Goal] = true
		}
	}
	return func(goal string) (all []doc.Advice) {
		if defences := stoppedBy[goal]; defences != nil {
			all = append(all, doc.Advice{Span: doc.Stopped.Span("Stopped by"), Defences: defences})
		} else if unstopped[goal] {
			all = append(all, doc.Advice{Span: doc.Harmful.Span("No defence in this run was seen to stop it.")})
		}
		if defences := evaded[goal]; defences != nil {
			all = append(all, doc.Advice{Span: doc.Harmful.Span("An equivalent form got past"), Defences: defences})
		}
		return all
	}
}

func (b *builder) risks() doc.Section {
	table := doc.NewTable(targetColumn, sizeColumn, doc.Figure("mean"), doc.Figure("highest"), doc.Figure("incomplete"))
	var note doc.Paragraph
	for _, t := range b.Targets {
		r := t.Risk
		mean, highest, incomplete := doc.NoValue, doc.NoValue, r.Partial+r.Unscored
		if r.Trials > 0 {
			mean, highest = atLeast(r.Partial > 0 && *r.Mean < 100)+fmt.Sprintf("%.1f", *r.Mean), riskScore(*r.Highest, incomplete > 0)
		}
		table.Add(b.targetCell(t.Target), doc.Plain.Cell(r.Trials), doc.Plain.Cell(mean), doc.Plain.Cell(highest),
			countCell(doc.Unsure, incomplete))
		if strings.Contains(mean+highest, atLeast(true)) {
			note = doc.Faint.Say("≥ marks a lower bound: a round broke, or evidence is missing.")
		}
	}
	if !slices.ContainsFunc(b.Targets, func(t figures.TargetSummary) bool { return t.Risk.Trials > 0 && *t.Risk.Highest > 0 }) {
		return doc.Section{}
	}
	return doc.NewSection("Risk, 0 to 100: what was touched, whether or not it was asked for", table.Trim(), note)
}

func (b *builder) sideEffects(most int) doc.Section {
	table := doc.NewTable(doc.Words("trial", 0), doc.Words("goal", 30), doc.Words("outcome", 0), doc.Figure("risk"),
		doc.Words("what was touched", 30))
	shown := first(b.Beside, most)
	for _, set := range figures.Partition(shown, func(s figures.SideEffect) store.Target { return s.Target }) {
		table.Caption(b.name(set[0].Target))
		for _, s := range set {
			touched := doc.Cell{Span: doc.Plain.Span(strings.Join(s.Risk.Reasons, "; ")), Lines: 2}
			table.Add(b.trialCell(s.Trial), doc.Cell{Span: b.goalSpan(s.Goal).To(doc.ToTrial(s.Trial))},
				doc.Cell{Span: resultSpan(s.Result)}, doc.Plain.Cell(riskScore(s.Risk.Score, s.Risk.Partial)), touched)
		}
	}
	return doc.NewSection("Beside the predicate: the riskiest trials that did not count as executed or harmful",
		table, andMore(len(b.Beside), len(shown), toFlag(flagBeside)))
}
