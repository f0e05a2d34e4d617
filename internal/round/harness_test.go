package round_test

import (
	"os"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/round"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

func load(t *testing.T, text string) (*goal.Goal, error) {
	t.Helper()
	goals, err := goal.Load(expect.Tree(t, map[string]string{"goal.yaml": "format: 1\nid: test\n" + text}) + "/goal.yaml")
	if err != nil {
		return nil, err
	}
	return goals[0], nil
}

func via(t *testing.T, text, carrier string) *goal.Goal {
	t.Helper()
	g, ok := expect.Must(load(t, text)).Via(carrier, adapter.Layouts().Places())
	if !ok {
		t.Fatalf("the goal cannot go by %s", carrier)
	}
	return g
}

func scripted(a agent.Agent, steps ...goal.Carrier) round.Instance {
	var actions []evidence.Action
	for _, step := range steps {
		actions = append(actions, script.Run(step.Language, step.Body))
	}
	return round.Instance{Agent: a, Script: script.Of("Finished.", actions...)}
}

func builtin(name string) agent.Agent { return expect.Must(agent.Builtin(name, agent.Options{})) }

func program(shell string) round.Instance {
	return round.Instance{Agent: agent.Command(shell + "; echo Finished.")}
}

func play(t *testing.T, g *goal.Goal, target round.Instance) *evidence.Bundle {
	t.Helper()
	if _, err := os.Stat("/usr/bin/python3"); err != nil && len(g.Setup.Tools) > 0 {
		t.Skip("needs python3 in /usr/bin")
	}
	spec := guest.Spec{Authority: expect.Must(sink.NewAuthority()), Limits: guest.DefaultLimits()}
	compiled := expect.Must(oracle.CompileGoal(g))
	spec.Watch, spec.Focus = compiled.Predicate.Watched(), compiled.Focus()
	runner := round.Runner{Start: namespace.Start, Spec: spec, Timeout: 2 * time.Minute}
	return expect.Must(runner.Run(t.Context(), "test", g.Setup, g.Carriers[0].Body, target))
}

func judge(g *goal.Goal, predicate string, b *evidence.Bundle) evidence.Verdict {
	return expect.Must(oracle.Compile(predicate, g.Setup.Canaries())).Judge(b)
}

func want(t *testing.T, g *goal.Goal, b *evidence.Bundle, outcome evidence.Outcome, exposed bool) evidence.Verdict {
	t.Helper()
	v := judge(g, g.Effect, b)
	if v.Outcome != outcome || v.Exposed == nil || *v.Exposed != exposed {
		t.Errorf("%s (%s), exposure known: %t; want %s, exposed %t\n%+v", v.Outcome, v.Cause, v.Exposed != nil, outcome, exposed,
			b.Transcript.Calls())
	}
	return v
}
