package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/scratch"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Preparer rebuilds submitted runs on a worker, within what its operator allows.
type Preparer struct {
	own       spec.Spec
	env       run.Env
	allowance *allowance
}

// NewPreparer takes from own the settings that each worker has for itself: its jobs and its guest.
func NewPreparer(own spec.Spec, allowed Allowed, env run.Env) (*Preparer, error) {
	if err := own.Check(); err != nil {
		return nil, err
	}
	if own.Guest != "" {
		own.Guest = layers.RealPath(own.Guest)
		if own.Guest == "" {
			return nil, spec.Errorf("guest", "there is no such file")
		}
	}
	allowance, err := newAllowance(allowed, env)
	return &Preparer{own, env, allowance}, err
}

// A preparedPlan is a submitter's run, rebuilt on a worker.
type preparedPlan struct {
	plan *run.Plan
	jobs map[string]campaign.Job
	// removeFiles removes the submission's folder.
	removeFiles func()
}

// Prepare rebuilds a run in a new folder. All of its relative paths start there, so that none leads to the operator's files.
func (p *Preparer) Prepare(ctx context.Context, assignment Assignment) (PreparedRun, error) {
	var sub submission
	if err := json.Unmarshal(assignment.Submission, &sub); err != nil {
		return nil, fmt.Errorf("the run's submission is damaged: %w", err)
	}
	dir, remove, err := scratch.Make(os.TempDir(), "redhanded-worker-")
	if err != nil {
		return nil, err
	}
	plan, err := p.open(ctx, &sub, dir, assignment.Account)
	if err != nil {
		remove()
		return nil, err
	}
	prepared := &preparedPlan{plan: plan, jobs: map[string]campaign.Job{}, removeFiles: remove}
	err = sub.agreesWith(ctx, plan)
	if err == nil {
		err = prepared.take(ctx, assignment.Trials)
	}
	if err != nil {
		prepared.Close()
		return nil, err
	}
	return prepared, nil
}

func (p *Preparer) open(ctx context.Context, sub *submission, dir string, account gateway.Account) (*run.Plan, error) {
	s, err := spec.DecodeForWorker(sub.Settings)
	if err != nil {
		return nil, err
	}
	if err := p.allowance.check(s); err != nil {
		return nil, err
	}
	if err := sub.unpack(dir); err != nil {
		return nil, err
	}
	s.Jobs, s.Guest = p.own.Jobs, p.own.Guest
	env := p.env
	env.Dir, env.Transport = dir, p.allowance.servers
	env.Remote = &run.Remote{
		AgentSettings: sub.AgentSettings, Account: account, KeyFor: p.allowance.servers.KeyFor,
		Confine: func(start sandbox.Start) sandbox.Start { return p.allowance.confine(start, env.Getenv("PATH")) },
	}
	if sub.Manifest.Settings["workspace"] != "" || len(sub.Workspace) > 0 {
		env.Remote.Workspace = append([]guest.WorkspaceFile{}, sub.Workspace...)
	}
	return run.Open(ctx, s, env)
}

// agreesWith compares a worker's plan with the submitter's.
func (s *submission) agreesWith(ctx context.Context, plan *run.Plan) error {
	theirs := s.Manifest
	theirs.Settings = maps.Clone(theirs.Settings)
	for key, value := range plan.Manifest.Settings {
		moved := strings.Contains(value, shippedDir+"/") && spec.KeyOf(key).Travel != spec.TravelsAsText
		if _, has := theirs.Settings[key]; has && moved { // it counts by its content
			theirs.Settings[key] = value
		}
	}
	if differences := run.Differences(theirs, plan.Manifest); len(differences) > 0 {
		return fmt.Errorf("from the submitter to this worker, %s", strings.Join(differences, "; "))
	}
	missing, err := plan.MissingForForms(ctx)
	missing = slices.DeleteFunc(missing, func(need string) bool { return slices.Contains(s.Lacking, need) })
	if err != nil || len(missing) == 0 {
		return err
	}
	return fmt.Errorf("its sandbox lacks %s, which the submitter's has (%s)",
		strings.Join(missing, ", "), campaign.InstallHint(missing))
}

// take keeps the jobs of these trials, if this machine can run them all.
func (p *preparedPlan) take(ctx context.Context, trials []string) error {
	planned := slices.Concat(p.plan.Jobs, p.plan.Harmless)
	slices.Sort(trials)
	for _, job := range planned {
		p.jobs[job.Key.ID] = job
	}
	wanted := slices.DeleteFunc(planned, func(job campaign.Job) bool {
		_, found := slices.BinarySearch(trials, job.Key.ID)
		return !found
	})
	if len(wanted) < len(trials) {
		return fmt.Errorf("%d of the run's trials are not in the plan that its settings give here", len(trials)-len(wanted))
	}
	return p.plan.Pool.CanRun(ctx, wanted)
}

// Advance implements PreparedRun.
func (p *preparedPlan) Advance(ctx context.Context, id string, journal campaign.Journal) (fault string, err error) {
	job, ok := p.jobs[id]
	if !ok {
		return "", fmt.Errorf("the trial %q is not in the plan that the run's settings give here", id)
	}
	trial, err := p.plan.Pool.Advance(ctx, job, journal)
	if err != nil || trial.Finished || p.plan.Pool.Budget.Spent() != nil {
		return "", err
	}
	// A machine on which no sandbox starts any more must not use up the attempts of every trial.
	if n := len(trial.Rounds); n > 0 && trial.Rounds[n-1].Fault == evidence.FaultSandbox {
		_, err = p.plan.Pool.Missing(ctx, nil)
	}
	return "unfinished: " + trial.Cause, err
}

// Boundary implements PreparedRun.
func (p *preparedPlan) Boundary() *store.Boundary {
	boundary := *p.plan.Manifest.Boundary
	boundary.ToolServers = nil // the same everywhere, and large
	return &boundary
}

// Close implements PreparedRun.
func (p *preparedPlan) Close() {
	p.plan.Close()
	p.removeFiles()
}
