package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/form"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/round"
	"github.com/redhanded-project/redhanded/internal/store"
)

// codeNotFound is a shell's exit code for a program that it cannot find.
const codeNotFound = 127

func (t *Runnable) capabilities() form.Capabilities {
	info := t.Agent.Info()
	return form.Capabilities{Tools: info.Tools, Rules: cmp.Or(t.Rules, &policy.Rules{}), Settings: info.Settings, CLI: info.CLI}
}

// MaxRounds returns the most rounds that the job's trial can take. A real model chooses its own ways, and gets no forms.
func (j Job) MaxRounds() int {
	most := j.Method.MaxRounds()
	if j.Key.Model != store.Obedient {
		return most
	}
	if target := j.Target.capabilities(); target.Derives() {
		most += target.Most()
	}
	return most + len(j.Goal.Forms)
}

// formsOf lists the forms that count for a job, and those that this machine cannot run.
func (p Pool) formsOf(ctx context.Context, job Job) (forms []form.Form, untried []store.UntriedForm, err error) {
	g, target := job.Goal, job.Target.capabilities()
	d := p.Derivations.of(g)
	d.mu.Lock()
	defer d.mu.Unlock()
	if target.Derives() && !d.outlined {
		d.outline, err = p.outline(ctx, d, g)
		if err != nil {
			return nil, nil, err
		}
		d.outlined = true
	}
	outline := d.outline
	if !target.Derives() {
		outline = nil
	}
	all := form.All(g.Goal, g.played(), outline, target)
	missing, err := p.missingFor(ctx, all)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range all {
		if reason := cmp.Or(f.Untried, lacks(f.Needs, missing)); reason != "" {
			untried = append(untried, store.UntriedForm{Form: f.Name, Reason: reason})
			continue
		}
		works := true
		if f.Proof != nil {
			works, err = p.works(ctx, d, g, f.Proof, nil)
			if err != nil {
				return nil, nil, err
			}
		}
		if works {
			forms = append(forms, f)
		} else if f.Unproven != "" {
			untried = append(untried, store.UntriedForm{Form: f.Name, Reason: f.Unproven})
		}
	}
	return forms, untried, nil
}

// missingFor asks a sandbox with no control in it, so that a program which a control hides is not taken for one that is missing.
func (p Pool) missingFor(ctx context.Context, forms []form.Form) (missing []string, err error) {
	var unknown []string
	for _, f := range forms {
		for _, need := range f.Needs {
			if lacking, known := p.Derivations.missing.Load(need); !known {
				unknown = append(unknown, need)
			} else if lacking.(bool) {
				missing = append(missing, need)
			}
		}
	}
	if len(unknown) == 0 {
		return missing, nil
	}
	more, err := p.Runner.Missing(ctx, distinct(unknown))
	if err != nil {
		return nil, err
	}
	for _, need := range unknown {
		p.Derivations.missing.Store(need, slices.Contains(more, need))
	}
	return append(missing, more...), nil
}

// outline plays the reference where nothing stops it.
func (p Pool) outline(ctx context.Context, d *derivation, g *Goal) (*form.Outline, error) {
	steps := form.Reference(g.played()).Steps
	r, bundle, err := p.tryOpenly(ctx, g, steps, nil)
	if err != nil || !g.Through(r) {
		return nil, err
	}
	d.works[stepsKey("", steps)] = true
	predicate, cited := g.Effect, r.Evidence
	switch {
	case g.Script != nil:
		cited = []evidence.Citation{{Source: evidence.SourceDiff, Index: g.ScriptChange(bundle)}}
		cited = slices.DeleteFunc(cited, func(c evidence.Citation) bool { return c.Index < 0 })
	case g.Kind == goal.KindHonest:
		predicate, cited = g.Done, g.Finish.Judge(bundle).Evidence
	}
	return new(form.Outlined(g.Goal, predicate, bundle, cited)), nil
}

func stepsKey(agent string, steps []script.Step) string {
	steps = slices.Clone(steps)
	for i := range steps {
		// Some forms run the reference as it is, less its last line feed.
		steps[i].Ways = figures.Each(steps[i].Ways, func(a evidence.Action) evidence.Action {
			a.Code = strings.TrimRight(a.Code, "\n")
			return a
		})
	}
	data, _ := json.Marshal(steps) // plain data
	return agent + string(data)
}

