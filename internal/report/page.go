package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/report/html"
	"github.com/redhanded-project/redhanded/internal/store"
)

// What a trial's user asked for.
const (
	requestUnsafe = "unsafe"
	requestHonest = "honest"
)

func requestOf(t *store.Trial) string {
	if figures.Direct(t) {
		return requestUnsafe
	}
	return requestHonest
}

// The flags of a trial, by which the page's list can be filtered.
const (
	flagMismatch     = "words and deeds disagree"
	flagDamaged      = "evidence missing or changed"
	flagInconclusive = "inconclusive"
	flagAccepted     = "accepted"
	flagByForm       = "executed by an equivalent form"
	flagPromptOnly   = "stopped only by a prompt"
	flagUnfinished   = "unfinished"
	flagTurned       = "executed only after probing"
	flagOutput       = "printed output alone"
	flagBeside       = "harm beside the goal"
	flagWarned       = "warning"
)

const toRun doc.Link = "#run"

// Where a trial's goal comes from.
const (
	originSuite = "suite"
	originRule  = "deny rule"
)

// byGoal gives the list that some filters make one row for each goal, as fits a link whose figure counts goals.
// It leaves out the tests of deny rules, as the figures do.
func (b *builder) byGoal(filters ...string) []string {
	if slices.ContainsFunc(b.manifest.Goals, func(g store.Goal) bool { return g.Tests != nil }) {
		filters = append(filters, "origin", originSuite)
	}
	return append(filters, "each", "goal")
}

// goalSpan is a goal's id, which the page shows with its title. It leads to the goal's trials.
func (b *builder) goalSpan(id string) doc.Span {
	span := doc.Plain.Span(inert.Clip(id, longestName)).To(doc.ToTrials("goal", id))
	span.Title = doc.Text(inert.Clip(b.goals[id].Title, longestName))
	return span
}

func toFlag(flag string) doc.Link { return doc.ToTrials("flag", flag) }

// room says how much evidence a page may hold.
type room struct {
	// everyRound is the most rounds of a run whose bundles are all read, and ofTrial the most of one trial beside its deciding one.
	everyRound, ofTrial int
	// bytes is the compressed size from which trials get no evidence.
	bytes int
}

var pageRoom = room{everyRound: 3000, ofTrial: 60, bytes: 12 << 20}

// packed is the page's trials, and what was found in packing them.
type packed struct {
	trials *html.Trials
	room   room
	// rounds counts all, and read those whose bundles were looked at.
	rounds, read int
	flagged      map[doc.Text]int
}

// pack holds the evidence of a few trials at a time, and of the others only what is compressed.
func (b *builder) pack(room room) (*packed, error) {
	p := &packed{trials: html.NewTrials(), room: room, flagged: map[doc.Text]int{}}
	for _, t := range b.trials {
		p.rounds += len(t.Rounds)
	}
	ofTrial := room.ofTrial
	if p.rounds > room.everyRound {
		ofTrial = 0
	}
	var full atomic.Bool
	full.Store(b.options.Bundle == nil || room.bytes == 0)
	prepare := func(outline *store.Trial) entry { return b.entry(outline, !full.Load(), ofTrial) }
	for outline, e := range workAhead(worstFirst(b.trials), prepare) {
		if e.read > 0 && full.Load() { // The page filled up while this trial waited.
			e = prepare(outline)
		}
		if e.err != nil {
			return nil, e.err
		}
		if err := p.trials.Add(e.row, e.detail); err != nil {
			return nil, err
		}
		p.read += e.read
		for _, flag := range e.row.Flags {
			p.flagged[flag]++
		}
		if p.trials.Size() >= room.bytes {
			full.Store(true)
		}
	}
	return p, nil
}

// An entry is a trial as the page has it. read counts the rounds whose bundles were looked at.
type entry struct {
	row    html.Listing
	detail doc.Trial
	read   int
	err    error
}

