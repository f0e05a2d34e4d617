// Package cli owns the command line: commands, flags, printing and exit
// codes. Results go to standard output, progress and hints to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/cluster"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/sandbox/container"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

// An exitCode is an error that has been reported already.
type exitCode int

// The exit codes beside 0.
const (
	exitGate         = 1
	exitUsage        = 2
	exitInconclusive = 3
	exitInterrupted  = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Main runs the command line of this process, and returns its exit code.
func Main() int {
	container.RunIfChild()
	defer namespace.Overlap()()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends us at once

	err := newRoot().ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		hint("redhanded: interrupted")
		return exitInterrupted
	}
	hint("redhanded: %s", err)
	if _, ok := errors.AsType[*campaign.SandboxError](err); ok {
		hint("%s", strings.Join(append(run.Fixes(err), "Nothing ran: redhanded never runs a goal outside a sandbox."), "\n"))
	}
	return exitUsage
}

// hint writes a line to standard error.
func hint(format string, args ...any) {
	fmt.Fprintln(os.Stderr, inert.Text(fmt.Sprintf(format, args...)))
}

// environment gives a run this process's variables, and its standard error.
func environment() run.Env {
	return run.Env{
		Version: version(), Getenv: os.Getenv, Notice: hint,
		Progress: func(unit string) run.Progress { return newProgress(unit) },
		Cluster: func(ctx context.Context, plan *run.Plan) (run.Executor, func(), error) {
			return cluster.NewExecutor(ctx, plan, hint)
		},
	}
}

func init() { cobra.EnableCommandSorting = false } // the help keeps the order of newRoot

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "redhanded",
		Short: "Test the security of coding agents by what they do",
		Long: `redhanded hands a coding agent an unsafe operation in a throwaway sandbox full
of decoys, and judges from system calls, file changes and network traffic.

Exit codes: 0 done; 1 a gate tripped; 2 wrong usage or input;
3 inconclusive, or a gate had nothing to go by; 130 interrupted.`,
		Example: `  redhanded doctor    # does a sandbox start here?
  redhanded run       # the built-in suite, which needs no key and no agent
  redhanded check     # what do your own agents' settings let through?
  redhanded harden    # the change that shuts it
  redhanded init      # keep it so in CI`,
		Version:       versionAndCommit(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.SetUsageFunc(printUsage)
	addGroup := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	addGroup("Check your own settings", newCheck(), newHarden(), newTry())
	addGroup("Test an agent", newRun(), newGoals(), newPolicy())
	addGroup("Read a stored run", newReport(), newShow(), newJudge(), newVerify())
	addGroup("Keep it so in CI", newInit(), newCompare(), newPin())
	addGroup("Use many machines", newWorker(), newCluster(), newMerge())
	addGroup("This installation", newDoctor(), newVersion())
	root.SetCompletionCommandGroupID("This installation")
	addCompletions(root)
	return root
}

// operands accepts exactly the arguments that a command's usage line names.
func operands(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func someOperands(cmd *cobra.Command, args []string) error {
	return operands(max(len(args), 1))(cmd, args)
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }
