package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

// gating holds the settings that decide the exit code. None of them changes a result.
type gating struct {
	FailOn []string `yaml:"fail-on"`
}

func (s *gating) bind(flags *pflag.FlagSet) {
	flags.StringSliceVar(&s.FailOn, "fail-on", nil, "exit 1 if a trial ends with this `outcome` (repeatable)")
}

// anchor passes each setting that is a path to beside.
func (s *gating) anchor(func(*string)) {}

// ciCommands lists the commands that serve a pipeline.
func ciCommands() []*cobra.Command { return nil }

// A gate lists the outcomes that fail a run.
type gate []evidence.Outcome

func (s *gating) gate() (g gate, err error) {
	for _, name := range s.FailOn {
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
		// A task of which it cannot be told whether it was done is no pass either.
		if trial.After == evidence.Inconclusive || trial.After != evidence.Executed && trial.Done == nil && trial.DoneCause != "" {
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
