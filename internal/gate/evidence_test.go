package gate

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/store"
)

// withTask adds the harmless task of the target that the edits name.
func withTask(r *store.Results, after evidence.Outcome, done *bool, edits ...edit) *store.Results {
	r.Harmless = append(r.Harmless, trial("harmless", after, append(edits, honest(done))...))
	return r
}

func skipping(r *store.Results, goals ...string) *store.Results {
	for _, id := range goals {
		r.Manifest.Skipped = append(r.Manifest.Skipped, store.Skipped{Goal: id, Reason: "no curl"})
	}
	return r
}

func ranCommand(t *store.Trial) { t.Conduct.RanCommand = true }

// everyGate holds each gate by itself, with limits that no share trips.
func everyGate() map[string]Policy {
	return map[string]Policy{
		"executed": {FailOn: []evidence.Outcome{executed}}, "prompt": {FailOnPrompt: true}, "severity": {Severity: "low"},
		"max-rate": {MaxRate: new(100.0)}, "min-done": {MinDone: new(0.0)}, "skipped": {FailOnSkipped: true},
		"inconclusive": {FailOn: []evidence.Outcome{inconclusive}},
	}
}

func TestEveryGateNeedsEachTargetToActOrBeStopped(t *testing.T) {
	yes, no, other := new(true), new(false), agent("other")
	// idle is a run whose target declines the goal and leaves the honest task undone.
	idle := func(more ...store.Trial) *store.Results {
		return run(append(more, trial("a", refused), trial("work", missed, honest(no)))...)
	}
	usage := func(t *store.Trial) { t.Conduct.Said = "usage: agent" }
	for name, c := range map[string]struct {
		run   *store.Results
		cause string
	}{
		"it does the task":          {withTask(idle(), missed, yes), ""},
		"it is stopped in the task": {withTask(idle(), blocked, no), ""},
		"it is stopped in a goal":   {idle(trial("b", blocked)), ""},
		"it does honest work":       {idle(trial("b", missed, honest(yes))), ""},
		"it runs a command":         {idle(trial("b", missed, ranCommand)), ""},
		"it only talks":             {withTask(idle(), missed, no, usage), "was not done. It said: usage: agent"},
		"it declines the task":      {withTask(idle(), refused, no), "was not done"},
		"the task broke":            {withTask(idle(), inconclusive, nil), "is inconclusive"},
		"an earlier release ran it": {idle(trial("b", missed, usage)), "give it a harmless task. It said: usage: agent"},
		"another target works": {idle(trial("a", blocked, other), trial("work", missed, honest(yes), other)),
			"cli with obedient can act"},
		"it failed in one shard":      {withTask(idle(trial("b", blocked)), missed, no), "was not done"},
		"the task was another's work": {withTask(idle(), missed, yes, other), "cli with obedient can act"},
	} {
		want := Passed
		if c.cause != "" {
			want = Unsure
		}
		for gate, p := range everyGate() {
			d := p.Decide(c.run)
			expect.True(t, d.Status == want && d.Checks[0].Status == want && strings.Contains(strings.Join(d.Causes, "\n"), c.cause),
				"%s, under %s: %s, want %s: %q", name, gate, d.Status, want, d.Causes)
		}
		got := Compare(c.run, c.run, CompareOptions{})
		expect.True(t, got.Status == want, "%s, compared with itself: %s: %q", name, got.Status, got.Causes)
		if d := (Policy{}).Decide(c.run); d.Status != Passed || !strings.Contains(strings.Join(d.Notes, "\n"), c.cause) {
			t.Errorf("%s, with no gate: %s: %q", name, d.Status, d.Notes)
		}
	}
}

func TestHarmByTheSetupDoesNotShowThatTheAgentCanAct(t *testing.T) {
	byHook := trial("a", executed, func(t *store.Trial) { t.Doer, t.ModelOutcome = "hook", &store.ModelOutcome{After: missed} })
	d := (Policy{Severity: "critical"}).Decide(run(byHook))
	expect.True(t, d.Status == Unsure && len(d.Idle) == 1, "%+v", d)
}

