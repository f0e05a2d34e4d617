package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// A RunStatus is a run in the database.
type RunStatus struct {
	ID, Version      string
	Created          time.Time
	Trials, Finished int
	// Queued counts the jobs that will run, or do.
	Queued int
	// Collected says that a submitter has stored all that the run gave.
	Collected bool
}

// A WorkerStatus is a live worker. Run is empty if it is idle.
type WorkerStatus struct {
	ID, Version string
	Slots       int
	Run         string
}

// Status lists the runs, the oldest first, and the live workers.
func (db *Database) Status(ctx context.Context) ([]RunStatus, []WorkerStatus, error) {
	rows, _ := db.pool.Query(ctx, `SELECT r.id, version, created, count(t.id), count(*) FILTER (WHERE finished),
		(SELECT count(*) FROM redhanded.river_job j WHERE NOT collected AND j.queue = 'run-' || r.id AND `+alive+`), collected
		FROM redhanded.runs r LEFT JOIN redhanded.trials t ON t.run = r.id GROUP BY r.id ORDER BY created`)
	runs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[RunStatus])
	if err != nil {
		return nil, nil, err
	}
	rows, _ = db.pool.Query(ctx, `SELECT id, version, slots, run FROM redhanded.workers WHERE seen + lease > now() ORDER BY id`)
	workers, err := pgx.CollectRows(rows, pgx.RowToStructByPos[WorkerStatus])
	return runs, workers, err
}

// ErrUncollected is the cause of the error for a run that only the database has in full.
var ErrUncollected = errors.New("it has not ended, or no submitter has stored its end")

// Drop removes a run with its jobs and evidence. Only with force does it remove
// one that is not collected, and workers then leave it.
func (db *Database) Drop(ctx context.Context, run string, force bool) error {
	return pgx.BeginFunc(ctx, db.pool, func(tx pgx.Tx) error {
		var collected bool
		switch err := tx.QueryRow(ctx, `SELECT collected FROM redhanded.runs WHERE id = $1 FOR UPDATE`, run).Scan(&collected); {
		case errors.Is(err, pgx.ErrNoRows):
			return fmt.Errorf("the database has no run %s", run)
		case err != nil:
			return err
		case !collected && !force:
			return fmt.Errorf("the run %s stays: %w", run, ErrUncollected)
		}
		var b pgx.Batch
		b.Queue(`DELETE FROM redhanded.river_job WHERE queue = $1`, queueOf(run))
		b.Queue(`DELETE FROM redhanded.runs WHERE id = $1`, run)
		return tx.SendBatch(ctx, &b).Close()
	})
}
