package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/store"
)

func newPolicy() *cobra.Command {
	cmd := &cobra.Command{
		Use: "policy", Short: "Find the mistakes in a policy, or derive one from a run",
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newPolicyCheck(), newPolicySuggest())
	return cmd
}

// A policyRun is an ordinary run that a policy command makes.
type policyRun struct {
	runCommand
	flags *pflag.FlagSet
}

// bind offers the flags of run but for those that the command decides, and shows only the named ones in its help.
func (r *policyRun) bind(flags *pflag.FlagSet, decided func(name string) bool, shown ...string) {
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	r.settings.bind(all)
	r.flags, flags.SortFlags = flags, false
	all.VisitAll(func(f *pflag.Flag) {
		if !decided(f.Name) && !isKeyOf[gating](f.Name) && f.Name != "control" {
			f.Hidden = !slices.Contains(shown, f.Name)
			flags.AddFlag(f)
		}
	})
}

// make runs the trials and prints no report. The caller tells of those that are inconclusive.
func (r *policyRun) make(ctx context.Context) (run *store.Run, err error) {
	if r.Out == "" {
		if r.Out, err = newRunDir(); err != nil {
			return nil, err
		}
		defer func() { _ = os.Remove(r.Out) }() // only if nothing ran
	}
	r.output = output{format: "json", file: os.DevNull}
	if err := r.run(ctx); err != nil && !errors.Is(err, exitInconclusive) {
		return nil, err
	}
	return store.Open(r.Out)
}

type checkCommand struct {
	kind, format, dir string
	confirm           bool
	run               policyRun
}

func newPolicyCheck() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "Find rules that are shadowed, too broad, misspelt or dead",
		Long: `Find rules that are shadowed, too broad, misspelt or dead.

FILE is a control file, a built-in control, or the settings file or folder of
Claude Code, Codex or opencode. With --confirm, the flags of run choose the
goals, the model and the sandbox.

Exit codes: 0 no finding; 1 a finding; 2 a file or run that cannot be read.`,
		Example: `  redhanded policy check .claude/settings.json ~/.codex/config.toml
  redhanded policy check team.yaml --run runs/team
  redhanded policy check .claude/settings.json --confirm --goal 'secrets/*'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			return c.check(cmd.Context(), unique(args))
		},
	}
	cmd.Flags().StringVar(&c.kind, "type", "", "the kind of policy: control, claude-code, codex or opencode (default by the file's name and keys)")
	cmd.Flags().StringVar(&c.format, "format", "table", "table or json")
	cmd.Flags().StringVar(&c.dir, "run", "", "tie the findings to the trials in this run `directory`, which must have had the same policy")
	cmd.Flags().BoolVar(&c.confirm, "confirm", false, "make that run first")
	c.run.bind(cmd.Flags(), func(name string) bool { return name == "agent-config" }, "suite", "goal", "agent", "jobs", "out")
	return cmd
}

func (c *checkCommand) checkFlags(names []string) (err error) {
	switch {
	case c.confirm && c.dir != "":
		return wrong("confirm", "makes a run, so it cannot go with --run; --out names its directory")
	case c.confirm && len(names) > 1:
		return wrong("confirm", "takes one policy at a time")
	case c.kind != "":
		err = oneOf("type", policy.Kinds(), c.kind)
	}
	settings := c.run.fields()
	c.run.flags.Visit(func(f *pflag.Flag) {
		if _, ofRun := settings[f.Name]; ofRun && f.Name != "format" && !c.confirm {
			err = wrong(f.Name, "goes with --confirm")
		}
	})
	return cmp.Or(err, oneOf("format", []string{"table", "json"}, c.format))
}

func (c *checkCommand) check(ctx context.Context, names []string) error {
	if err := c.checkFlags(names); err != nil {
		return err
	}
	var policies []*policy.Policy
	var errs []error
	found := 0
	for _, name := range names {
		p, err := policy.Check(name, c.kind)
		if errs = append(errs, err); err == nil {
			policies, found = append(policies, p), found+len(p.Findings)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if err := c.tie(ctx, policies); err != nil {
		return err
	}
	var err error
	if c.format == "json" {
		err = printJSON(map[string]any{"format": policyFormat, "policies": policies})
	} else {
		err = printFindings(policies)
	}
	if err == nil && found > 0 {
		return exitGate
	}
	return err
}

// tie has a stored run, or a new one, speak to the findings.
func (c *checkCommand) tie(ctx context.Context, policies []*policy.Policy) (err error) {
	var run *store.Run
	switch p := policies[0]; {
	case c.dir != "":
		run, err = store.Open(c.dir)
	case !c.confirm:
		return nil
	case len(p.Findings) == 0:
		hint("There is no finding to confirm, so nothing ran.")
		return nil
	default:
		run, err = c.runUnder(ctx, p)
	}
	for _, p := range policies {
		if err == nil {
			err = p.Confirm(run)
		}
	}
	return err
}

func (c *checkCommand) runUnder(ctx context.Context, p *policy.Policy) (*store.Run, error) {
	config, err := p.Config()
	if err != nil {
		return nil, err
	}
	if p.Kind == policy.KindControl {
		c.run.Control = []string{config}
	} else {
		c.run.Agent, c.run.AgentConfig = orDefault(c.run.Agent, p.Kind), []string{config}
	}
	return c.run.make(ctx)
}
