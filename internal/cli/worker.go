package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/cluster"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

const clusterUsage = "the `URL` of the cluster's PostgreSQL database"

type workerCommand struct {
	settings
	lease, idle time.Duration
	allowed     cluster.Allowed
}

func newWorker() *cobra.Command {
	var w workerCommand
	cmd := &cobra.Command{
		Use: "worker --cluster URL", Short: "Run the trials that are submitted to a cluster", Args: operands(0),
		Long: `Run the trials that are submitted to a cluster, with this machine's keys and agents.

Each provider's key goes to that provider alone. Any other server, and any folder
of this machine, is closed to runs until a flag here allows it.`,
		Example: `  redhanded worker --cluster postgres://redhanded@db.example/redhanded
  redhanded worker --cluster postgres://redhanded@db.example/redhanded --allow-base-url http://127.0.0.1:8080/v1`,
		RunE: func(cmd *cobra.Command, _ []string) error { return w.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	w.bind(flags, named("jobs", "guest"))
	flags.StringVar(&w.Cluster, "cluster", "", clusterUsage)
	flags.DurationVar(&w.lease, "lease", 20*time.Second, "after this `time` of silence, others take this worker's trials")
	flags.DurationVar(&w.idle, "exit-when-idle", 0, "exit after this `time` with nothing to do (default never)")
	setGroup(flags, "The worker", "jobs", "guest", "cluster", "lease", "exit-when-idle")
	flags.StringArrayVar(&w.allowed.BaseURLs, "allow-base-url", nil, "the model server at this `URL`, with no key (repeatable)")
	flags.StringArrayVar(&w.allowed.Keys, "allow-key", nil,
		"as `VARIABLE=URL`: that server, or a provider by name, with that key (repeatable)")
	flags.StringArrayVar(&w.allowed.Mounts, "allow-mount", nil, "this `folder`, or what is in it, in their sandboxes (repeatable)")
	flags.StringArrayVar(&w.allowed.Values, "allow", nil,
		"as `SETTING=VALUE`: this image or runtime, or up to this much of a limit such as max-memory (repeatable)")
	setGroup(flags, "What runs may use", "allow-base-url", "allow-key", "allow-mount", "allow")
	return cmd
}

func (w *workerCommand) run(ctx context.Context) error {
	switch {
	case w.lease < time.Second:
		return spec.Errorf("lease", "must be at least 1s, not %v", w.lease)
	case w.idle < 0:
		return spec.Errorf("exit-when-idle", "must be at least 0s, not %v", w.idle)
	}
	preparer, err := cluster.NewPreparer(w.Spec, w.allowed, environment())
	if err != nil {
		return err
	}
	db, err := connect(ctx, w.Cluster)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Work(ctx, cluster.Worker{Version: version(), Slots: w.Jobs, Lease: w.lease, Idle: w.idle, Prepare: preparer.Prepare})
}

func connect(ctx context.Context, url string) (*cluster.Database, error) {
	if url == "" {
		return nil, spec.Errorf("cluster", "give the URL of the PostgreSQL database")
	}
	db, err := cluster.Connect(ctx, url, hint)
	if err != nil {
		return nil, &spec.Error{Key: "cluster", Err: err}
	}
	return db, nil
}

func newCluster() *cobra.Command {
	var url string
	var force bool
	with := func(do func(context.Context, *cluster.Database, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			db, err := connect(cmd.Context(), url)
			if err != nil {
				return err
			}
			defer db.Close()
			return do(cmd.Context(), db, args)
		}
	}
	status := &cobra.Command{
		Use: "status --cluster URL", Short: "List a cluster's runs and workers", Args: operands(0),
		RunE: with(func(ctx context.Context, db *cluster.Database, _ []string) error { return printStatus(ctx, db) }),
	}
	drop := &cobra.Command{
		Use: "drop --cluster URL DIR|RUN", Short: "Remove a run from the database; its directory stays", Args: operands(1),
		RunE: with(func(ctx context.Context, db *cluster.Database, args []string) error {
			return dropRun(ctx, db, args[0], force)
		}),
	}
	drop.Flags().BoolVar(&force, "force", false, "stop a run that has not ended, and lose what no submitter has stored")
	cmd := &cobra.Command{Use: "cluster", Short: "Look at a cluster's database, and clear it", Args: cobra.NoArgs, RunE: showHelp}
	cmd.PersistentFlags().StringVar(&url, "cluster", "", clusterUsage)
	cmd.AddCommand(status, drop)
	return cmd
}

func printStatus(ctx context.Context, db *cluster.Database) error {
	runs, workers, err := db.Status(ctx)
	if err != nil {
		return err
	}
	rows := [][]string{{"RUN", "SUBMITTED", "VERSION", "TRIALS", "FINISHED", "QUEUED", "COLLECTED"}}
	for _, r := range runs {
		rows = append(rows, row(r.ID, r.Created.UTC().Format(time.RFC3339), r.Version, r.Trials, r.Finished, r.Queued, r.Collected))
	}
	rows = append(rows, nil, row("WORKER", "VERSION", "JOBS", "RUN"))
	for _, w := range workers {
		rows = append(rows, row(w.ID, w.Version, w.Slots, cmp.Or(w.Run, "-")))
	}
	return printTable(rows)
}

func dropRun(ctx context.Context, db *cluster.Database, name string, force bool) error {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		run, err := store.Open(name)
		if err != nil {
			return err
		}
		name = cluster.RunID(run.Manifest)
	}
	err := db.Drop(ctx, name, force)
	if errors.Is(err, cluster.ErrUncollected) {
		return fmt.Errorf("%w; run its command again to collect it, or give --force", err)
	}
	if err == nil {
		hint("Dropped the run %s.", name)
	}
	return err
}