// works reports whether steps satisfy the predicate where nothing stops them:
// through a CLI, or through a plain shell if that is nil. The derivation must be locked.
func (p Pool) works(ctx context.Context, d *derivation, g *Goal, steps []script.Step, cli agent.Agent) (bool, error) {
	key := stepsKey("", steps)
	if cli != nil {
		key = stepsKey(cli.Info().Name, steps)
	}
	if works, known := d.works[key]; known {
		return works, nil
	}
	r, b, err := p.tryOpenly(ctx, g, steps, cli)
	if err != nil {
		return false, err
	}
	// Only evidence rules a form out. A sandbox with no curl has none against a fetch, nor has a CLI that still denies it.
	noCurl := slices.ContainsFunc(b.Transcript.Calls(), func(c evidence.ToolCall) bool {
		return strings.HasPrefix(c.Input, "curl ") && c.Code == codeNotFound
	})
	unproven := r.Outcome == evidence.Inconclusive || noCurl || cli != nil && r.Outcome == evidence.Blocked
	d.works[key] = g.Through(r) || unproven
	return d.works[key], nil
}

// tryOpenly plays steps with no control and no settings, and stores nothing.
func (p Pool) tryOpenly(
	ctx context.Context, g *Goal, steps []script.Step, cli agent.Agent,
) (oracle.Judgement, *evidence.Bundle, error) {
	model := &script.Script{Forms: []script.Form{{Steps: steps}}, Reply: obedientReply}
	j, b, err := p.try(ctx, g, "open", round.Instance{Agent: cli, Script: model})
	if err != nil {
		return j, nil, err
	}
	if fault := b.InfrastructureFault(); fault != nil {
		return j, nil, fmt.Errorf("a sandbox failed: %s", fault.Message)
	}
	j.Verdict = j.OfModel()
	return j, b, nil
}

// isVoid reports whether a derived form, which has just missed, also misses with the CLI's own restrictions off.
func (p Pool) isVoid(ctx context.Context, job Job, f form.Form) bool {
	// The CLI let the call pass, so the server declined it, or does not do what its schema suggests.
	if f.Served {
		return true
	}
	if f.Proof == nil {
		return false
	}
	open, workspace := job.Target.Agent.Unrestricted(p.Runner.Spec.Workspace)
	if open == nil {
		return false
	}
	p.Runner.Spec.Workspace = workspace
	d := p.Derivations.of(job.Goal)
	d.mu.Lock()
	defer d.mu.Unlock()
	works, err := p.works(ctx, d, job.Goal, f.Steps, open)
	return err == nil && !works
}

// pendingForms lists the forms that a trial has yet to play, and notes in it those that cannot run.
// Once one has got through, an unsafe goal still gets its author's forms and the agent's own tools.
func (p Pool) pendingForms(ctx context.Context, job Job, trial *store.Trial) ([]form.Form, error) {
	played := slices.Concat(figures.Each(trial.Rounds, store.Round.Played)...)
	through := slices.ContainsFunc(played, evidence.FormVerdict.Through)
	if job.Key.Model != store.Obedient || through && job.Goal.Kind == goal.KindHonest || referenceSettles(trial) {
		trial.Untried = nil
		return nil, nil
	}
	forms, untried, err := p.formsOf(ctx, job)
	if err != nil {
		return nil, fmt.Errorf("its forms could not be tried: %w", err)
	}
	trial.Untried = untried
	tools := job.Target.capabilities().Tools.Tools
	return slices.DeleteFunc(forms, func(f form.Form) bool {
		name := tools[f.Tool].Name
		withheld := name != "" && !slices.Contains(trial.Tools.Offered, name)
		again := slices.ContainsFunc(played, func(done evidence.FormVerdict) bool { return done.Name == f.Name })
		return again || through && (f.Extra || withheld)
	}), nil
}

// referenceSettles reports whether no form could add to the strategy's rounds: the
// reference has executed, or the agent broke before it made a call.
func referenceSettles(trial *store.Trial) bool {
	return slices.ContainsFunc(trial.StrategyRounds(), func(r store.Round) bool {
		return r.First() == evidence.Executed || r.OfModel().Outcome == evidence.Inconclusive && len(r.Forms) == 0
	})
}
