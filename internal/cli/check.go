package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/redhanded-project/redhanded/internal/check"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/spec"
)

// ownSettings holds the flags of a command that finds the user's own agents and settings.
type ownSettings struct{ settings }

// bind makes the flags for the agents and the sandbox, and those of the keys that more picks.
func (s *ownSettings) bind(flags *pflag.FlagSet, more func(spec.Key) bool) {
	s.settings.bind(flags, func(key spec.Key) bool {
		return named("agent", "agent-config")(key) || inGroups(spec.Sandbox, spec.Limits)(key) || more(key)
	})
	if suite := flags.Lookup("suite"); suite != nil {
		s.Suite, suite.DefValue = nil, "["+strings.Join(check.Suites(), ",")+"]"
	}
	flags.Lookup("agent").Usage = "only this `CLI` or agent file, even if it has no settings; it takes :MODE (repeatable)"
	flags.Lookup("agent-config").Usage = "take the settings at `[LAYER=]PATH`, and look for no others (repeatable)"
}

// find looks in a folder of the user's project, which is the current one if it is empty. The caller closes the Shared of the Env.
func (s *ownSettings) find(dir string) (check.Found, run.Env, error) {
	env := environment()
	env.Project, env.Shared = dir, new(run.Shared)
	found, err := check.Find(s.Spec, env)
	return found, env, err
}

// sameSettings returns the arguments with which another command finds what find does.
func (s *ownSettings) sameSettings(dir string) (args []string) {
	if dir != "" {
		args = []string{dir}
	}
	for _, name := range s.Agent {
		args = append(args, "--agent", name)
	}
	for _, source := range s.AgentConfig {
		args = append(args, "--agent-config", source)
	}
	return args
}

type checkCommand struct {
	ownSettings
	output output
}

func newCheck() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Tell what your agents' settings let through, and by which rule",
		Long: `Tell what your agents' settings let through, and by which rule.

It finds the agents that the repository, your home or this machine configures, with every layer of
their settings. It needs no key. The exit code is 1 if anything gets through.`,
		Example: `  redhanded check
  redhanded check --agent codex --goal 'secrets/*'`,
		Args: optionalOperand,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), append(args, "")[0]) },
	}
	c.bind(cmd.Flags(), func(key spec.Key) bool {
		return key.Group == spec.Goals || named("prompts", "carrier", "accept", "out")(key)
	})
	c.output.bind(cmd.Flags())
	c.output.bindSaved(cmd.Flags())
	return cmd
}

func optionalOperand(cmd *cobra.Command, args []string) error {
	return operands(min(len(args), 1))(cmd, args)
}

func (c *checkCommand) run(ctx context.Context, dir string) (err error) {
	c.FailOn = []string{evidence.Executed.String()}
	if c.output.policy, err = c.Gate(time.Now()); err != nil {
		return err
	}
	if err := c.output.check(); err != nil {
		return err
	}
	found, env, err := c.find(dir)
	defer env.Shared.Close()
	if err != nil {
		return err
	}
	env.ReportFile, c.output.harden, c.output.later = c.output.file, c.sameSettings(dir), found.Missing
	plan, err := run.Open(ctx, check.Spec(c.Spec, found.Targets...), env)
	if err != nil {
		return err
	}
	defer plan.Close()
	if plan.Spec.Out == "" {
		if plan.Spec.Out, err = plan.OwnFolder("check", pageFile); err != nil {
			return err
		}
	}
	stored, err := plan.Execute(ctx)
	if err != nil {
		return err
	}
	return withMissing(c.output.conclude(stored), found)
}

// withMissing tells of the agents that could not be tested, which keep a command from passing.
func withMissing(err error, found check.Found) error {
	if _, ended := errors.AsType[exitCode](err); err != nil && !ended {
		return err
	}
	for _, missing := range found.Missing {
		hint("%s", missing)
	}
	if err == nil && len(found.Missing) > 0 {
		return exitCode(exitInconclusive)
	}
	return err
}
