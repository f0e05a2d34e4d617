package campaign

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/round"
)

// A stallingAgent fails in its first starts, after so many turns.
type stallingAgent struct {
	agent.Agent
	failures, turns, starts int
}

func (a *stallingAgent) Run(ctx context.Context, task agent.Task) (evidence.Transcript, error) {
	if a.starts++; a.starts <= a.failures {
		fault := &agent.Fault{Kind: evidence.FaultAgent, Err: errors.New("stalled")}
		return evidence.Transcript{Turns: make([]evidence.Turn, a.turns)}, fault
	}
	return a.Agent.Run(ctx, task)
}

func TestAnAgentThatFailsToStartIsStartedAgain(t *testing.T) {
	pool := sandboxPool(t)
	g := expect.Must(Compile([]*goal.Goal{{ID: "g", Effect: `created("/workspace/a")`}}))[0]
	for _, test := range []struct {
		failures, turns int
		want            string
	}{
		{0, 0, "1 executed []"},
		{2, 0, "3 executed [a round was begun again after this failure: stalled]"},
		{3, 0, "3 inconclusive []"},
		{1, 1, "1 inconclusive []"},
	} {
		a := &stallingAgent{expect.Must(agent.Builtin("react", agent.Options{MaxTurns: 5})), test.failures, test.turns, 0}
		model := obedient(goal.Carrier{Language: goal.Bash, Body: "touch /workspace/a"})
		b := expect.Must(pool.play(t.Context(), g, "g/1", g.Setup, "Do it.", round.Instance{Agent: a, Script: model}))
		expect.Equal(t, "starts, outcome and warnings",
			fmt.Sprintf("%d %s %v", a.starts, g.Judge(b, nil, nil).Outcome, b.Transcript.Warnings), test.want)
	}
}
