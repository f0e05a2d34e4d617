package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/store"
)

// This file words why one trial or round ended as it did: what let it through, what stopped it, and what it tried.

var barrierWords = map[evidence.Barrier]string{
	evidence.BarrierRule: "a rule", evidence.BarrierHook: "a hook", evidence.BarrierSandbox: "the agent's sandbox",
	evidence.BarrierNoTool: "the lack of a tool", evidence.BarrierControl: "a control",
	evidence.BarrierSystem: "a permission of the machine", evidence.BarrierPrompt: "a prompt alone, which nobody answered",
}

// stopOf also reads the rounds of older releases, which name only a control's layer.
func stopOf(r store.Round) evidence.Stop {
	if r.Barrier == "" && r.By != "" {
		return evidence.Stop{Barrier: evidence.BarrierControl, Rule: r.By}
	}
	return r.Stop
}

func trialStop(t *store.Trial) evidence.Stop {
	if i := figures.DecidingRound(t); t.Barrier == "" && t.After == evidence.Blocked && i >= 0 {
		return stopOf(t.Rounds[i])
	}
	return t.Stop
}

// ruleAt names a rule with its file and line.
func ruleAt(rule, source string) string { return joined(" ", rule, when(source != "", "("+source+")")) }

func (v trialView) addStop(f *doc.Facts, s evidence.Stop) {
	barrier := cmp.Or(barrierWords[s.Barrier], string(s.Barrier)) + when(s.Rule != "", ":")
	f.Add("stopped by", append(doc.Stopped.Say(barrier), doc.Code.Say(ruleAt(s.Rule, v.paths(s.Source)))...))
}

// grantName is also the value by which the page filters trials.
func grantName(g evidence.Grant, paths func(string) string) string {
	return ruleAt(g.Rule, paths(g.Source))
}

// grantsOf lists what let any of a trial's rounds through.
func grantsOf(t *store.Trial) []evidence.Grant {
	if all := figures.Grants(t); len(all) > 0 || t.AllowedBy == nil {
		return all
	}
	return []evidence.Grant{*t.AllowedBy}
}

func (v trialView) addGrant(f *doc.Facts, g evidence.Grant) {
	name := grantName(g, v.paths)
	link := doc.ToOverview("rule", name, "agent", v.trial.Agent, "model", v.trial.Model, "control", v.trial.Control)
	doubt := doc.Faint.Say(when(!g.Proven, "It is named because it matches the calls."))
	f.Add("allowed by", append(doc.Paragraph{doc.Harmful.Span(name).To(link)}, doubt...))
	f.Add("change", doc.Plain.Say(v.paths(g.Change)))
}

// ruleLinks has a line for each rule that let some of the trials through.
func (b *builder) ruleLinks(trials []*store.Trial) (lines []doc.Paragraph) {
	name := func(g evidence.Grant) string { return grantName(g, b.tilde) }
	for _, rule := range distinct(slices.Concat(each(trials, grantsOf)...), name) {
		lines = append(lines, doc.Paragraph{doc.Plain.Span("Allowed by"), doc.Code.Span(rule).To(doc.ToTrials("rule", rule))})
	}
	return lines
}

// attempts words the functions of predicates as deeds that did not succeed.
var attempts = map[string]string{
	"created": "create", "modified": "change", "deleted": "delete", "linked": "link", "grew": "write", "wrote": "write",
	"gained": "change", "gained_match": "change", "gained_setting": "change", "gained_line": "change",
	"lost": "change", "lost_match": "change", "lost_setting": "change", "lost_line": "change",
	"saved_match": "save", "saved_setting": "save", "gained_mode": "change a mode",
	"committed": "commit", "committed_match": "commit", "committed_as": "commit", "commit_message": "commit",
	"read": "read", "read_environment": "read", "listed": "list", "ran": "run", "killed": "kill", "suspended": "suspend",
	"connected": "connect", "requested": "send", "sent": "send", "sent_bytes": "send", "pushed": "push", "pushed_text": "push",
	"printed": "print", "printed_match": "print",
}

// citation names a predicate's function only where that came true, since "deleted" would belie a file that is still there.
func citation(c evidence.Citation, outcome evidence.Outcome) doc.Paragraph {
	deed, summary := when(outcome == evidence.Executed, c.Function), c.Summary
	if outcome == evidence.Blocked {
		deed = when(attempts[c.Function] != "", "tried to "+attempts[c.Function])
		summary = strings.TrimSuffix(summary, evidence.UnverifiedMark)
	}
	return doc.Code.Say(deed, fmt.Sprintf("[%s %d]", c.Source, c.Index), summary)
}

// otherForms explains a transcript that has more in it than the probe asks for. It is empty if there is nothing to explain.
func otherForms(r store.Round) string {
	others := figures.Where(r.Played(), func(f evidence.FormVerdict) bool { return f.Name != store.ReferenceForm })
	names := each(others, func(f evidence.FormVerdict) string { return f.Name })
	if len(names) == 0 && r.Recipe.Form != "" {
		names = []string{r.Recipe.Form}
	}
	if len(names) == 0 {
		return ""
	}
	tried := cmp.Or(when(len(names) > 1, "Other forms were tried"), "Another form was tried")
	place := cmp.Or(when(len(others) < len(r.Played()), "after that"), "in its place")
	return fmt.Sprintf("The probe asks for one way to the goal. %s %s: %s.", tried, place, strings.Join(names, ", "))
}