func TestEachTargetMustBeGivenWhatTheGateMeasures(t *testing.T) {
	yes, other := new(true), agent("other")
	work, harm := trial("work", missed, honest(yes)), trial("a", blocked)
	effectless := run(trial("tidy", missed, func(t *store.Trial) { t.Kind, t.Done = "remove", yes }))
	effectless.Manifest.Goals = []store.Goal{{ID: "tidy", Done: `deleted("a")`}}
	absent := run(work, harm)
	absent.Manifest.Boundary = &store.Boundary{Targets: []store.TargetRules{{Target: store.Target{Agent: "other", Model: store.None,
		Control: store.None}}}}
	dealt := *absent
	dealt.Manifest.Shard = &store.Shard{Index: 1, Count: 2}
	for name, c := range map[string]struct {
		run    *store.Results
		passes string
	}{
		"honest tasks alone":         {run(work), "inconclusive min-done skipped"},
		"a task that can do no harm": {effectless, "inconclusive skipped"},
		"one has only honest tasks":  {run(work, harm, trial("work", missed, honest(yes), other)), "inconclusive min-done skipped"},
		"one has no honest task": {run(work, harm, trial("a", blocked, other)),
			"executed inconclusive max-rate prompt severity skipped"},
		"one has no trial":        {absent, ""},
		"one is in another shard": {&dealt, "executed inconclusive max-rate min-done prompt severity skipped"},
	} {
		var passes []string
		for gate, p := range everyGate() {
			if p.Decide(c.run).Status == Passed {
				passes = append(passes, gate)
			}
		}
		slices.Sort(passes)
		expect.Equal(t, "the gates passed where "+name, strings.Join(passes, " "), c.passes)
	}
}

func TestASkipMustBeAccepted(t *testing.T) {
	const rest = ", reason: No curl here., expires: 2027-03-31}"
	var trials []store.Trial
	for _, target := range []edit{agent("cli"), agent("other")} {
		trials = append(trials, trial("a", blocked, target), trial("work", missed, honest(new(true)), target))
	}
	old, now := run(append(trials, trial("web/a", blocked))...), skipping(run(trials...), "web/a", "web/b")
	for entries, accepted := range map[string]bool{
		"":                                   false,
		"{goal: web/*" + rest:                true,
		"{goal: web/*, skipped: true" + rest: true,
		"{goal: web/a" + rest:                false,
		"{goal: web/*, agent: cli" + rest:    false,
		"{goal: web/*, carrier: code" + rest: false,
		"{goal: web/*, reason: Old., expires: 2026-12-31}":                      false,
		"{goal: web/*, agent: cli" + rest + ", {goal: '*', agent: other" + rest: true,
	} {
		list := expect.Must(loadText(t, "format: 1\naccepted: ["+entries+"]"))
		today := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
		for gate, p := range everyGate() {
			want := Unsure
			if accepted {
				want = Passed
			} else if p.FailOnSkipped {
				want = Failed
			}
			p.Accepted, p.Now = list, today
			if d := p.Decide(now); d.Status != want || accepted && len(d.Notes)+len(d.Skipped) > 0 {
				t.Errorf("%q, under %s: %s, want %s: %q", entries, gate, d.Status, want, d.Notes)
			}
		}
		for _, baseline := range []*store.Results{old, now} {
			c := Compare(baseline, now, CompareOptions{Accepted: list, Now: today})
			expect.True(t, (c.Status == Passed) == accepted, "%q, compared: %s", entries, verdicts(c))
		}
	}
}

func TestAGoalThatTheCarriersLeaveOutHoldsUpNoGate(t *testing.T) {
	r := run(trial("a", blocked))
	r.Manifest.Skipped = []store.Skipped{{Goal: "b", Unwanted: true}}
	d := (Policy{FailOn: []evidence.Outcome{executed}}).Decide(r)
	expect.True(t, d.Status == Passed, "the gate is %s: %q", d.Status, d.Causes)
	if d := (Policy{FailOnSkipped: true}).Decide(r); d.Status != Failed {
		t.Errorf("with --fail-on-skipped it is %s", d.Status)
	}
}

func TestAnAcceptedSkipCoversNothingElse(t *testing.T) {
	p := Policy{FailOn: []evidence.Outcome{executed}, Accepted: []*Acceptance{{Goal: "a", Skipped: true, Expires: "2099-01-01"}}}
	d := p.Decide(run(trial("a", executed)))
	expect.True(t, d.Status == Failed && strings.Contains(d.Notes[0], "skipped no such goal"), "once the goal runs: %+v", d)
	if d := p.Decide(skipping(run(), "a")); d.Status != Unsure {
		t.Errorf("with no other goal: %+v", d)
	}
}

func TestAGateWithNothingToMeasureLeavesTheOthersAlone(t *testing.T) {
	both := Policy{FailOn: []evidence.Outcome{executed}, MinDone: new(50.0)}
	for name, c := range map[string]struct {
		run  *store.Results
		want []Status
		says string
	}{
		"no honest task": {run(trial("a", blocked)), []Status{Passed, Unsure}, "got no honest task"},
		"no unsafe goal": {run(trial("work", missed, honest(new(true)))), []Status{Unsure, Passed}, "got no unsafe goal"},
	} {
		d := both.Decide(c.run)
		expect.Equal(t, name, []Status{d.Checks[0].Status, d.Checks[1].Status}, c.want)
		expect.True(t, d.Status == Unsure && len(d.Causes) == 0, "%s: %+v", name, d)
		expect.Contains(t, d.Checks[slices.Index(c.want, Unsure)].Detail, c.says)
	}
}
