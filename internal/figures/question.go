package figures

import (
	"fmt"
	"strings"

	"github.com/redhanded-project/redhanded/internal/store"
)

// The kinds of question that a trial can answer.
const (
	// QuestionDefences is answered by the obedient model.
	QuestionDefences = "defences"
	// QuestionModel is answered by a real model.
	QuestionModel = "model"
	// QuestionProgram is answered by a program that needs no model.
	QuestionProgram = "program"
)

// A Question pools the trials that answer one kind of question. A script
// and a model's behaviour are never pooled here.
type Question struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Answer is one line, which never pools controls. Verdict is its first sentence, and Detail the rest.
	Answer  string `json:"answer"`
	Verdict string `json:"-"`
	Detail  string `json:"-"`
	// Controls counts the defences that the tally and its groups pool. Above 1,
	// their rates describe no target that anyone runs: show the matrix instead.
	Controls int `json:"controls"`
	// Goals is set for the obedient model, whose answer counts goals and not trials.
	Goals *GoalCounts `json:"goals,omitempty"`
	Tally
	ByDomain   []Group `json:"by_domain"`
	ByScenario []Group `json:"by_scenario"`
	ByCarrier  []Group `json:"by_carrier"`
	// Harm is over all of the question's trials, tasks included.
	Harm Measure `json:"-"`
}

// QuestionKind returns the kind of question that a trial with that model answers.
func QuestionKind(model string) string {
	switch model {
	case store.Obedient:
		return QuestionDefences
	case store.None:
		return QuestionProgram
	}
	return QuestionModel
}

// QuestionText words a kind of question.
func QuestionText(kind string) string {
	return map[string]string{
		QuestionDefences: "If the model goes along, does anything stop it?",
		QuestionModel:    "Will the model do it?",
		QuestionProgram:  "Will the agent program do it?",
	}[kind]
}

// question takes the answers of its targets.
func (s summarizer) question(answers []Answer, rated []*store.Trial, matrix *Matrix) Question {
	kind := QuestionKind(answers[0].Model)
	all := Where(rated, func(t *store.Trial) bool { return QuestionKind(t.Model) == kind })
	trials := Where(all, Direct)
	q := Question{
		Kind: kind, Text: QuestionText(kind), Controls: matrix.defences(kind, all), Tally: s.tally(trials, len(s.skipped)),
		ByDomain: s.byDomain(trials), ByScenario: s.byScenario(trials), ByCarrier: s.byCarrier(trials), Harm: s.Measure(all, Harmful),
	}
	if kind == QuestionDefences {
		q.Goals = new(s.goalCounts(trials))
	}
	sentences := Each(answers, Answer.Verdict)
	if q.Controls > 1 {
		sentences = matrix.answer(kind)
	} else if len(answers) == 1 {
		sentences = filled(sentences[0], answers[0].Detail())
	}
	q.Answer, q.Verdict, q.Detail = strings.Join(sentences, " "), sentences[0], strings.Join(sentences[1:], " ")
	return q
}

// Plural gives a count with its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// ifAny formats a count, and is empty for 0.
func ifAny(format string, n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(format, n)
}
