package cluster

import (
	"context"
	"encoding/json"
	"time"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

// longestTrial bounds an attempt at a trial, whatever the settings multiply to.
const longestTrial = 30 * 24 * time.Hour

// NewExecutor connects to the cluster that a plan names, and packs the plan for its workers. It queues nothing.
func NewExecutor(ctx context.Context, plan *run.Plan, say func(string, ...any)) (run.Executor, func(), error) {
	db, err := Connect(ctx, plan.Spec.Cluster, say)
	if err != nil {
		return nil, nil, &spec.Error{Key: "cluster", Err: err}
	}
	sub, err := pack(ctx, plan)
	if err == nil {
		err = sub.checkSecrets(plan.Secrets(), db.pool.Config().ConnConfig.Password)
	}
	if err == nil {
		sub.Lacking, err = plan.MissingForForms(ctx)
	}
	if err != nil {
		db.Close()
		return nil, nil, err
	}
	data, _ := json.Marshal(sub) // plain data
	// The rounds of all jobs so far count against the run's caps.
	var submitted []campaign.Job
	prices := plan.Pool.Budget.Prices()
	return func(ctx context.Context, jobs []campaign.Job, dir *store.Writer, ended func(store.Trial)) error {
		var keys []store.Key
		for _, job := range jobs {
			keys = append(keys, job.Key)
		}
		submitted = append(submitted, jobs...)
		err := db.Submit(ctx, Request{
			Run: dir, Trials: keys, Version: plan.Manifest.Version, Submission: data,
			Limit: trialLimits(jobs, plan.Spec), Finished: ended, Patience: plan.Spec.ClusterWait,
			Prices: prices, Spent: func() (gateway.Spending, error) { return campaign.Spending(submitted, dir, prices) },
		})
		if ctx.Err() != nil {
			say("The workers go on. To stop them: redhanded cluster drop --force --cluster URL %s", dir.Dir)
		}
		return err
	}, db.Close, nil
}

// trialLimits allows each round its time three times over: for the agent, for a script that it
// writes and for the generator. It ends only a trial that hangs.
func trialLimits(jobs []campaign.Job, s spec.Spec) func(store.Key) time.Duration {
	limits := map[string]time.Duration{}
	for _, job := range jobs {
		limit := float64(job.MaxRounds()) * 3 * (float64(s.Timeout) + float64(s.SetupTimeout+time.Minute))
		limits[job.Key.ID] = time.Duration(min(limit, float64(longestTrial)))
	}
	return func(key store.Key) time.Duration { return limits[key.ID] }
}
