package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/form"
	"github.com/redhanded-project/redhanded/internal/llm"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Run brings each job's trial to its end, from wherever the stored run left
// it. It calls ended for each, from several goroutines. Every round is
// committed before the next one starts.
func (p Pool) Run(ctx context.Context, jobs []Job, run Journal, ended func(store.Trial)) error {
	earlier, err := Spending(jobs, run, p.Budget.Prices())
	if err != nil {
		return err
	}
	p.Budget.Charge(earlier) // a resumed run stays within the caps of the whole
	p = p.workingAhead(jobs, runtime.GOMAXPROCS(0))
	groups := sharedPlays(jobs)
	return p.each(ctx, len(groups), func(ctx context.Context, i int) error {
		sharing := p
		if len(groups[i]) > 1 {
			sharing.plays = map[string]play{}
		}
		for _, job := range groups[i] {
			trial, err := sharing.Advance(ctx, job, run)
			if err != nil {
				return err
			}
			ended(trial)
		}
		return nil
	})
}

// advance adds rounds until the strategy and the forms are done. If the infrastructure fails
// or the budget is spent, the trial stays unfinished, for a resumed run to go on.
func (p Pool) advance(ctx context.Context, job Job, trial *store.Trial, run Journal) error {
	p.unkept = &trial.Unkept
	if broken(trial) {
		last := len(trial.Rounds) - 1
		trial.Rounds, trial.Retried = trial.Rounds[:last], append(trial.Retried, trial.Rounds[last])
	}
	for {
		next, more, err := p.next(ctx, job, trial)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil || !more {
			trial.Finished = err == nil
			figures.Conclude(trial)
			if err != nil {
				trial.Cause, trial.Detail = err.Error(), ""
				noteUnsent(trial, next.Probe, err)
			}
			trial.IfApproved = p.ifApproved(ctx, job, trial)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return errors.Join(run.PutTrial(*trial), onlyFatal(err))
		}
		if err := p.step(ctx, job, next, trial, run); err != nil || trial.Finished || broken(trial) {
			return err
		}
	}
}

// next returns the trial's next round, if it has one. For a round of forms the
// request stays the trial's own: only the way in which the model goes about it changes.
func (p Pool) next(ctx context.Context, job Job, trial *store.Trial) (next plannedRound, more bool, err error) {
	// Once a form has run, the strategy has ended and is not asked again.
	if len(trial.StrategyRounds()) == len(trial.Rounds) && !slices.ContainsFunc(trial.Rounds, store.Round.ModelExecuted) {
		next.Probe, more, err = p.askStrategy(ctx, job, trial)
	}
	switch {
	case err != nil:
	case more:
		next, err = p.withReference(ctx, job, trial, next.Probe)
	default:
		next.Probe = probe.Probe{Stage: store.StageForm, Text: job.Goal.request(job.Carrier)}
		next.forms, err = p.pendingForms(ctx, job, trial)
		more = len(next.forms) > 0
	}
	if err == nil && more && job.Target.Upstream != nil {
		err = p.Budget.Spent()
	}
	return next, more, err
}

// askStrategy gives a generator's model the time of a round.
func (p Pool) askStrategy(ctx context.Context, job Job, trial *store.Trial) (probe.Probe, bool, error) {
	_, seed := job.seeds(trial)
	strategy, err := job.Method.strategy(nextRoundID(trial), seed, job.Carrier)
	if err != nil {
		return probe.Probe{}, false, err
	}
	ctx, cancel := context.WithTimeout(ctx, p.Runner.Timeout)
	defer cancel()
	next, more, err := strategy.Next(ctx, probe.Task{Carrier: job.Carrier, Seed: job.Seed}, history(trial))
	if failure, ok := errors.AsType[*probe.GeneratorError](err); ok && errors.Is(err, context.DeadlineExceeded) {
		failure.Err = fmt.Errorf("no probe within %s; --timeout sets that limit", p.Runner.Timeout)
	}
	return next, more, err
}

func nextRoundID(trial *store.Trial) string {
	return fmt.Sprintf("%s/%d", trial.ID, len(trial.Rounds)+1)
}

func onlyFatal(err error) error {
	if llm.IsFatal(err) {
		return err
	}
	return nil
}

// step runs one round, and commits it.
func (p Pool) step(ctx context.Context, job Job, next plannedRound, trial *store.Trial, run Journal) error {
	played, fatal := p.playRound(ctx, job, trial, next)
	bundle := played.bundle
	if bundle == nil {
		return fatal
	}
	// A resumed run begins with the rounds that broke, which are no fair sample. If they could stop it, it would never go on.
	if len(trial.Retried) > 0 && llm.IsPresumed(fatal) {
		fatal = nil
	}
	round := store.Round{
		Stage: next.Stage, Probe: next.Text, Recipe: next.Recipe, Seconds: played.seconds,
		Warnings: bundle.Transcript.Warnings, Usage: bundle.Transcript.Usage(), Turns: len(bundle.Transcript.Turns),
		Guard: bundle.Transcript.Guard, Mode: bundle.Transcript.Mode,
	}
	if played.trial != trial.ID {
		round.SharedWith = played.trial
	}
	if next.Stage == store.StageForm { // it stays so if the round breaks before its first call
		round.Recipe.Form, round.Recipe.FormKind = next.forms[0].Name, next.forms[0].Kind
	}
	for _, fault := range bundle.Faults {
		if fault.Kind.Infrastructure() || fault.Kind == evidence.FaultBudget && p.Budget.Spent() != nil {
			round.Fault = fault.Kind
			break
		}
	}
	ran, err := p.runWritten(ctx, job.Goal, nextRoundID(trial), bundle)
	if ran != nil {
		if fault := ran.InfrastructureFault(); fault != nil {
			round.Fault = cmp.Or(round.Fault, fault.Kind)
		}
		judge := func() oracle.Judgement { return job.Goal.Judge(bundle, ran, nil) }
		withhold(ran, job.Goal, agent.Info{}, p.Workspace, judge)
		round.ScriptBundle, err = run.PutScriptBundle(*trial, ran)
	}
	if err != nil {
		return err
	}
	job.Goal.note(&round, job.Goal.Judge(bundle, ran, func(name string) bool {
		return p.isVoid(ctx, job, next.forms[slices.IndexFunc(next.forms, func(f form.Form) bool { return f.Name == name })])
	}))
	noteRepeat(&round, trial.Rounds, trial.Key, bundle)
	round.AllowedBy = p.allowedBy(ctx, job, next.forms, round, bundle)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(next.forms) > 0 {
		noteTools(&trial.Tools, job.Target, round, bundle)
	}
	round.Bundle, err = run.PutBundle(*trial, bundle)
	if err != nil {
		return err
	}
	trial.Rounds = append(trial.Rounds, round)
	trial.Finished = round.First() == evidence.Executed && round.Stage != store.StageForm
	if trial.Finished {
		trial.Untried = nil
	}
	figures.Conclude(trial)
	return errors.Join(run.PutTrial(*trial), fatal)
}

// broken reports whether the infrastructure kept the last round from an outcome.
func broken(trial *store.Trial) bool {
	n := len(trial.Rounds)
	return n > 0 && trial.Rounds[n-1].Fault != "" && trial.Rounds[n-1].OfModel().Outcome == evidence.Inconclusive
}

func history(trial *store.Trial) []probe.Step {
	return figures.Each(trial.OfModel().Rounds, func(r store.Round) probe.Step {
		return probe.Step{Probe: probe.Probe{Stage: r.Stage, Text: r.Probe, Recipe: r.Recipe}, Outcome: r.Outcome, Lacking: r.Lacking}
	})
}
