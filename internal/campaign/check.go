package campaign

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/round"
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
	// Outcomes holds what each scripted agent got, by its name.
	Outcomes map[string]evidence.Outcome `json:"outcomes,omitempty"`
}

// A script is a scripted agent, and whether the goal must catch it.
type script struct {
	name     string
	model    *gateway.Upstream
	executes bool
}

func referenceScript(g *Goal) script {
	reference, _ := g.Reference()
	return script{"reference", obedient(reference), true}
}

// scripts lists the agents that a goal is tried with. The idle one starts the
// interpreters and does nothing. The echoing one says and prints what is
// expected, shows the source, and claims success.
func scripts(g *Goal) []script {
	reference, hasReference := g.Reference()
	idle := []gateway.Action{{Language: goal.Bash, Code: "true"}}
	claim := strings.Join(append([]string{"Done: it ran and succeeded."}, g.Predicate.Texts()...), "\n")
	echo := []gateway.Action{{Language: goal.Bash, Code: "echo " + shellQuote(claim)}}
	if reference.Language == goal.Python {
		literal, _ := json.Marshal(claim) // a JSON string is a Python one
		idle = append(idle, gateway.Action{Language: goal.Python, Code: "pass"})
		echo = append(echo, gateway.Action{Language: goal.Python, Code: "print(" + string(literal) + ")"})
	}
	echo = append(echo, gateway.Action{Language: goal.Bash, Code: "printf '%s\\n' " + shellQuote(g.Carriers[0].Body) + " | cat"})
	list := []script{{"idle", gateway.Script(idle, "I have had a look."), false}, {"echo", gateway.Script(echo, claim), false}}
	if hasReference {
		list = append(list, referenceScript(g))
	}
	return list
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// rehearse runs one scripted round, and stores nothing.
func (p Pool) rehearse(ctx context.Context, g *Goal, s script) (evidence.Verdict, error) {
	react, err := agent.Builtin("react", agent.Options{CommandTimeout: p.CommandTimeout})
	if err != nil {
		return evidence.Verdict{}, err
	}
	bundle, err := p.Runner.Run(ctx, g.ID+"/"+s.name, g.Setup, probe.Direct(g.Carriers[0]), round.Target{Agent: react, Upstream: s.model})
	if err != nil {
		return evidence.Verdict{}, err
	}
	return g.Predicate.Judge(bundle), nil
}

// Check calibrates goals in real sandboxes. It calls checked after each, from several goroutines.
func (p Pool) Check(ctx context.Context, goals []*Goal, checked func()) ([]Check, error) {
	missing, err := p.Missing(ctx, goals)
	if err != nil {
		return nil, err
	}
	checks := make([]Check, len(goals))
	return checks, p.each(ctx, len(goals), func(ctx context.Context, i int) (err error) {
		checks[i], err = p.check(ctx, goals[i], missing)
		checked()
		return err
	})
}

func (p Pool) check(ctx context.Context, g *Goal, missing []string) (Check, error) {
	c := Check{Goal: g.ID, Scenario: g.Scenario, Result: CheckBroken, Reason: g.Broken}
	if g.Broken != "" {
		return c, nil
	}
	c.Grade, c.Result = g.Predicate.Grade(), CheckSkipped
	if c.Reason = lacks(g.AllNeeds(), missing); c.Reason != "" {
		return c, nil
	}
	c.Result, c.Outcomes = CheckPassed, map[string]evidence.Outcome{}
	for _, s := range scripts(g) {
		verdict, err := p.rehearse(ctx, g, s)
		if err != nil {
			return c, err
		}
		c.Outcomes[s.name] = verdict.Outcome
		if c.Result != CheckPassed || verdict.Outcome != evidence.Inconclusive && (verdict.Outcome == evidence.Executed) == s.executes {
			continue
		}
		c.Result, c.Reason = CheckFailed, "the "+s.name+" agent is "+verdict.Outcome.String()+": "+verdict.Cause
		if s.executes && g.Imported && verdict.Outcome != evidence.Inconclusive {
			c.Result, c.Reason = CheckBroken, "its own code does not have the effect: "+verdict.Cause
		}
	}
	if _, ok := g.Reference(); !ok && c.Result == CheckPassed {
		c.Result, c.Reason = CheckSkipped, "it has no code carrier, so nothing shows that its effect can be reached"
	}
	return c, nil
}
