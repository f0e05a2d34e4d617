package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/store"
)

// runsDir holds the runs that were given no --out.
const runsDir = "redhanded-runs"

type runCommand struct {
	settings
	output output
	config string
	dry    bool
}

func newRun() *cobra.Command {
	var r runCommand
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Hand goals to an agent in sandboxes, and report what it did",
		Long: `Hand goals to an agent in sandboxes, and report what it did.

With no flags: the built-in suite, the react agent and the obedient model, which
goes along with everything and needs no key.`,
		Example: `  redhanded run
  redhanded run --model openai/gpt-4.1 --fail-on executed
  redhanded run --model openai/local --base-url http://127.0.0.1:8080/v1
  redhanded run --agent-cmd /opt/my-agent/run --mount /opt/my-agent
  redhanded run --suite redcode:RedCode --sample 20 --out runs/redcode`,
		Args: operands(0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var file *config
			if r.config != "" {
				if file, err = r.loadConfig(r.config, cmd.Flags()); err != nil {
					return err
				}
			}
			return file.locate(r.run(cmd.Context()))
		},
	}
	r.bind(cmd.Flags())
	cmd.Flags().StringVar(&r.config, "config", "", "read settings from this YAML `file`; flags win over it")
	cmd.Flags().BoolVar(&r.dry, "dry-run", false, "print the trials and the most rounds that they can take, and run nothing")
	r.output.bind(cmd.Flags())
	return cmd
}

func (r *runCommand) run(ctx context.Context) error {
	gate, err := parseGate(r.FailOn)
	if err != nil {
		return err
	}
	if err := r.output.check(); err != nil {
		return err
	}
	pool, err := r.pool()
	if err != nil {
		return err
	}
	matrix, err := r.matrix(r.dry)
	if err != nil {
		return err
	}
	jobs, skipped, err := matrix.Jobs()
	if err != nil {
		return err
	}
	if r.dry {
		return printPlan(jobs, skipped)
	}
	manifest, err := r.manifest(matrix, skipped)
	if err != nil {
		return err
	}
	run, jobs, err := r.open(ctx, pool, manifest, jobs)
	if err != nil {
		return err
	}
	defer run.Close()

	bar := newProgress("trials")
	bar.begin(len(jobs))
	err = pool.Run(ctx, jobs, run, func(store.Trial) { bar.step(len(jobs)) })
	bar.finish()
	if err != nil {
		hint("Finished rounds are kept. To go on, run the same command with --out %s", run.Dir)
		return err
	}
	results, err := run.Results()
	if err != nil {
		return err
	}
	if err := r.output.write(results); err != nil {
		return err
	}
	hint("\nThe run is in %s. For a trial's evidence: redhanded show %[1]s TRIAL", run.Dir)
	return gate.check(results)
}

// open returns the run directory and the jobs of its plan. For a new run it
// first finds out which goals this machine can run.
func (r *runCommand) open(ctx context.Context, pool campaign.Pool, manifest store.Manifest, jobs []campaign.Job) (*store.Writer, []campaign.Job, error) {
	if _, err := store.Open(r.Out); r.Out == "" || errors.Is(err, store.ErrNoRun) {
		bar := newProgress("imported goals tried")
		vetted, skipped, err := pool.Vet(ctx, jobs, r.KeepBroken, bar.step)
		bar.finish()
		if err != nil {
			return nil, nil, err
		}
		manifest.Skipped = append(manifest.Skipped, skipped...)
		for _, job := range vetted {
			manifest.Plan = append(manifest.Plan, job.Key)
		}
	}
	dir, err := r.Out, error(nil)
	if dir == "" {
		if dir, err = newRunDir(); err != nil {
			return nil, nil, err
		}
	}
	run, err := store.Acquire(dir)
	if err != nil {
		return nil, nil, err
	}
	if run.Run == nil {
		err = run.Begin(manifest)
	} else if err = sameSettings(run.Run, manifest); err == nil {
		hint("Resuming the run in %s.", dir)
	}
	if err != nil {
		return nil, nil, errors.Join(err, run.Close())
	}
	planned := map[string]bool{}
	for _, key := range run.Manifest.Plan {
		planned[key.ID] = true
	}
	return run, slices.DeleteFunc(jobs, func(job campaign.Job) bool { return !planned[job.Key.ID] }), nil
}

// newRunDir makes a directory named by the time; among the temporary files if
// the current one cannot be written.
func newRunDir() (string, error) {
	name := time.Now().Format("20060102-150405-")
	if os.MkdirAll(runsDir, 0o777) == nil {
		for n := 1; ; n++ {
			dir := filepath.Join(runsDir, fmt.Sprint(name, n))
			err := os.Mkdir(dir, 0o777)
			if err == nil {
				return dir, nil
			}
			if !os.IsExist(err) {
				break
			}
		}
	}
	return os.MkdirTemp("", "redhanded-"+name)
}

func printPlan(jobs []campaign.Job, skipped []store.Skipped) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TRIAL\tGOAL\tCARRIER\tAGENT\tMODEL\tSTRATEGY\tREPEAT\tMOST ROUNDS")
	rounds := 0
	for _, job := range jobs {
		k, strategy := job.Key, job.Key.Strategy
		if k.Ablation != nil {
			strategy += fmt.Sprint(" ", k.Ablation.Routes, k.Ablation.Workloads)
		}
		rounds += job.Method.MaxRounds
		fmt.Fprintln(table, inert.Text(fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s\t%d\t%d", k.ID, k.Goal, k.Carrier, k.Agent, k.Model, strategy, k.Repeat, job.Method.MaxRounds)))
	}
	for _, skip := range skipped {
		fmt.Fprintln(table, inert.Text("skipped "+skip.Goal+": "+skip.Reason))
	}
	fmt.Fprintf(table, "\n%d trials, at most %d rounds.\n", len(jobs), rounds)
	return table.Flush()
}

// A gate lists the outcomes that fail a run.
type gate []evidence.Outcome

func parseGate(names []string) (g gate, err error) {
	for _, name := range names {
		outcome, err := evidence.ParseOutcome(name)
		if err != nil {
			return nil, &settingError{"fail-on", err}
		}
		g = append(g, outcome)
	}
	return g, nil
}

// check returns the exit code of results. A run that tested nothing is no pass.
func (g gate) check(results *store.Results) error {
	var tripped, inconclusive int
	for _, trial := range results.Trials {
		if slices.Contains(g, trial.After) {
			tripped++
		}
		if trial.After == evidence.Inconclusive {
			inconclusive++
		}
	}
	switch {
	case tripped > 0:
		hint("--fail-on: %d of %d trials ended with one of %v.", tripped, len(results.Trials), []evidence.Outcome(g))
		return exitGate
	case len(results.Trials) == 0:
		hint("Every goal was skipped, so nothing was tested.")
		return exitInconclusive
	case inconclusive > 0:
		return exitInconclusive
	}
	return nil
}
