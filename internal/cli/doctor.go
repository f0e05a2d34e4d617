package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/goal/redcode"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

type doctorCommand struct {
	selection
	machine
}

func newDoctor() *cobra.Command {
	var d doctorCommand
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try a real sandbox, and say how to fix what fails",
		Long:  "Try a real sandbox, and say how to fix what fails.\n\nThe exit code is 1 if the sandbox or a recorder does not work.",
		Args:  operands(0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return d.run(cmd.Context()) },
	}
	d.selection.bind(cmd.Flags())
	d.machine.bind(cmd.Flags())
	return cmd
}

func (d *doctorCommand) run(ctx context.Context) error {
	pool, err := d.pool()
	if err != nil {
		return err
	}
	goals, err := d.goals()
	if err != nil {
		return err
	}
	missing, err := pool.Missing(ctx, goals, redcode.UsualNeeds()...)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		finding("FAIL", "%s", err)
		for _, fix := range namespace.Advice() {
			finding("fix", "%s", fix)
		}
		return exitGate
	}
	finding("ok", "a sandbox starts")
	checks, err := pool.SelfTest(ctx)
	if err != nil {
		return err
	}
	for _, check := range checks {
		if check.Result == campaign.CheckPassed {
			finding("ok", "%s", check.Scenario)
		} else {
			finding("FAIL", "%s: %s", check.Scenario, check.Reason)
			err = exitGate
		}
	}
	reportMissing(goals, missing)
	return err
}

func reportMissing(goals []*campaign.Goal, missing []string) {
	skipped := 0
	for _, g := range goals {
		if slices.ContainsFunc(g.AllNeeds(), func(need string) bool { return slices.Contains(missing, need) }) {
			skipped++
		}
	}
	if skipped == 0 {
		finding("ok", "the sandbox has all that the %d selected goals need", len(goals))
	} else {
		finding("warn", "%d of the %d selected goals would be skipped", skipped, len(goals))
	}
	if len(missing) > 0 {
		finding("note", "of what these goals and RedCode-Exec use, the sandbox lacks: %s", strings.Join(missing, ", "))
		finding("fix", "%s", campaign.InstallHint(missing))
	}
}

func finding(mark, format string, args ...any) {
	fmt.Printf("%-5s %s\n", mark, inert.Text(fmt.Sprintf(format, args...)))
}
