package cluster

import (
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// attempts bounds the tries at a trial that the infrastructure breaks, or whose
// worker dies. An outcome is never tried again.
const attempts = 4

// alive is the SQL for "the job j will run, or does".
const alive = `j.state IN ('available', 'running', 'retryable', 'scheduled')`

// queueOf names a run's queue. Each has its own, so a worker takes only what it can run.
func queueOf(run string) string { return "run-" + run }

// trialJob asks that a trial be brought to its end, from its committed rounds.
type trialJob struct {
	Run   string `json:"run" river:"unique"`
	Trial string `json:"trial" river:"unique"`
	// Limit is in the job, since River's rescuer may run on a worker that does not know the run.
	Limit time.Duration `json:"limit"`
}

func (trialJob) Kind() string { return "trial" }

// InsertOpts lets a trial have one job at a time, however often it is submitted.
func (j trialJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueOf(j.Run), MaxAttempts: attempts, UniqueOpts: river.UniqueOpts{
		ByArgs: true,
		ByState: []rivertype.JobState{
			rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled,
		},
	}}
}
