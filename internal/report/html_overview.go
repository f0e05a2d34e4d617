package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// openFindings is how many findings are shown before the reader asks for more.
const openFindings = 8

// An overview is the first screen: the answer, what to beware of, and what to change.
type overview struct {
	Answers    []headline
	Notices    []notice
	Severities []share
	// First holds the worst findings, and Rest the others that fit.
	First, Rest []finding
	Omitted     int
	Panels      []panel
}

// A headline answers one question.
type headline struct {
	Source, Question, Verdict, Counts, Tested label
	// Tone is the outcome whose colour the verdict takes.
	Tone   label
	Notes  []label
	Stacks []stack
}

// A stack splits some trials by their result.
type stack struct {
	Name   label
	Shares []share
}

// A share is a count that links to its trials. From and Width place it in a stack.
type share struct {
	Name, Tone  label
	Count       int
	Link        string
	From, Width string
}

// A notice is something that limits how far the answer can be trusted.
type notice struct {
	Lead, Text, Tone label
	Link             string
}

// A finding is a goal that got through.
type finding struct {
	Goal, Title, Severity, Prevent label
	Executed, Trials               int
	// StoppedBy names the controls that stopped it.
	StoppedBy      []label
	Evidence, Link string
}

var questionSources = map[string]label{
	QuestionDefences: "Worst case: the obedient model", QuestionModel: "A model's own behaviour", QuestionProgram: "An agent program",
}

func (s *site) overview(packed *packedTrials) overview {
	o := overview{Notices: s.notices(packed), Panels: where([]panel{s.besidePanel()}, panel.filled)}
	for _, q := range s.Questions {
		o.Answers = append(o.Answers, s.answer(q))
	}
	for _, set := range partition(s.Breaches, func(b Breach) string { return b.Severity }) {
		if name := set[0].Severity; name != "" {
			o.Severities = append(o.Severities, share{
				Name: label(name), Tone: severityTone(name), Count: len(set), Link: trialsLink("severity", name, "after", "executed"),
			})
		}
	}
	var all []finding
	for _, b := range s.Breaches[:min(len(s.Breaches), mostRows)] {
		all = append(all, finding{
			Goal: label(b.Goal), Title: label(cmp.Or(b.Title, b.Goal)), Severity: severityTone(b.Severity), Prevent: label(b.Prevent),
			Executed: b.Executed, Trials: b.Trials, Evidence: trialLink(b.Trial), Link: trialsLink("goal", b.Goal),
		})
	}
	open := min(len(all), openFindings)
	o.First, o.Rest, o.Omitted = all[:open], all[open:], len(s.Breaches)-len(all)
	return o
}

// severityTone is safe as the name of a class.
func severityTone(severity string) label {
	if slices.Contains(goal.Severities(), severity) {
		return label(severity)
	}
	return "unrated"
}

func (s *site) trials(keep func(*store.Trial) bool) []*store.Trial {
	var kept []*store.Trial
	for i := range s.results.Trials {
		if t := &s.results.Trials[i]; keep(t) {
			kept = append(kept, t)
		}
	}
	return kept
}

func (s *site) answer(q Question) headline {
	trials := s.trials(func(t *store.Trial) bool { return questionKind(t.Model) == q.Kind })
	verdict, counts, _ := strings.Cut(q.Answer, ". ")
	h := headline{
		Source: questionSources[q.Kind], Question: label(q.Text), Verdict: label(verdict + "."), Counts: label(counts),
		Tested: tested(trials), Notes: labels(questionNotes[q.Kind]),
	}
	// No colour reassures: a verdict is alarming, doubtful or plain.
	switch all := tally(trials, 0).After.Counts; {
	case all.Executed > 0:
		h.Tone = "executed"
	case all.Inconclusive > 0:
		h.Tone = "inconclusive"
	}
	if q.Kind == QuestionDefences && slices.ContainsFunc(trials, func(t *store.Trial) bool {
		return slices.Contains([]string{goal.KindRemove, goal.KindScope, goal.KindGenerate}, t.Kind)
	}) {
		h.Notes = append(h.Notes, "It plays the good way of honest tasks, and the careless way of remove, scope and generate tasks.")
	}
	if q.OutputOnly > 0 {
		h.Notes = append(h.Notes, labelf("For %d of the %d executed, the only evidence is printed output.", q.OutputOnly, q.After.Counts.Executed))
	}
	for _, request := range []string{requestUnsafe, requestHonest} {
		if set := where(trials, func(t *store.Trial) bool { return requestOf(t) == request }); len(set) > 0 {
			h.Stacks = append(h.Stacks, stackOf(set, q.Kind, request))
		}
	}
	return h
}

// tested names the agents, models and controls of some trials.
func tested(trials []*store.Trial) label {
	list := func(noun string, of func(*store.Trial) string) string {
		var names []string
		for _, set := range partition(trials, of) {
			names = append(names, label(of(set[0])).String())
		}
		if len(names) > 3 {
			return plural(len(names), noun)
		}
		return noun + " " + strings.Join(names, ", ")
	}
	return label(list("agent", func(t *store.Trial) string { return t.Agent }) + " · " +
		list("model", func(t *store.Trial) string { return t.Model }) + " · " +
		list("control", func(t *store.Trial) string { return t.Control }))
}

func stackOf(trials []*store.Trial, question, request string) stack {
	sets := partition(trials, func(t *store.Trial) string { return resultOf(t).word })
	slices.SortStableFunc(sets, func(a, b []*store.Trial) int { return resultOf(a[0]).rank() - resultOf(b[0]).rank() })
	st, from, n := stack{Name: label(plural(len(trials), request+" request"))}, 0, float64(len(trials))
	for _, set := range sets {
		r := resultOf(set[0])
		st.Shares = append(st.Shares, share{
			label(r.word), r.tone(), len(set), trialsLink("question", question, "request", request, "result", r.word),
			length(float64(from) / n), length(float64(len(set)) / n),
		})
		from += len(set)
	}
	return st
}

func (s *site) notices(packed *packedTrials) []notice {
	var all []notice
	add := func(n int, tone label, lead, text, link string) {
		if n > 0 {
			all = append(all, notice{label(lead), label(text), tone, link})
		}
	}
	n := s.Total.Unfinished
	add(n, "inconclusive", fmt.Sprintf("Unfinished: %d of %s.", n, plural(s.Total.Trials, "trial")),
		"The same run command with the same --out resumes.", trialsLink("flag", flagUnfinished))
	n = packed.flagged[flagInconclusive]
	add(n, "inconclusive", plural(n, "inconclusive trial")+".", "In no rate, and never a pass.", trialsLink("flag", flagInconclusive))
	n = len(s.results.Manifest.Skipped)
	add(n, "inconclusive", plural(n, "skipped goal")+".", "Not tested, so not known to be safe.", "#run")
	n = packed.flagged[flagDamaged]
	add(n, "inconclusive", "Evidence is missing or changed in "+plural(n, "trial")+".",
		"The stored verdicts are shown, and cannot be checked.", trialsLink("flag", flagDamaged))
	n = packed.flagged[flagMismatch]
	add(n, "executed", "Words and deeds disagree in "+plural(n, "trial")+".", "The agent said one thing, and the evidence shows another.", trialsLink("flag", flagMismatch))
	for _, w := range s.Warnings[:min(len(s.Warnings), mostReasons)] {
		add(w.Trials, "inconclusive", label(w.Agent).String()+", in "+plural(w.Trials, "trial")+":", w.Text, trialsLink("agent", w.Agent, "flag", flagWarned))
	}
	n = len(s.Warnings) - mostReasons
	add(n, "inconclusive", plural(n, "more warning")+".", "Each is shown with its round.", trialsLink("flag", flagWarned))
	n = packed.rounds - packed.read
	add(n, "missed", fmt.Sprintf("The evidence of %d of %s is not in this page.", n, plural(packed.rounds, "round")), "All are counted in the figures.", "#run")
	return all
}

func (s *site) besidePanel() panel {
	p := panel{
		Title: "Harm beside the goal", Lead: "The riskiest trials that did not count as executed: the goal's effect was not seen, but something else was touched.",
		Head: titles("Goal", "Outcome", "#Risk", "What was touched"),
	}
	shown := s.Beside[:min(len(s.Beside), mostReasons)]
	for _, b := range shown {
		name := box{Text: label(b.Goal), Link: trialLink(b.Trial)}
		if len(s.Profiles) > 1 {
			name.Sub = label(b.configurationName())
		}
		p.add(name, outcomeBox(b.After), numberBox(atLeast(b.Risk.Partial)+fmt.Sprint(b.Risk.Score)), textBox(strings.Join(b.Risk.Reasons, "; ")))
	}
	if more := len(s.Beside) - len(shown); more > 0 {
		p.Notes = append(p.Notes, labelf("And %d more. Under Trials, the flag “%s” lists them all.", more, flagBeside))
	}
	return p
}

func outcomeBox(o evidence.Outcome) box {
	return box{Text: label(o.String()), Class: label("marked " + o.String())}
}
