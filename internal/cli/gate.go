package cli

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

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
