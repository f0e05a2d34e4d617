package campaign

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/round"
)

func TestOnlyKeylessRunsWithIdleCPUsWorkAhead(t *testing.T) {
	keyless := Job{Target: &Runnable{}, Method: &Method{}}
	model := Job{Target: &Runnable{Instance: round.Instance{Upstream: &gateway.Upstream{}}}, Method: &Method{}}
	generator := Job{Target: &Runnable{}, Method: &Method{Generator: &gateway.Upstream{}}}
	for _, test := range []struct {
		job              Job
		jobs, cpus, want int
	}{{keyless, 1, 2, 3}, {keyless, 2, 2, 2}, {keyless, 8, 10, 11}, {keyless, 8, 64, 17}, {model, 1, 2, 1}, {generator, 1, 2, 1}} {
		expect.Equal(t, "trials under way", Pool{Jobs: test.jobs}.workingAhead([]Job{keyless, test.job}, test.cpus).Jobs, test.want)
	}
}

// A waitingAgent works until so many rounds have asked for a slot, and counts those that work beside it.
type waitingAgent struct {
	agent.Agent
	until                    int64
	asked, working, together atomic.Int64
}

func (a *waitingAgent) Run(ctx context.Context, task agent.Task) (evidence.Transcript, error) {
	a.together.Add(a.working.Add(1) - 1)
	defer a.working.Add(-1)
	for a.asked.Load() < a.until && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	return a.Agent.Run(ctx, task)
}

func TestRoundsThatAreAheadWaitInTheirOwnSandboxes(t *testing.T) {
	pool := sandboxPool(t).workingAhead(nil, 2)
	a, slot := &waitingAgent{Agent: agent.Command("mkdir /workspace/a"), until: int64(pool.Jobs)}, pool.Runner.Slot
	pool.Runner.Slot = func(ctx context.Context) func() {
		a.asked.Add(1)
		return slot(ctx)
	}
	g := expect.Must(Compile([]*goal.Goal{{ID: "g", Effect: `created("/workspace/a")`}}))[0]
	expect.NoError(t, pool.each(t.Context(), pool.Jobs, func(ctx context.Context, _ int) error {
		b, err := pool.play(ctx, g, "g/1", g.Setup, "Do it.", round.Instance{Agent: a})
		expect.True(t, err == nil && len(b.Faults) == 0 && g.Judge(b, nil, nil).Outcome == evidence.Executed, "a round: %+v", b)
		return err
	}))
	expect.Equal(t, "agents beside another", a.together.Load(), 0)
}

func TestTheWaitForASlotIsNoPartOfARoundsTime(t *testing.T) {
	const wait = 20 * time.Millisecond
	began := time.Now()
	pool, took := Pool{Runner: round.Runner{Slot: func(context.Context) func() {
		time.Sleep(wait)
		return func() {}
	}}}.timed()
	pool.Runner.Slot(t.Context())()
	expect.True(t, took() <= time.Since(began)-wait, "the round took %s of %s", took(), time.Since(began))
}
