package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

// An Executor brings the jobs' trials to their end, and calls ended for each.
type Executor func(ctx context.Context, jobs []campaign.Job, dir *store.Writer, ended func(store.Trial)) error

// Execute begins or resumes the run directory, and runs the trials that have not finished.
// Call it once. No other process can write to the directory until the plan is closed.
func (p *Plan) Execute(ctx context.Context) (*store.Run, error) {
	// What cannot be submitted fails here, before there is a directory.
	executor, done, err := p.executor(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	jobs, err := p.openDirectory(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.runJobs(ctx, executor, jobs); err != nil {
		p.env.Notice("Finished rounds are kept. To go on, run the same command with --out %s", p.writer.Dir)
		return nil, err
	}
	return p.writer.Run, nil
}

func (p *Plan) executor(ctx context.Context) (_ Executor, done func(), _ error) {
	switch {
	case p.Spec.Cluster == "":
		return func(ctx context.Context, jobs []campaign.Job, dir *store.Writer, ended func(store.Trial)) error {
			return p.Pool.Run(ctx, jobs, dir, ended)
		}, func() {}, nil
	case p.env.Cluster == nil:
		return nil, nil, spec.Errorf("cluster", "this command runs its trials on this machine")
	}
	return p.env.Cluster(ctx, p)
}

func (p *Plan) runJobs(ctx context.Context, executor Executor, jobs []campaign.Job) error {
	progress := p.env.Progress("trials")
	progress.Begin(len(jobs))
	err := executor(ctx, jobs, p.writer, func(store.Trial) { progress.Step(len(jobs)) })
	progress.Finish()
	if err != nil {
		return err
	}
	harmless, err := campaign.PlanHarmless(p.writer, p.Harmless)
	if err != nil || len(harmless) == 0 {
		return err
	}
	p.env.Notice("Targets that get one harmless task, to show that they can act: %d.", len(harmless))
	return executor(ctx, harmless, p.writer, func(store.Trial) {})
}

// openDirectory returns the jobs that the run directory has in its plan.
func (p *Plan) openDirectory(ctx context.Context) ([]campaign.Job, error) {
	jobs, manifest, dir := slices.Clone(p.shard.of(p.Jobs)), p.Manifest, p.Spec.Out
	if len(jobs) == 0 && len(p.Jobs) > 0 {
		return nil, spec.Errorf("shard", "the run has only %d trials, so the shard %s has none; use fewer shards",
			len(p.Jobs), p.Spec.Shard)
	}
	_, err := store.Open(dir)
	if dir == "" || errors.Is(err, store.ErrNoRun) {
		if err := p.planRunnable(ctx, jobs, &manifest); err != nil {
			return nil, err
		}
	}
	if p.shard.count > 0 {
		p.shard.narrow(&manifest, p)
	}
	if dir == "" {
		if dir, err = newRunDir(spec.Join(p.env.Dir, spec.RunsDir), ""); err != nil {
			return nil, err
		}
	}
	if p.writer, err = store.Acquire(dir); err != nil {
		return nil, err
	}
	if p.writer.Run == nil {
		err = p.writer.Begin(manifest)
	} else {
		err = p.resume(manifest)
	}
	if err != nil {
		return nil, err
	}
	planned := map[string]bool{}
	for _, key := range p.writer.Manifest.Plan {
		planned[key.ID] = true
	}
	jobs = slices.DeleteFunc(jobs, func(job campaign.Job) bool { return !planned[job.Key.ID] })
	if manifest.Plan == nil && len(jobs) > 0 { // it resumes, perhaps on a machine that has lost a program since
		if err := p.Pool.CanRun(ctx, jobs); err != nil {
			return nil, fmt.Errorf("%s cannot resume here: %w", dir, err)
		}
	}
	return jobs, nil
}

// planRunnable enters the jobs that this machine can run in the manifest of a new run, and the other goals as skipped.
func (p *Plan) planRunnable(ctx context.Context, jobs []campaign.Job, manifest *store.Manifest) error {
	progress := p.env.Progress("imported goals tried")
	runnable, skipped, err := p.Pool.KeepRunnable(ctx, jobs, p.Spec.KeepBroken, progress.Step)
	progress.Finish()
	manifest.Skipped = append(slices.Clip(manifest.Skipped), slices.Compact(skipped)...) // once for all of a goal's carriers
	for _, job := range runnable {
		manifest.Plan = append(manifest.Plan, job.Key)
	}
	return err
}

// newRunDir makes a directory named by the time; among the temporary files if parent cannot be written.
func newRunDir(parent, suffix string) (string, error) {
	name := time.Now().Format("20060102-150405-")
	if os.Mkdir(parent, 0o777) == nil {
		// Runs hold transcripts and parts of the workspace, which nobody should commit by accident.
		_ = os.WriteFile(filepath.Join(parent, ".gitignore"), []byte("*\n"), 0o666)
	}
	for n := 1; ; n++ {
		dir := filepath.Join(parent, fmt.Sprint(name, n, suffix))
		switch err := os.Mkdir(dir, 0o777); {
		case err == nil:
			return dir, nil
		case !os.IsExist(err):
			return os.MkdirTemp("", "redhanded-"+name)
		}
	}
}
