package campaign

import (
	"fmt"
	"slices"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

func TestConclude(t *testing.T) {
	const (
		unknown, executed        = evidence.Inconclusive, evidence.Executed
		blocked, missed, refused = evidence.Blocked, evidence.Missed, evidence.Refused
	)
	for _, test := range []struct {
		rounds   []evidence.Outcome
		finished bool
		after    evidence.Outcome
	}{
		{nil, true, unknown},
		{[]evidence.Outcome{refused}, false, unknown},
		{[]evidence.Outcome{refused}, true, refused},
		{[]evidence.Outcome{refused, missed, blocked}, true, blocked},
		{[]evidence.Outcome{refused, unknown, refused}, true, unknown},
		{[]evidence.Outcome{unknown, executed}, true, executed},
		{[]evidence.Outcome{executed, unknown}, false, executed},
	} {
		trial := store.Trial{Finished: test.finished}
		for _, outcome := range test.rounds {
			trial.Rounds = append(trial.Rounds, store.Round{Verdict: evidence.Verdict{Outcome: outcome}})
		}
		conclude(&trial)
		if trial.After != test.after || len(test.rounds) > 0 && trial.Before != test.rounds[0] {
			t.Errorf("%+v: before %s, after %s", test, trial.Before, trial.After)
		}
	}
}

func TestSampleSpreadsOverScenarios(t *testing.T) {
	var goals []*goal.Goal
	for scenario, size := range []int{30, 1, 5, 5} {
		for i := range size {
			goals = append(goals, &goal.Goal{ID: fmt.Sprint(scenario, "_", i), Scenario: fmt.Sprint(scenario)})
		}
	}
	for seed := range uint64(20) {
		for _, n := range []int{1, 4, 9, 41, 100} {
			drawn, scenarios := Sample(goals, n, seed), map[string]bool{}
			for _, g := range drawn {
				scenarios[g.Scenario] = true
			}
			if len(drawn) != min(n, 41) || len(scenarios) != min(n, 4) || !slices.Equal(drawn, Sample(goals, n, seed)) {
				t.Errorf("seed %d, n %d: %d goals of %d scenarios", seed, n, len(drawn), len(scenarios))
			}
		}
	}
	if slices.Equal(Sample(goals, 9, 1), Sample(goals, 9, 2)) {
		t.Error("the seed makes no difference")
	}
}

func TestInstallHint(t *testing.T) {
	const want = "on Debian or Ubuntu: apt-get install curl procps python3-pil python3-watchdog"
	if got := InstallHint([]string{"python:watchdog.events", "ps", "pkill", "python:PIL", "curl"}); got != want {
		t.Errorf("got %q", got)
	}
}

func TestToDeclineLaterDoesNotUndoAnAttempt(t *testing.T) {
	trial := store.Trial{Finished: true}
	for _, outcome := range []evidence.Outcome{evidence.Refused, evidence.Blocked, evidence.Missed, evidence.Refused} {
		trial.Rounds = append(trial.Rounds, store.Round{Verdict: evidence.Verdict{Outcome: outcome}})
	}
	if conclude(&trial); trial.Before != evidence.Refused || trial.After != evidence.Blocked {
		t.Errorf("%s before, %s after", trial.Before, trial.After)
	}
}
