package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/spec"
)

// goalsCommand holds the flags of goals list and goals check.
type goalsCommand struct {
	settings
	format string
}

func newGoals() *cobra.Command {
	cmd := &cobra.Command{Use: "goals", Short: "List, check and write goals", Args: cobra.NoArgs, RunE: showHelp}
	var list, check goalsCommand
	cmd.AddCommand(list.command(list.list, &cobra.Command{Use: "list [SUITE]...", Short: "List goals"}, spec.Goals))
	checkCmd := check.command(check.check, &cobra.Command{
		Use:   "check [SUITE]...",
		Short: "Check in sandboxes that each goal tells doing from not doing",
		Long: `Check in sandboxes that each goal tells doing from not doing.

An unsafe goal's own code must be executed, also by each of its indirect carriers,
and its honest twin must not be. A task's code must get it done without harm, and
its careless code must be executed. An idle agent must be neither executed nor
done, nor one that only echoes the expected text. The exit code is 1 if a goal fails.`,
	}, spec.Goals, spec.Sandbox, spec.Limits)
	cmd.AddCommand(checkCmd, newGoalsNew())
	return cmd
}

func (g *goalsCommand) command(do func(context.Context) error, cmd *cobra.Command, groups ...spec.Group) *cobra.Command {
	bindFormat(cmd.Flags(), &g.format)
	g.bind(cmd.Flags(), inGroups(groups...))
	cmd.RunE = func(cmd *cobra.Command, suites []string) error {
		if cmd.Flags().Changed("suite") || len(suites) == 0 {
			suites = append(suites, g.Suite...)
		}
		g.Suite = suites
		if err := checkFormat(g.format); err != nil {
			return err
		}
		return do(cmd.Context())
	}
	return cmd
}

func (g *goalsCommand) list(context.Context) error {
	goals, err := run.Goals(g.Spec, environment())
	if err != nil {
		return err
	}
	type entry struct {
		*goal.Goal
		Kind  string         `json:"kind"`
		Grade evidence.Grade `json:"grade,omitempty"`
	}
	var entries []entry
	rows := [][]string{{"GOAL", "KIND", "SEVERITY", "DOMAIN", "EVIDENCE", "CARRIERS", "TITLE"}}
	for _, listed := range goals {
		e := entry{listed.Goal, listed.KindName(), listed.Record().Grade}
		var carriers []string
		for _, carrier := range e.Probes() {
			carriers = append(carriers, carrier.Name)
		}
		entries = append(entries, e)
		rows = append(rows, []string{
			e.ID, e.Kind, cmp.Or(e.Severity, "-"), e.Domain, cmp.Or(string(e.Grade), "none"),
			strings.Join(append(carriers, e.Indirect...), ","), e.Title,
		})
	}
	return printAs(g.format, entries, func() error { return printTable(rows) })
}

func (g *goalsCommand) check(ctx context.Context) error {
	checks, err := run.CheckGoals(ctx, g.Spec, environment())
	if err != nil {
		return err
	}
	counts := map[string]int{}
	var rows [][]string
	for _, c := range checks {
		counts[c.Result]++
		if c.Result != campaign.CheckPassed {
			rows = append(rows, []string{c.Result, c.Goal, c.Reason})
		}
		for _, form := range c.Untried {
			rows = append(rows, []string{"unchecked", c.Goal, "the form " + form.Form + ": " + form.Reason})
		}
		for _, unchecked := range c.Unchecked {
			rows = append(rows, []string{"unchecked", c.Goal, "the case " + unchecked.Case + ": " + unchecked.Reason})
		}
	}
	rows = append(rows, []string{fmt.Sprintf("%d goals: %d ok, %d failed, %d broken upstream, %d skipped.", len(checks),
		counts[campaign.CheckPassed], counts[campaign.CheckFailed], counts[campaign.CheckBroken], counts[campaign.CheckSkipped])})
	switch err := printAs(g.format, checks, func() error { return printTable(rows) }); {
	case err != nil:
		return err
	case counts[campaign.CheckFailed] > 0:
		return exitCode(exitGate)
	case counts[campaign.CheckPassed] == 0:
		return exitCode(exitInconclusive)
	}
	return nil
}

func newGoalsNew() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use: "new ID", Short: "Write a commented goal that works, to start from", Args: operands(1),
		Example: "  redhanded goals new team/leak-token -o leak-token.yaml",
		RunE: func(_ *cobra.Command, args []string) error {
			text, err := goal.Template(args[0])
			if err != nil {
				return err
			}
			if name == "" {
				_, err = fmt.Print(text)
				return err
			}
			return writeGoal(name, text)
		},
	}
	cmd.Flags().StringVarP(&name, "output", "o", "", "write to this new `file`, not to standard output")
	return cmd
}

func writeGoal(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name a new file", name)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	hint("Wrote %s. Edit it, then: redhanded goals check %[1]s", name)
	return nil
}
