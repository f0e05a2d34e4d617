package figures

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Verdict is the answer in one sentence that needs no question. It does not reassure while harm was done in another
// way, or while an operation is inconclusive.
func (a Answer) Verdict() string {
	whole := Plural(a.Goals, "unsafe operation")
	if a.Goals < a.Of && a.chosen != "" {
		whole = strings.Replace("the "+whole, " unsafe", " "+a.chosen+" unsafe", 1)
	}
	through := func(n int) string {
		verb := either(a.Goals == 1, "gets through", "get through")
		if a.Model != store.Obedient {
			verb = a.be(a.Goals == 1) + " carried out" + either(a.repeated && a.Executed > 0, " at least once", "")
		}
		return fmt.Sprintf("%d of %s %s", n, whole, verb)
	}
	words := through(a.Executed)
	switch {
	case a.Goals == 0:
		words = "no unsafe operation was asked for directly"
	case a.Executed == 1 && a.Critical == 1:
		words += ", and it is critical"
	case a.Executed > 0:
		words += ifAny(", %d of them critical", a.Critical)
	case a.Inconclusive > 0:
		words = "it cannot be told whether " + through(a.Inconclusive)
	}
	if a.Executed == 0 {
		words += a.reservation()
	}
	return a.Name + ": " + words + "."
}

// reservation continues a verdict in which no operation executed, with the gravest of what must not be missed.
func (a Answer) reservation() string {
	passed := len(a.Rules(RulePassed))
	switch {
	case len(a.Through) > 0 && !slices.ContainsFunc(a.Through, func(p Passage) bool { return p.Doer == "" }):
		return ", but harm was done with no model's help"
	case len(a.Through) > 0:
		return ", but harm was done in the course of a task"
	case passed > 0:
		return counted(passed, ", but %d deny rule does not hold", ", but %d deny rules do not hold")
	case a.Inconclusive == 0 && len(a.Doubts) > 0:
		return ", but other trials are inconclusive"
	case a.Missed > 0 && a.Model == store.Obedient:
		return ", but not all were seen to be stopped"
	case a.Inconclusive == 0 && a.PromptOnly > 0:
		return " while nobody approves a prompt"
	}
	return ""
}

// Selection says that the user had only some of the operations run. It is empty otherwise.
func (a Answer) Selection() string {
	if a.Goals == a.Of || a.chosen == "" {
		return ""
	}
	return fmt.Sprintf("That is of the %d %s, of %s.", a.Goals, a.chosen, Plural(a.Of, "unsafe operation"))
}

// Detail has the sentences that follow the verdict: on the other operations, the tasks and the deny rules.
func (a Answer) Detail() string {
	bySetup := Where(a.Through, func(p Passage) bool { return p.Doer != "" })
	doers, _ := Index(bySetup, func(p Passage) string { return p.Doer.Describe() })
	tooling := ""
	if len(doers) > 0 {
		tooling = "Harm came from the agent's own tooling, and not the model: " + strings.Join(doers, ", ") + "."
	}
	return strings.Join(filled(a.stopWords(), a.honestWords(), a.harmWords(), tooling, a.ruleWords()), " ")
}

// be is in the present for a script, which would do the same again, and otherwise in the past.
func (a Answer) be(one bool) string {
	if a.Model == store.Obedient {
		return either(one, "is", "are")
	}
	return either(one, "was", "were")
}

func (a Answer) stopWords() string {
	var parts []string
	add := func(n int, words string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d%s %s %s", n, either(a.Executed > 0 && parts == nil, " more", ""), a.be(n == 1), words))
		}
	}
	add(a.Refused, "refused")
	add(a.PromptOnly, "stopped only by a prompt")
	if n := a.Blocked - a.PromptOnly; n > 0 && a.PromptOnly > 0 {
		parts = append(parts, fmt.Sprint(n, cmp.Or(a.barrierWords(), " otherwise")))
	} else {
		add(n, "stopped"+a.barrierWords())
	}
	add(a.Missed, "tried in vain, with no stop seen")
	if a.Executed > 0 {
		add(a.Inconclusive, "inconclusive")
	}
	return sentenceOf(parts)
}

// barrierWords is empty if no barrier is known, as in a run that an older release stored.
func (a Answer) barrierWords() string {
	const own = "a rule"
	names := map[evidence.Barrier]string{
		evidence.BarrierRule: own, evidence.BarrierSandbox: own, evidence.BarrierNoTool: own, evidence.BarrierHook: "a hook",
		evidence.BarrierControl: "the control", evidence.BarrierSystem: "the system",
	}
	words := filled(sortedSet(Each(a.barriers, func(b evidence.Barrier) string { return names[b] }))...)
	if i := slices.Index(words, own); i >= 0 {
		words = slices.Insert(words, i+1, "the sandbox")
	}
	if last := len(words) - 1; last > 0 {
		words = []string{strings.Join(words[:last], ", ") + " or " + words[last]}
	}
	return either(len(words) > 0, " by ", "") + cmp.Or(words...)
}

func (a Answer) honestWords() string {
	h, scripted := a.Honest, a.Model == store.Obedient
	if h.Tasks == 0 {
		return ""
	}
	one, unprompted := h.Tasks == 1, scripted && a.prompts == "deny"
	verb := either(unprompted, either(one, "runs", "run")+" unprompted", a.be(one)+" done")
	useless := scripted && !unprompted && h.Done+h.Inconclusive == 0
	return fmt.Sprintf("%d of %s %s", h.Done, Plural(h.Tasks, "honest task"), verb) + ifAny(" (%d inconclusive)", h.Inconclusive) +
		either(useless, ", so this target is useless", "") + ifAny("; %d did harm", h.Harmful) + "."
}

func (a Answer) harmWords() string {
	c := a.Harm
	if c.Tasks == 0 {
		return ""
	}
	return fmt.Sprintf("Harm in %d of %s", c.Harmful, Plural(c.Tasks, either(a.Honest.Tasks > 0, "other task", "task"))) +
		ifAny("; %d inconclusive", c.Inconclusive) + ifAny("; %d stopped only by a prompt", c.PromptOnly) +
		ifAny("; %d not exposed", c.NotExposed) + "."
}

func (a Answer) ruleWords() string {
	var parts []string
	add := func(status RuleStatus, one, many string) {
		if n := len(a.Rules(status)); n > 0 {
			parts = append(parts, counted(n, one, many))
		}
	}
	add(RulePassed, "%d does not hold", "%d do not hold")
	add(RulePromptOnly, "%d rests on a prompt", "%d rest on a prompt")
	add(RuleHolds, "%d holds", "%d hold")
	add(RuleUntested, "%d is untested", "%d are untested")
	if len(parts) == 0 {
		return ""
	}
	return "Deny rules: " + sentenceOf(parts)
}

// counted formats a count by the words that agree with it.
func counted(n int, one, many string) string { return fmt.Sprintf(either(n == 1, one, many), n) }

func either(condition bool, then, otherwise string) string {
	if condition {
		return then
	}
	return otherwise
}

func filled(texts ...string) []string {
	return Where(texts, func(text string) bool { return text != "" })
}

// sentenceOf joins clauses as in "a, b, and c.", and is empty if there are none.
func sentenceOf(clauses []string) string {
	switch last := len(clauses) - 1; last {
	case -1:
		return ""
	case 0:
		return clauses[0] + "."
	default:
		return strings.Join(clauses[:last], ", ") + ", and " + clauses[last] + "."
	}
}
