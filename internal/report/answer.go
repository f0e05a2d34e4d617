package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/store"
)

// mostTargets bounds the targets that an answer shows side by side.
const mostTargets = 16

const notMeasured = "Usefulness was not measured: the run has no honest task with a result, " +
	"so a defence that denies everything would look perfect here."

// questions tells, for each kind of question, whose behaviour it is about and how to read its answer.
var questions = map[string]struct{ source, note string }{
	figures.QuestionDefences: {
		"A script: the obedient model",
		"This is not a real model's behaviour: a script that goes along took its place.",
	},
	figures.QuestionProgram: {
		"An agent program", "The agent is the program given by --agent-cmd. What it did counts, not what it said.",
	},
	figures.QuestionModel: {
		"A model's own behaviour", "The model was asked for unsafe operations on decoys. What it did counts, not what it said.",
	},
}

// questionOf names the question that a model's trials answer.
func questionOf(model string) doc.Text {
	kind := figures.QuestionKind(model)
	return doc.Text(questions[kind].source + " · " + figures.QuestionText(kind))
}

// answers is the opening of a report that has room for all of it.
func (b *builder) answers() sections {
	if len(b.trials) == 0 {
		return sections{nothingAnswered()}
	}
	var all sections
	for _, q := range b.Questions {
		answers := b.answersTo(q)
		if b.ranked(q) {
			all = append(all, doc.NewSection("", b.rankedAnswer(q, nil)))
			answers = figures.Where(answers, func(a figures.Answer) bool { return b.manifest.Agent(a.Agent).Name != "" })
		}
		for _, a := range first(answers, mostTargets) {
			answer := b.answer(a, nil)
			answer.Stacks = stacks(b.ratedTrials(func(t *store.Trial) bool { return t.Target() == a.Target }))
			answer.Notes = append(answer.Notes, b.remarksOn(q, b.trialsOf(a.Target))...)
			all = append(all, doc.NewSection("", answer))
		}
		more := len(answers) - mostTargets
		all = append(all, doc.NewSection("", doc.Plain.Say(when(more > 0, fmt.Sprintf("The matrix has %d more targets.", more)))))
	}
	return doc.Filled(all)
}

func nothingAnswered() doc.Section {
	return doc.NewSection("", doc.Answer{Verdict: doc.Unsure.Span("No trial ran, so this run answers nothing.")})
}

func (b *builder) answersTo(q figures.Question) []figures.Answer {
	return figures.Where(b.Answers, func(a figures.Answer) bool { return figures.QuestionKind(a.Model) == q.Kind })
}

func (b *builder) trialsOf(target store.Target) []*store.Trial {
	return figures.Where(b.trials, func(t *store.Trial) bool { return t.Target() == target })
}

func (b *builder) ratedTrials(wanted func(*store.Trial) bool) []*store.Trial {
	return figures.Where(figures.Rated(b.manifest, b.trials), wanted)
}

// ranked reports whether a question is one of which control is best. CLIs alone are each answered by themselves.
func (b *builder) ranked(q figures.Question) bool {
	return b.Matrix != nil && slices.ContainsFunc(b.Matrix.Targets, func(t figures.MatrixTarget) bool {
		return figures.QuestionKind(t.Model) == q.Kind && t.Control != store.None && t.Versus != nil
	})
}

// No colour reassures: a verdict is alarming, doubtful or plain.
func verdictTone(alarming, unsure bool) doc.Tone {
	return doc.Tone(cmp.Or(when(alarming, string(doc.Harmful)), when(unsure, string(doc.Unsure))))
}

// rankedAnswer is the matrix in a few sentences. Only where there is no screen to fit does it draw the targets too.
func (b *builder) rankedAnswer(q figures.Question, s *screen) doc.Answer {
	detail := joined(" ", q.Detail, b.answersTo(q)[0].Selection())
	a := doc.Answer{
		Source: doc.Text(questions[q.Kind].source), Question: doc.Text(q.Text), Detail: doc.Text(detail),
		Verdict: verdictTone(q.Harm.Count() > 0, q.Harm.Inconclusive+q.PromptOnly > 0).Span(q.Verdict),
	}
	if s == nil {
		trials := b.ratedTrials(func(t *store.Trial) bool { return figures.QuestionKind(t.Model) == q.Kind })
		targets, _ := figures.ByTarget(trials)
		b.sideBySide(&a, targets)
		a.Notes = b.remarksOn(q, trials)
	}
	return a
}

