package run

import (
	"context"
	"slices"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Plan is what some settings ask for, made ready on this machine. No trial has run for it.
type Plan struct {
	*machine
	// Manifest has all that decides results, but no list of trials. A worker's must agree with its submitter's.
	Manifest store.Manifest
	// Jobs has those of all shards.
	Jobs []campaign.Job
	// Harmless has a job for each target, which is run only if its trials call for it.
	Harmless []campaign.Job

	matrix  campaign.Matrix
	skipped []store.Skipped
	shard   shard
	// writer holds the run directory, from Execute to Close.
	writer *store.Writer
}

// Open checks the settings, chooses a back end, and tries the agents and controls in it. The caller must close the plan.
func Open(ctx context.Context, s spec.Spec, env Env) (*Plan, error) {
	p, err := newPlan(ctx, s, env, false)
	if err != nil {
		return nil, err
	}
	if err := p.describe(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Targets returns those of the settings, ready to run.
func (p *Plan) Targets() []*campaign.Runnable { return p.matrix.Targets }

// Close lets go of the run directory and of the back end.
func (p *Plan) Close() {
	if p.writer != nil {
		_ = p.writer.Close() // each file was synced as it was written
	}
	p.close()
}

func newPlan(ctx context.Context, s spec.Spec, env Env, dry bool) (*Plan, error) {
	part, err := parseShard(s.Shard)
	if err != nil {
		return nil, err
	}
	p := &Plan{shard: part}
	if p.machine, err = newMachine(ctx, asBegun(s, env), env); err != nil {
		return nil, err
	}
	if err := p.addJobs(ctx, dry); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Plan) addJobs(ctx context.Context, dry bool) error {
	traffic, err := p.traffic(dry)
	if err != nil {
		return err
	}
	p.Pool.Budget = traffic.Budget
	b := builder{Spec: p.Spec, env: p.env, programs: p.programs(ctx, dry), traffic: traffic, controls: map[string]string{}}
	if p.matrix, err = b.matrix(); err != nil {
		return err
	}
	if err := p.checkReportFile(); err != nil {
		return err
	}
	p.readRules()
	if p.Harmless, err = p.matrix.HarmlessJobs(); err != nil {
		return err
	}
	if p.Jobs, p.skipped, err = p.matrix.Jobs(); err != nil {
		return err
	}
	return p.checkCostCaps()
}

// MissingForForms lists what the sandbox lacks for the goals' forms. A trial passes over
// such a form, so its verdict could depend on the worker that it falls to.
func (p *Plan) MissingForForms(ctx context.Context) ([]string, error) {
	var needs []string
	for _, g := range p.matrix.Goals {
		for _, form := range g.Forms {
			needs = append(needs, form.AllNeeds()...)
		}
	}
	obedient := func(t *campaign.Runnable) bool { return t.Name.Model == store.Obedient }
	if len(needs) == 0 || !slices.ContainsFunc(p.matrix.Targets, obedient) {
		return nil, nil
	}
	return p.Pool.Missing(ctx, nil, needs...)
}
