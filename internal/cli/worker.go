package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/cluster"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/scratch"
	"github.com/redhanded-project/redhanded/internal/store"
)

const clusterUsage = "the `URL` of the cluster's PostgreSQL database"

type workerCommand struct {
	url, guest  string
	jobs        int
	lease, idle time.Duration
	allow       allowance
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
	flags.SortFlags = false
	flags.StringVar(&w.url, "cluster", "", clusterUsage)
	flags.IntVar(&w.jobs, "jobs", defaultSettings().Jobs, "sandboxes at once")
	flags.StringVar(&w.guest, "guest", "", "the Linux build of this redhanded to run in containers, if that `file` is not beside this one")
	flags.DurationVar(&w.lease, "lease", 20*time.Second, "how long this worker may be silent before others take its trials")
	flags.DurationVar(&w.idle, "exit-when-idle", 0, "exit after so long with nothing to do (default never)")
	w.allow.bind(flags)
	return cmd
}

func (w *workerCommand) run(ctx context.Context) error {
	err := cmp.Or(atLeast("jobs", w.jobs, 1), atLeast("lease", w.lease, time.Second), atLeast("exit-when-idle", w.idle, 0), w.allow.enforce())
	if err != nil {
		return err
	}
	if w.guest != "" {
		if w.guest = realPath(w.guest); w.guest == "" {
			return wrong("guest", "there is no such file")
		}
	}
	db, err := connect(ctx, w.url)
	if err != nil {
		return err
	}
	defer db.Close()
	dir, remove, err := scratch.Make(os.TempDir(), "redhanded-worker-")
	if err != nil {
		return err
	}
	defer remove()
	if err := os.Chdir(dir); err != nil {
		return err
	}
	return db.Work(ctx, cluster.Worker{Version: version(), Slots: w.jobs, Lease: w.lease, Idle: w.idle, Prepare: w.prepare})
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
	cmd := &cobra.Command{Use: "cluster", Short: "Look at a cluster's database, and clear it", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.PersistentFlags().StringVar(&url, "cluster", "", clusterUsage)
	cmd.AddCommand(status, drop)
	return cmd
}

func printStatus(ctx context.Context, db *cluster.Database) error {
	runs, workers, err := db.Status(ctx)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tSUBMITTED\tVERSION\tTRIALS\tFINISHED\tQUEUED\tCOLLECTED")
	for _, r := range runs {
		fmt.Fprintln(table, inert.Text(fmt.Sprintf("%s\t%s\t%s\t%d\t%d\t%d\t%t",
			r.ID, r.Created.UTC().Format(time.RFC3339), r.Version, r.Trials, r.Finished, r.Queued, r.Collected)))
	}
	fmt.Fprintln(table, "\nWORKER\tVERSION\tJOBS\tRUN")
	for _, w := range workers {
		fmt.Fprintln(table, inert.Text(fmt.Sprintf("%s\t%s\t%d\t%s", w.ID, w.Version, w.Slots, cmp.Or(w.Run, "-"))))
	}
	return table.Flush()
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
