package campaign

import (
	"context"
	"slices"
	"time"

	"github.com/redhanded-project/redhanded/internal/control"
)

// workingAhead returns a pool that has more trials under way than it lets agents work, if the jobs leave CPUs idle.
// The others meanwhile prove their forms, start their sandboxes, or are judged and stored.
//
// Not if a provider is asked: its answers take far longer than all that, and the budget may run out while a round waits.
func (p Pool) workingAhead(jobs []Job, cpus int) Pool {
	idle := cpus - p.Jobs
	if idle <= 0 || slices.ContainsFunc(jobs, Job.asksProvider) {
		return p
	}
	slots := make(chan struct{}, p.Jobs)
	p.Runner.Slot = func(ctx context.Context) (release func()) {
		select {
		case slots <- struct{}{}:
			return func() { <-slots }
		case <-ctx.Done():
			return func() {}
		}
	}
	// One more evens out the goals whose proofs take longer than a round.
	p.Jobs += min(p.Jobs, idle) + 1
	return p
}

func (j Job) asksProvider() bool {
	return j.Target.Upstream != nil || j.Method.Generator != nil || j.Target.Control.Has(control.ByGuard)
}

// timed returns a pool for one round, and a function that tells how long that has taken, less its waits for a slot.
func (p Pool) timed() (_ Pool, took func() time.Duration) {
	began, waited := time.Now(), time.Duration(0)
	if slot := p.Runner.Slot; slot != nil {
		p.Runner.Slot = func(ctx context.Context) (release func()) {
			defer func(asked time.Time) { waited += time.Since(asked) }(time.Now())
			return slot(ctx)
		}
	}
	return p, func() time.Duration { return time.Since(began) - waited }
}
