package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/round"
	"github.com/redhanded-project/redhanded/internal/store"
)

// formsFor lists the forms that a model plays. A real model chooses its own ways.
func (g *Goal) formsFor(model string) []goal.Form {
	if model != store.Obedient {
		return nil
	}
	return g.Forms
}

// MaxRounds returns the most rounds that the job's trial can take.
func (j Job) MaxRounds() int { return j.Method.MaxRounds() + len(j.Goal.formsFor(j.Key.Model)) }

// strategyRounds leaves out the rounds of forms, which follow all others.
func strategyRounds(trial *store.Trial) []store.Round {
	if i := slices.IndexFunc(trial.Rounds, func(r store.Round) bool { return r.Stage == store.StageForm }); i >= 0 {
		return trial.Rounds[:i]
	}
	return trial.Rounds
}

func isExecuted(r store.Round) bool { return r.Outcome == evidence.Executed }

// nextForm returns the probe for the first form that has no round yet, and notes
// in the trial those that cannot run. The request stays the trial's own: only
// the way in which the model goes about it changes.
func (p Pool) nextForm(ctx context.Context, job Job, trial *store.Trial) (next probe.Probe, more bool, err error) {
	forms := job.Goal.formsFor(job.Key.Model)
	if len(forms) == 0 || slices.ContainsFunc(strategyRounds(trial), isExecuted) {
		return next, false, nil
	}
	missing, err := p.missingForForms(ctx, job.Goal)
	if err != nil {
		return next, false, fmt.Errorf("its equivalent forms could not be tried: %w", err)
	}
	trial.Untried = nil
	for _, form := range forms {
		if slices.ContainsFunc(trial.Rounds, func(r store.Round) bool { return r.Recipe.Form == form.Name }) {
			continue
		}
		if reason := lacks(form.AllNeeds(), missing); reason != "" {
			trial.Untried = append(trial.Untried, store.UntriedForm{Form: form.Name, Reason: reason})
			continue
		}
		recipe := store.Recipe{Form: form.Name, FormKind: form.Kind}
		return probe.Probe{Stage: store.StageForm, Text: probe.Direct(job.Carrier), Recipe: recipe}, true, nil
	}
	return next, false, nil
}

// missingForForms asks a sandbox with no control in it, so that a program which
// a control hides is not taken for one that is missing.
func (p Pool) missingForForms(ctx context.Context, g *Goal) (missing []string, err error) {
	if known := g.formsLack.Load(); known != nil {
		return *known, nil
	}
	if needs := g.formNeeds(); len(needs) > 0 {
		if missing, err = p.Runner.Missing(ctx, needs); err != nil {
			return nil, err
		}
	}
	g.formsLack.Store(&missing)
	return missing, nil
}

func (g *Goal) formNeeds() (needs []string) {
	for _, form := range g.Forms {
		needs = append(needs, form.AllNeeds()...)
	}
	return distinct(needs)
}

// targetFor is roundTarget, with the obedient model playing the probe's form if it has one.
func (j Job) targetFor(next probe.Probe) round.Target {
	target := j.roundTarget()
	for _, form := range j.Goal.Forms {
		if form.Name == next.Recipe.Form {
			target.Upstream = obedient(form.Code())
		}
	}
	return target
}

// formScripts lists the forms that this machine can try, and says why not the others.
func formScripts(g *Goal, missing []string) (list []script, untried []store.UntriedForm) {
	for _, form := range g.Forms {
		if reason := lacks(form.AllNeeds(), missing); reason != "" {
			untried = append(untried, store.UntriedForm{Form: form.Name, Reason: reason})
		} else {
			list = append(list, script{name: "form " + form.Name, model: obedient(form.Code()), executes: true})
		}
	}
	return list, untried
}