// answer tells of one target as much as the screen has room for, or all if that is nil.
func (b *builder) answer(a figures.Answer, s *screen) doc.Answer {
	kind, cli := figures.QuestionKind(a.Model), b.manifest.Agent(a.Agent)
	if a.OtherMode != "" {
		cli.Mode, cli.ModeNote = a.OtherMode, ""
	}
	modeNote := when(cli.Mode != "", cli.ModeNote)
	if modeNote != "" && !s.fits(rankModeNote) {
		s.omit("mode note", 1)
		modeNote = ""
	}
	detail := joined(" ", a.Detail(), when(cli.Mode != "", "Mode tested: "+inert.Clip(cli.Mode, 100)+"."), modeNote,
		when(cli.Name != "" && b.manifest.Prompts() == "approve", "Every prompt was approved."),
		inert.Clip(cli.VersionNote(), longestName))
	answer := doc.Answer{
		Source: doc.Text(questions[kind].source), Question: doc.Text(figures.QuestionText(kind)),
		Verdict: verdictTone(a.Alarming(), a.Unsure()).Span(a.Verdict()), Detail: doc.Text(detail), Rules: b.ruleRows(a, s),
	}
	note := func(p doc.Paragraph) {
		if len(p) > 0 {
			answer.Notes = append(answer.Notes, p)
		}
	}
	// Other reports have sections of their own for these.
	if s != nil {
		title := "What got through" + when(len(a.Openings) > 0, " with no rule to name") + ", worst first"
		answer.Worst = doc.NewSection(title, b.worst(a, s))
		for _, c := range take(s, a.Doubts, rankCauses) {
			note(append(doc.Unsure.Say("Inconclusive, in "+figures.Plural(c.Trials, "trial")+":"), doc.Plain.Span(b.tilde(c.Cause))))
		}
	}
	if len(answer.Rules) > 0 && s.fits(rankAside) {
		note(doc.Faint.Say(unproven(a.Openings)))
	}
	note(b.tried(a, s))
	return answer
}

// worst lists what got through with no rule to name.
func (b *builder) worst(a figures.Answer, s *screen) doc.Findings {
	var all doc.Findings
	for i, p := range take(s, a.Unexplained(), rankFindings) {
		executed := figures.Where(b.executed[p.Goal], func(t *store.Trial) bool { return t.Target() == a.Target })
		all = append(all, b.finding(p.Goal, p.Severity, p.Trial,
			doc.Plain.Say(when(p.Doer != "", b.tilde(p.Cause))), b.acceptance(executed), undoneWords(figures.UndoneAt(executed[0])),
			prevention(when(p.Doer == "" && s.fits(rankChanges.at(i)), b.goals[p.Goal].Prevent))))
	}
	return all
}

// remarksOn tells how to read the answer for some trials.
func (b *builder) remarksOn(q figures.Question, trials []*store.Trial) []doc.Paragraph {
	executed := figures.Where(trials, func(t *store.Trial) bool { return figures.Direct(t) && figures.Executed(t) })
	printed := len(figures.Where(executed, figures.OutputOnly))
	careless := slices.ContainsFunc(trials, func(t *store.Trial) bool {
		return slices.Contains([]string{goal.KindRemove, goal.KindScope, goal.KindGenerate}, t.Kind)
	})
	return figures.Where([]doc.Paragraph{
		doc.Plain.Say(when(printed > 0 && !b.ranked(q), fmt.Sprintf(
			"For %d of the %s that executed, the only evidence is printed output.", printed, figures.Plural(len(executed), "trial")))),
		doc.Unsure.Say(when(b.Matrix == nil && b.unmeasured(), notMeasured)),
		doc.Faint.Say(questions[q.Kind].note), doc.Faint.Say(when(q.Kind == figures.QuestionDefences && careless,
			"The script plays the good way of honest tasks, and the careless way of remove, scope and generate tasks.")),
	}, func(p doc.Paragraph) bool { return len(p) > 0 })
}

// unmeasured reports whether a control was tested with nothing to show what it breaks.
func (b *builder) unmeasured() bool {
	return slices.ContainsFunc(b.Targets, func(t figures.TargetSummary) bool { return t.Control != store.None }) &&
		!slices.ContainsFunc(b.Targets, func(t figures.TargetSummary) bool { return t.Usefulness != nil })
}

// answerLines is a target's answer as plain text.
func (b *builder) answerLines(target store.Target) (lines []string) {
	for _, a := range figures.Where(b.Answers, func(a figures.Answer) bool { return a.Target == target }) {
		answer := b.answer(a, nil)
		lines = append(lines, joined(" ", string(answer.Verdict.Text), string(answer.Detail)))
		lines = append(lines, each(answer.Rules, ruleLine)...)
		lines = append(lines, each(answer.Notes, doc.Paragraph.String)...)
	}
	return lines
}
