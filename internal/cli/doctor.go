package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/spec"
)

func newDoctor() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try a real sandbox, and say how to fix what fails",
		Long: `Try a real sandbox, and say how to fix what fails. With --sandbox auto, try both back ends.

The exit code is 1 if the sandbox or a recorder does not work.`,
		Args: operands(0),
		RunE: func(cmd *cobra.Command, _ []string) error { return diagnose(cmd.Context(), s.Spec) },
	}
	s.bind(cmd.Flags(), inGroups(spec.Goals, spec.Sandbox, spec.Limits))
	return cmd
}

func diagnose(ctx context.Context, s spec.Spec) error {
	var failed error
	err := run.Diagnose(ctx, s, environment(), func(mark run.Mark, format string, args ...any) {
		fmt.Printf("%-5s %s\n", mark, inert.Text(fmt.Sprintf(format, args...)))
		if mark == run.MarkFail {
			failed = exitCode(exitGate)
		}
	})
	return cmp.Or(err, failed)
}