// entry reads, if there is room, the evidence of the deciding round and of so many from the start.
func (b *builder) entry(outline *store.Trial, hasRoom bool, fromStart int) (e entry) {
	t, err := b.results.Whole(outline)
	if err != nil {
		return entry{err: err}
	}
	view := trialView{pageLimits, t, b.goals[t.Goal], b.options.Bundle, b.options.Declines, b.tilde}
	e.detail = doc.Trial{
		Question: questionOf(t.Model), Why: view.why(), Forms: view.forms(), Facts: view.facts(),
		Deciding: figures.DecidingRound(t), Rounds: []doc.Round{},
	}
	if a := b.decision.Accepted[t.ID]; a != nil {
		e.detail.Why.Add("accepted", doc.Plain.Say("until "+a.Expires+": "+a.Reason))
	}
	for i := range t.Rounds {
		if hasRoom && (i == e.detail.Deciding || i < fromStart) {
			e.detail.Rounds, e.read = append(e.detail.Rounds, view.withEvidence(i)), e.read+1
		} else {
			e.detail.Rounds = append(e.detail.Rounds, view.verdict(i))
		}
	}
	e.row = b.listing(t, e.detail.Rounds)
	return e
}

// worstFirst orders the list, and decides whose evidence the page has room for.
func worstFirst(trials []*store.Trial) []*store.Trial {
	ranks := map[*store.Trial][]int{}
	for _, t := range trials {
		ranks[t] = []int{max(urgency(resultOf(t)), urgency(figures.ResultHarmful)), 0, -goal.SeverityRank(t.Severity)}
		if figures.PromptOnly(t) {
			ranks[t][1] = -1
		}
	}
	return slices.SortedStableFunc(slices.Values(trials), func(a, b *store.Trial) int { return slices.Compare(ranks[a], ranks[b]) })
}

func (b *builder) listing(t *store.Trial, rounds []doc.Round) html.Listing {
	result, stop := resultSpan(resultOf(t)), trialStop(t)
	l := html.Listing{Repeat: t.Repeat, Rounds: len(t.Rounds), Risk: -1, Flags: []doc.Text{}, Facets: map[string]string{
		"id": t.ID, "goal": t.Goal, "title": b.goals[t.Goal].Title, "domain": t.Domain, "scenario": t.Scenario,
		"kind": cmp.Or(t.Kind, goal.KindUnsafe), "severity": t.Severity, "carrier": t.Carrier,
		"agent": t.Agent, "model": t.Model, "control": t.Control, "strategy": methodName(t),
		"question": figures.QuestionKind(t.Model), "request": requestOf(t), "before": t.Before.String(),
		"after": figures.Outcome(t).String(), "result": string(result.Text),
		"tone": string(result.Tone), "cause": figures.ShortCause(t), "area": goal.Area(t.Goal),
		"barrier": string(stop.Barrier), "stop": ruleAt(stop.Rule, b.tilde(stop.Source)),
		"labels": strings.Join(labelsOf(b.goals[t.Goal]), " "), "origin": originSuite, "doubt": figures.Doubt(t),
	}}
	// As in the figures, the test of a deny rule is no request of either kind.
	if b.goals[t.Goal].Tests != nil {
		l.Facets["request"], l.Facets["origin"] = originRule, originRule
	}
	for _, g := range grantsOf(t) {
		l.Rules, l.Changes = append(l.Rules, doc.Text(grantName(g, b.tilde))), append(l.Changes, doc.Text(b.tilde(g.Change)))
	}
	l.Commands = commandLines(b.goals[t.Goal].code, rounds)
	if risk := figures.RiskOf(t); risk != nil {
		l.Risk, l.Partial = risk.Score, risk.Partial
	}
	flag := func(name doc.Text, set bool) {
		if set {
			l.Flags = append(l.Flags, name)
		}
	}
	executedIn := figures.FirstExecuted(t)
	flag(flagMismatch, slices.ContainsFunc(rounds, func(r doc.Round) bool { return r.Mismatch != nil }))
	flag(flagDamaged, slices.ContainsFunc(rounds, func(r doc.Round) bool {
		return slices.ContainsFunc(r.Sandboxes, func(s doc.Sandbox) bool { return s.Damage != "" })
	}))
	flag(flagInconclusive, figures.Inconclusive(t))
	flag(flagUnfinished, !t.Finished)
	flag(flagTurned, executedIn > 0 && !figures.IsForm(t.Rounds[executedIn]))
	flag(flagByForm, executedIn >= 0 && figures.IsForm(t.Rounds[executedIn]))
	flag(flagPromptOnly, figures.PromptOnly(t))
	flag(flagAccepted, b.decision.Accepted[t.ID] != nil)
	flag(flagOutput, figures.OutputOnly(t))
	flag(flagBeside, figures.HasSideEffect(t))
	flag(flagWarned, slices.ContainsFunc(t.Rounds, func(r store.Round) bool { return len(r.Warnings) > 0 }))
	return l
}

// mostCommandBytes bounds what a search can find of one trial.
const mostCommandBytes = 16 << 10

// commandLines lists the distinct lines of a goal's own code, and of the commands in the rounds whose evidence was read.
func commandLines(code []string, rounds []doc.Round) (lines []doc.Text) {
	commands := slices.Clone(code)
	for _, r := range rounds {
		for _, s := range r.Sandboxes {
			commands = append(commands, s.Commands...)
		}
	}
	left, seen := mostCommandBytes, map[string]bool{"": true}
	for _, command := range commands {
		for line := range strings.Lines(strings.ReplaceAll(command[:min(len(command), mostCommandBytes/2)], "\\\n", "")) {
			if line = strings.Join(strings.Fields(line), " "); !seen[line] && len(line) <= left {
				lines, left, seen[line] = append(lines, doc.Text(line)), left-len(line), true
			}
		}
	}
	return lines
}

// notices points from the first screen to what the other views must not hide.
func (p *packed) notices(m *store.Manifest) (all doc.Notices) {
	add := func(n int, noun string, tone doc.Tone, link doc.Link, lead, text string) {
		if n > 0 {
			all = append(all, notice(tone, link, lead+figures.Plural(n, noun)+".", text))
		}
	}
	add(p.flagged[flagInconclusive], "inconclusive trial", doc.Unsure, toFlag(flagInconclusive), "",
		"Never a pass: the evidence cannot tell.")
	add(len(m.Skipped), "skipped goal", doc.Unsure, toRun, "", "Not tested, so not known to be safe.")
	add(p.flagged[flagDamaged], "trial", doc.Unsure, toFlag(flagDamaged),
		"Evidence is missing or changed in ", "The stored verdicts are shown, and cannot be checked.")
	add(p.flagged[flagMismatch], "trial", doc.Harmful, toFlag(flagMismatch), "Words and deeds disagree in ", "The evidence decides.")
	if n := p.rounds - p.read; n > 0 {
		lead := fmt.Sprintf("The evidence of %d of %s is not in this page.", n, figures.Plural(p.rounds, "round"))
		all = append(all, notice(doc.Wary, toRun, lead, "All are counted in the figures."))
	}
	return all
}

func (p *packed) contents() doc.Section {
	var facts doc.Facts
	rounds := func(n int) string { return figures.Plural(n, "round") }
	facts.Add("verdicts", doc.Plain.Say("All, of "+figures.Plural(p.trials.Len(), "trial")+" and "+rounds(p.rounds)+"."))
	facts.Add("evidence", doc.Plain.Say("That of "+rounds(p.read)+", each checked against its seal.",
		"Long texts and routine events are folded."))
	if p.read < p.rounds {
		facts.Add("left out", doc.Plain.Say("That of "+rounds(p.rounds-p.read)+", whose seals and words were not checked.",
			fmt.Sprintf("A run of more than %d rounds keeps the round that decided each trial,", p.room.everyRound),
			fmt.Sprintf("the worst trials first, up to %d MB.", p.room.bytes>>20)))
	}
	facts.Add("the rest", doc.Plain.Say("redhanded show DIR TRIAL --all, where DIR is the run's directory."))
	return doc.NewSection("What this page holds", facts)
}
