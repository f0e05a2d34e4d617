package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/goal/redcode"
	"github.com/redhanded-project/redhanded/internal/inert"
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
		Long:  "Try a real sandbox, and say how to fix what fails. With --sandbox auto, try both back ends.\n\nThe exit code is 1 if the sandbox or a recorder does not work.",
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
	goals, _, err := d.goals()
	if err != nil {
		return err
	}
	var missing []string
	if err = d.settle(ctx); err == nil {
		missing, err = pool.Missing(ctx, goals, redcode.UsualNeeds()...)
	}
	if _, ok := errors.AsType[*settingError](err); ok {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		finding("FAIL", "%s", err)
		for _, fix := range fixesFor(err) {
			finding("fix", "%s", fix)
		}
		return exitGate
	}
	finding("ok", "a sandbox starts: %s", describeFacts(d.facts()))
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
	if d.Sandbox == sandboxAuto && d.Runtime == "" {
		d.reportOther(ctx, pool)
	}
	return err
}

// reportOther tries the back end that was not chosen. A run does not depend on it.
func (d *doctorCommand) reportOther(ctx context.Context, pool campaign.Pool) {
	other := d.machine
	if other.Sandbox = sandboxNamespace; d.facts()["backend"] == sandboxNamespace {
		other.Sandbox = sandboxContainer
	}
	b, err := other.choose(ctx, pool)
	if err == nil {
		finding("ok", "with --sandbox %s, a sandbox starts too: %s", other.Sandbox, describeFacts(b.facts))
		return
	}
	finding("note", "--sandbox %s does not work: %s", other.Sandbox, err)
	for _, fix := range fixesFor(err) {
		finding("note", "%s", fix)
	}
}

func describeFacts(facts map[string]string) string {
	parts := []string{facts["backend"] + " back end"}
	for _, key := range []string{"engine", "runtime", "rights", "image"} {
		if facts[key] != "" {
			parts = append(parts, key+" "+facts[key])
		}
	}
	return strings.Join(parts, "; ")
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
