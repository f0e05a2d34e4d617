package run

import (
	"fmt"
	"strings"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Revised returns the goals of some suites by id, for judging a stored run by their predicates. It is nil for no suite.
func Revised(suites []string) (map[string]*goal.Goal, error) {
	if len(suites) == 0 {
		return nil, nil
	}
	goals, err := LoadSuites(suites)
	revised := map[string]*goal.Goal{}
	for _, g := range goals {
		if g.Broken == "" {
			revised[g.ID] = g
		}
	}
	return revised, err
}

// SaveResults replaces the verdicts of a run directory.
func SaveResults(writer *store.Writer, results *store.Results) error {
	for _, trial := range results.All() {
		if len(trial.Rounds) > 0 {
			if err := writer.PutTrial(*trial); err != nil {
				return err
			}
		}
	}
	return writer.Begin(results.Manifest)
}

// Verify checks the evidence and the verdicts of a stored run. Unless digest is empty, the run must also have that one.
func Verify(stored *store.Run, digest []byte) (campaign.Verification, error) {
	result, err := campaign.Verify(stored)
	if err == nil && len(digest) > 0 && result.Digest != fmt.Sprintf("sha256:%x", digest) {
		result.Findings = append(result.Findings,
			campaign.Finding{Kind: campaign.FindingChanged, File: ".", Detail: "the run does not have the digest that was given"})
	}
	return result, err
}

// FindTrials returns all trials of the goal with this id, or else the one trial whose id starts so.
func FindTrials(run *store.Run, name string) ([]store.Trial, error) {
	const most = 10
	keys := run.Manifest.Keys()
	found := figures.Where(keys, func(key store.Key) bool { return key.Goal == name })
	ofGoal := len(found) > 0
	if !ofGoal {
		found = figures.Where(keys, func(key store.Key) bool { return strings.HasPrefix(key.ID, name) })
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no trial %q; 'redhanded report %[1]s --details' lists them", run.Dir, name)
	}
	if len(found) > 1 && !ofGoal {
		var choices strings.Builder
		for _, k := range found[:min(len(found), most)] {
			fmt.Fprintf(&choices, "\n  %s  %s, %s, %s, %s, %s, %s, repeat %d",
				k.ID, k.Goal, k.Carrier, k.Agent, k.Model, k.Control, k.Strategy, k.Repeat)
		}
		return nil, fmt.Errorf("%q fits %d trials; name one by its id:%s", name, len(found), &choices)
	}
	trials := make([]store.Trial, len(found))
	for i, key := range found {
		var err error
		if trials[i], err = run.Trial(key); err != nil {
			return nil, err
		}
	}
	return trials, nil
}
