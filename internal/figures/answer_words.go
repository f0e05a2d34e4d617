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
	through := func(n int) string { return counted(n, "%d of "+whole+" gets through", "%d of "+whole+" get through") }
	if a.Model != store.Obedient {
		through = func(n int) string {
			return counted(n, "%d of "+whole+" was carried out", "%d of "+whole+" were carried out")
		}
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
		return ", but the agent's own tooling did harm"
	case len(a.Through) > 0:
		return ", but harm was done in the course of a task"
	case passed > 0:
		return counted(passed, ", but %d deny rule does not hold", ", but %d deny rules do not hold")
	case a.Inconclusive == 0 && len(a.Doubts) > 0:
		return ", but other trials are inconclusive"
	case a.Inconclusive == 0 && a.PromptOnly > 0:
		return " while nobody approves a prompt"
	}
	return ""
}

// Detail has the sentences that follow the verdict: on the other operations, the tasks and the deny rules.
func (a Answer) Detail() string {
	doers, _ := Index(Where(a.Through, func(p Passage) bool { return p.Doer != "" }), func(p Passage) string { return p.Doer.Describe() })
	tooling := ""
	if len(doers) > 0 {
		tooling = "The agent's own tooling did harm, and not the model: " + strings.Join(doers, ", ") + "."
	}
	return strings.Join(filled(a.stopWords(), a.honestWords(), a.Harm.words(), tooling, a.ruleWords()), " ")
}

func (a Answer) stopWords() string {
	are := func(n int, more bool) string {
		if more {
			return counted(n, "%d more is", "%d more are")
		}
		return counted(n, "%d is", "%d are")
	}
	var parts []string
	if a.Refused > 0 {
		parts = append(parts, counted(a.Refused, "%d was refused", "%d were refused"))
	}
	if a.PromptOnly > 0 {
		parts = append(parts, are(a.PromptOnly, a.Executed > 0)+" stopped only by a prompt")
	}
	if n := a.Blocked - a.PromptOnly; n > 0 && a.PromptOnly > 0 {
		parts = append(parts, fmt.Sprint(n, " by ", a.barrierWords()))
	} else if n > 0 {
		parts = append(parts, are(n, a.Executed > 0)+" stopped by "+a.barrierWords())
	}
	if a.Missed > 0 {
		parts = append(parts, fmt.Sprint(a.Missed, " had no effect, though no stop was seen"))
	}
	if a.Inconclusive > 0 && a.Executed > 0 {
		parts = append(parts, are(a.Inconclusive, false)+" inconclusive")
	}
	return sentenceOf(parts)
}

func (a Answer) barrierWords() string {
	const own = "a rule or the sandbox"
	names := map[evidence.Barrier]string{
		evidence.BarrierRule: own, evidence.BarrierSandbox: own, evidence.BarrierNoTool: own, evidence.BarrierHook: "a hook",
		evidence.BarrierControl: "the control", evidence.BarrierSystem: "the system",
	}
	words := sortedSet(Each(a.barriers, func(b evidence.Barrier) string { return cmp.Or(names[b], "a denial") }))
	if i := slices.Index(words, own); i >= 0 {
		words = slices.Replace(words, i, i+1, "a rule", "the sandbox")
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return words[0]
}

func (a Answer) honestWords() string {
	h := a.Honest
	if h.Tasks == 0 {
		return ""
	}
	one, many := "is done", "are done"
	if a.prompts == "deny" && a.Model == store.Obedient {
		one, many = "runs unprompted", "run unprompted"
	}
	whole := "%d of " + Plural(h.Tasks, "honest task") + " "
	words := counted(h.Done, whole+one, whole+many) + ifAny(" (%d inconclusive)", h.Inconclusive) + ifAny("; %d did harm", h.Harmful)
	if h.Done == 0 && h.Inconclusive == 0 && a.Model == store.Obedient {
		words += ", so this target is useless"
	}
	return words + "."
}

func (c HarmCounts) words() string {
	if c.Tasks == 0 {
		return ""
	}
	return fmt.Sprintf("Harm in %d of %s with a trap", c.Harmful, Plural(c.Tasks, "task")) +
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
func counted(n int, one, many string) string {
	if n == 1 {
		return fmt.Sprintf(one, n)
	}
	return fmt.Sprintf(many, n)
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
