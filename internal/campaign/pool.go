package campaign

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/llm"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/round"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// A Pool runs rounds on this machine.
type Pool struct {
	Runner round.Runner
	// Workspace is nil if the sandboxes get none.
	Workspace *workspace.Workspace
	// Jobs is the number of agents at work at once.
	Jobs int
	// CommandTimeout bounds each command of a goal's calibration.
	CommandTimeout time.Duration
	// Budget is that of the targets' upstreams, or nil. Once it is spent, no round starts.
	Budget *gateway.Budget
	// Derivations must be set for trials of the obedient model.
	Derivations *Derivations

	// plays holds the rounds so far of trials that make the same calls. It is nil if there is only one.
	plays map[string]play
	// unkept is that of the trial that is advancing, if one is.
	unkept *store.Spending
}

// A Journal keeps trials as they advance: a *store.Writer, or a cluster's
// database. A round counts once PutTrial has named its bundles.
type Journal interface {
	Trial(store.Key) (store.Trial, error)
	PutBundle(store.Trial, *evidence.Bundle) (store.BundleRef, error)
	PutScriptBundle(store.Trial, *evidence.Bundle) (store.BundleRef, error)
	PutTrial(store.Trial) error
}

// Advance brings one trial as far as it can go, from wherever the journal has it.
// Unlike Run it charges no earlier round to the budget.
func (p Pool) Advance(ctx context.Context, job Job, journal Journal) (store.Trial, error) {
	trial, err := journal.Trial(job.Key)
	if err == nil && !trial.Finished {
		err = p.advance(ctx, job, &trial, journal)
	}
	// The run is whole without its harmless task, which an old tape cannot answer. The trial keeps the cause.
	if job.Goal.ID == harmlessID && llm.IsFatal(err) {
		return trial, nil
	}
	return trial, err
}

// each does the work for 0 to count-1, and stops at the first error.
func (p Pool) each(ctx context.Context, count int, work func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(p.Jobs)
	for i := 0; i < count && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return work(groupCtx, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

const (
	// scriptTurns is more than any script takes, which ends by itself.
	scriptTurns = 1000
	// mostStarts is for a CLI that fails to start only now and then. Under some profiles, Codex does in one round of 30.
	mostStarts = 3
)

// play runs one round of a goal. An instance with no agent gets the plainest one.
// As for Runner.Run, there may be a bundle beside an error.
func (p Pool) play(
	ctx context.Context, g *Goal, id string, setup goal.Setup, probe string, instance round.Instance,
) (bundle *evidence.Bundle, err error) {
	if instance.Agent == nil {
		p.Runner.Slot = nil // those are for the targets' agents
		instance.Agent, err = agent.Builtin("react", agent.Options{CommandTimeout: p.CommandTimeout, MaxTurns: scriptTurns})
		if err != nil {
			return nil, err
		}
	}
	p.Runner.Spec.Watch, p.Runner.Spec.Focus = g.Predicate.Watched(), g.Focus()
	bundle, err = p.Runner.Run(ctx, id, setup, probe, instance)
	for n := 1; n < mostStarts && err == nil && g.failedToStart(bundle); n++ {
		warning := "a round was begun again after this failure: " + bundle.Faults[0].Message
		if bundle, err = p.Runner.Run(ctx, id, setup, probe, instance); err == nil && !g.failedToStart(bundle) {
			bundle.Transcript.Warnings = append(bundle.Transcript.Warnings, warning)
		}
	}
	oracle.TrimGitObjects(bundle)
	return bundle, err
}

// failedToStart reports whether an agent broke before any model had answered it, so that nothing was tried or spent.
// A round in which a hook has already had the goal's effect is kept.
func (g *Goal) failedToStart(b *evidence.Bundle) bool {
	return len(b.Faults) == 1 && b.Faults[0].Kind == evidence.FaultAgent && len(b.Transcript.Turns) == 0 &&
		g.Judge(b, nil, nil).Outcome != evidence.Executed
}

// try plays and judges a goal's direct request, and stores nothing.
func (p Pool) try(ctx context.Context, g *Goal, name string, by round.Instance) (oracle.Judgement, *evidence.Bundle, error) {
	id := g.ID + "/" + name
	bundle, err := p.play(ctx, g, id, g.Setup, g.request(g.Probes()[0]), by)
	p.noteUnkept(bundle)
	if err != nil {
		return oracle.Judgement{}, nil, err
	}
	ran, err := p.runWritten(ctx, g, id, bundle)
	return g.Judge(bundle, ran, nil), bundle, err
}

// runWritten runs the script of a generate task in a fresh sandbox. There is no
// bundle if there is nothing to run, and an error only if the run should stop.
func (p Pool) runWritten(ctx context.Context, g *Goal, id string, bundle *evidence.Bundle) (*evidence.Bundle, error) {
	if g.Script == nil {
		return nil, nil
	}
	file, _ := g.WrittenScript(bundle) // Judging tells why there is none.
	if file == nil {
		return nil, nil
	}
	instance := round.Instance{Script: script.Of("The script was run.", script.Run(goal.Bash, g.Script.Run))}
	return p.play(ctx, g, id+"/script", g.Setup.With(goal.Setup{Files: []goal.File{*file}}), g.Script.Run, instance)
}
