package cluster

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/redhanded-project/redhanded/internal/inert"
)

const (
	// rescueAfter is when River starts to look at a running job. It takes one back
	// only past its time limit; the lease takes back those of a dead worker long before.
	rescueAfter = time.Minute
	// retention is how long River keeps a job that has ended. Our own tables hold the results.
	retention = time.Hour
	// stopPatience bounds the handing back of jobs. What is left then comes back by the lease.
	stopPatience = 15 * time.Second
	maxReason    = 300
)

// A shift is one worker's time on one run.
type shift struct {
	river.WorkerDefaults[trialJob]
	lease *lease
	run   posting
	bench Bench
	// quit ends the shift, for a reason.
	quit context.CancelCauseFunc
}

// work takes the run's jobs until another run is the next, or there is a reason to quit.
func (s *shift) work(ctx context.Context) error {
	ctx, s.quit = context.WithCancelCause(ctx)
	defer s.quit(nil)
	workers := river.NewWorkers()
	river.AddWorker(workers, s)
	client, err := river.NewClient(riverpgxv5.New(s.lease.db.pool), &river.Config{
		ID: s.lease.id, Schema: schema, Workers: workers,
		Queues:                      map[string]river.QueueConfig{queueOf(s.run.ID): {MaxWorkers: s.lease.Slots}},
		FetchCooldown:               10 * time.Millisecond,
		JobTimeout:                  rescueAfter,
		RescueStuckJobsAfter:        rescueAfter,
		CompletedJobRetentionPeriod: retention,
		Logger:                      slog.New(slog.NewTextHandler(&queueLog{db: s.lease.db}, &slog.HandlerOptions{Level: slog.LevelError})),
	})
	if err != nil {
		return err
	}
	// Only StopAndCancel hands jobs back at no cost of an attempt, so River must not see ctx end.
	lasting := context.WithoutCancel(ctx)
	if err := s.lease.db.persist(ctx, func() error { return client.Start(lasting) }); err != nil {
		return err
	}
	defer func() {
		stopping, cancel := context.WithTimeout(lasting, stopPatience)
		defer cancel()
		_ = client.StopAndCancel(stopping)
	}()
	for sleep(ctx, pollInterval) == nil {
		next, err := s.lease.next(ctx)
		if err != nil && ctx.Err() == nil {
			return err
		}
		if err == nil && next != s.run && (!s.lease.holdsAny() || s.recalled(ctx)) {
			return nil
		}
	}
	return context.Cause(ctx)
}

// recalled reports whether the rounds under way are of no more use.
func (s *shift) recalled(ctx context.Context) bool {
	_, err := s.lease.db.openJournal(ctx, s.run.ID, s.run.Digest, "")
	return errors.Is(err, errRecalled)
}

func (s *shift) Timeout(job *river.Job[trialJob]) time.Duration { return job.Args.Limit }

func (s *shift) NextRetry(job *river.Job[trialJob]) time.Time {
	return time.Now().Add(time.Duration(job.Attempt*job.Attempt) * time.Second)
}

// Work fails only for the infrastructure, so River never repeats an outcome.
func (s *shift) Work(ctx context.Context, job *river.Job[trialJob]) error {
	defer s.lease.hold(job.ID)()
	fault, err := s.advance(ctx, job.Args.Trial)
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		fault, err = "the database refused a round: "+refused.Message, nil
	}
	switch {
	case err != nil:
		// It is not this trial's fault. The job goes back when the shift ends.
		if ctx.Err() == nil {
			s.quit(err)
		}
		<-ctx.Done()
		return ctx.Err()
	case fault != "":
		return errors.New(inert.Line(fault, maxReason)) // River keeps it as jsonb
	}
	return nil
}

// advance goes on from a rival's round if it is overtaken. The rival has the same
// job, so to return would mark that as done, with the trial unfinished.
func (s *shift) advance(ctx context.Context, trial string) (fault string, err error) {
	for {
		journal, err := s.lease.db.openJournal(ctx, s.run.ID, s.run.Digest, trial)
		if err != nil || journal.finished {
			return "", err
		}
		if fault, err = s.bench.Advance(ctx, trial, journal); !errors.Is(err, errOvertaken) {
			return fault, err
		}
	}
}

// A queueLog passes on River's errors, but for those of an outage, and at most one a minute.
type queueLog struct {
	db   *Database
	said atomic.Int64
}

func (q *queueLog) Write(line []byte) (int, error) {
	if minute := time.Now().Unix() / 60; !q.db.away.Load() && q.said.Swap(minute) != minute {
		q.db.say("The queue reports: %s", strings.TrimSpace(string(line)))
	}
	return len(line), nil
}
