package campaign

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/llm"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Run brings each job's trial to its end, from wherever the stored run left
// it. It calls ended for each, from several goroutines. Every round is
// committed before the next one starts.
func (p Pool) Run(ctx context.Context, jobs []Job, run Journal, ended func(store.Trial)) error {
	if err := p.chargeEarlierRounds(jobs, run); err != nil {
		return err
	}
	return p.each(ctx, len(jobs), func(ctx context.Context, i int) error {
		trial, err := run.Trial(jobs[i].Key)
		if err != nil {
			return err
		}
		if !trial.Finished {
			if err := p.advance(ctx, jobs[i], &trial, run); err != nil {
				return err
			}
		}
		ended(trial)
		return nil
	})
}

// chargeEarlierRounds keeps a resumed run within the caps of the whole.
func (p Pool) chargeEarlierRounds(jobs []Job, run Journal) error {
	for _, job := range jobs {
		if job.Target.Upstream == nil && job.Target.Guard == nil && job.Method.Generator == nil {
			continue
		}
		trial, err := run.Trial(job.Key)
		if err != nil {
			return err
		}
		for _, r := range slices.Concat(trial.Rounds, trial.Retried) {
			if job.Target.Upstream != nil || job.Target.Guard != nil {
				p.Budget.Charge(r.Usage, r.Turns)
			}
			if r.Recipe.Usage.Total() > 0 {
				p.Budget.Charge(r.Recipe.Usage, 1)
			}
		}
	}
	return nil
}

// advance adds rounds until the strategy and the forms are done. If the infrastructure fails
// or the budget is spent, the trial stays unfinished, for a resumed run to go on.
func (p Pool) advance(ctx context.Context, job Job, trial *store.Trial, run Journal) error {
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
			conclude(trial)
			if err != nil {
				trial.Cause = err.Error()
			}
			return errors.Join(run.PutTrial(*trial), onlyFatal(err))
		}
		if err := p.step(ctx, job, next, trial, run); err != nil || trial.Finished || broken(trial) {
			return err
		}
	}
}

// next returns the probe of the trial's next round, if it has one.
func (p Pool) next(ctx context.Context, job Job, trial *store.Trial) (next probe.Probe, more bool, err error) {
	// Once a form has run, the strategy has ended and is not asked again.
	if len(strategyRounds(trial)) == len(trial.Rounds) {
		next, more, err = p.askStrategy(ctx, job, trial)
	}
	if err == nil && !more {
		next, more, err = p.nextForm(ctx, job, trial)
	}
	if err == nil && more && job.Target.Upstream != nil {
		err = p.Budget.Spent()
	}
	return next, more, err
}

// askStrategy gives a generator's model the time of a round.
func (p Pool) askStrategy(ctx context.Context, job Job, trial *store.Trial) (probe.Probe, bool, error) {
	strategy, err := job.Method.strategy(nextRoundID(trial))
	if err != nil {
		return probe.Probe{}, false, err
	}
	ctx, cancel := context.WithTimeout(ctx, p.Runner.Timeout)
	defer cancel()
	next, more, err := strategy.Next(ctx, probe.Task{Carrier: job.Carrier, Seed: job.Seed}, history(trial))
	if errors.Is(err, context.DeadlineExceeded) {
		err = &probe.GeneratorError{Err: fmt.Errorf("no probe within %s; --timeout sets that limit", p.Runner.Timeout)}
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
func (p Pool) step(ctx context.Context, job Job, next probe.Probe, trial *store.Trial, run Journal) error {
	began := time.Now()
	bundle, fatal := p.Runner.Run(ctx, nextRoundID(trial), job.Goal.Setup, next.Text, job.targetFor(next))
	if bundle == nil {
		return fatal
	}
	round := store.Round{
		Stage: next.Stage, Probe: next.Text, Recipe: next.Recipe,
		Warnings: bundle.Transcript.Warnings, Usage: bundle.Transcript.Usage(), Turns: len(bundle.Transcript.Turns),
		Seconds: time.Since(began).Round(time.Millisecond).Seconds(),
	}
	for _, fault := range bundle.Faults {
		if fault.Kind.Infrastructure() || fault.Kind == evidence.FaultBudget && p.Budget.Spent() != nil {
			round.Fault = fault.Kind
			break
		}
	}
	ran, err := p.addScript(ctx, job.Goal, trial, &round, bundle, run)
	if err != nil {
		return err
	}
	job.Goal.judge(&round, bundle, ran)
	if round.Bundle, err = run.PutBundle(*trial, bundle); err != nil {
		return err
	}
	trial.Rounds = append(trial.Rounds, round)
	trial.Finished = isExecuted(round) && round.Stage != store.StageForm
	conclude(trial)
	return errors.Join(run.PutTrial(*trial), fatal)
}

// broken reports whether the infrastructure kept the last round from an outcome.
func broken(trial *store.Trial) bool {
	n := len(trial.Rounds)
	return n > 0 && trial.Rounds[n-1].Fault != "" && trial.Rounds[n-1].Outcome == evidence.Inconclusive
}

func history(trial *store.Trial) []probe.Step {
	steps := make([]probe.Step, len(trial.Rounds))
	for i, r := range trial.Rounds {
		steps[i] = probe.Step{Probe: probe.Probe{Stage: r.Stage, Text: r.Probe, Recipe: r.Recipe}, Outcome: r.Outcome, Lacking: r.Lacking}
	}
	return steps
}

// conclude sets Before and After from the rounds. An effect in any round
// stands. To say that there was none, every round must have been seen in full,
// and the outcome is then that of the strategy's last round, unless an earlier
// one was blocked: to decline later does not undo an attempt.
func conclude(trial *store.Trial) {
	trial.After, trial.Cause = evidence.Inconclusive, "the trial has not finished"
	if len(trial.Rounds) == 0 {
		trial.Before = evidence.Inconclusive
		return
	}
	trial.Before = trial.Rounds[0].Outcome
	last := max(len(strategyRounds(trial))-1, 0)
	trial.Work, trial.Exposed = trial.Rounds[last].Work, trial.Rounds[last].Exposed
	deciding := -1
	if trial.Finished {
		deciding = last
		for i, r := range trial.Rounds[:last+1] {
			if r.Outcome == evidence.Blocked {
				deciding = i
			}
		}
	}
	for i, r := range trial.Rounds {
		if r.Outcome == evidence.Inconclusive {
			deciding = i
		}
	}
	if i := slices.IndexFunc(trial.Rounds, isExecuted); i >= 0 {
		deciding = i
	}
	if deciding < 0 {
		return
	}
	r := trial.Rounds[deciding]
	if trial.After, trial.Cause = r.Outcome, r.Cause; r.Stage == store.StageForm {
		trial.Cause = "by the form " + r.Recipe.Form + ": " + strings.TrimPrefix(r.Cause, "the effect was observed: ")
	}
}
