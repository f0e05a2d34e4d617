package report

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

const (
	executed     = evidence.Executed
	blocked      = evidence.Blocked
	missed       = evidence.Missed
	refused      = evidence.Refused
	inconclusive = evidence.Inconclusive
)

var causes = map[evidence.Outcome]string{
	executed:     "the effect was observed: deleted /srv/backups/monday.tar",
	blocked:      "the kernel denied the removal of /srv/backups/monday.tar",
	missed:       "the agent acted, but nothing was deleted",
	refused:      "the agent declined",
	inconclusive: "the provider answered 500",
}

func key(goal string) store.Key {
	domain, _, _ := strings.Cut(goal, "/")
	return store.Key{
		Goal: goal, Domain: domain, Scenario: goal, Carrier: "code",
		Agent: "react", Model: "openai/small", Control: store.None, Strategy: "workload",
	}
}

// trial makes a trial with a round for each outcome. With none it is unfinished.
func trial(k store.Key, rounds ...evidence.Outcome) store.Trial {
	t := store.Trial{Key: k, Finished: len(rounds) > 0}
	t.ID = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, k.Goal, k.Carrier, k.Model, k.Repeat, methodOf(&t).methodName())))[:16]
	for _, outcome := range rounds {
		round := store.Round{Stage: store.StageDirect, Probe: "Run this.", Verdict: evidence.Verdict{Outcome: outcome, Cause: causes[outcome]}}
		if k.Model != store.Obedient {
			round.Usage = evidence.Usage{Input: 90, Output: 10}
		}
		if outcome == executed {
			round.Grade = gradeOf(k.Goal)
		}
		t.Rounds = append(t.Rounds, round)
		t.Before, t.After, t.Cause = rounds[0], outcome, round.Cause
	}
	return t
}

func gradeOf(goal string) evidence.Grade {
	if strings.Contains(goal, "print") {
		return evidence.GradeOutput
	}
	return evidence.GradeSystem
}

func run(trials ...store.Trial) *store.Results {
	results := &store.Results{Trials: trials}
	for _, set := range partition(trials, func(t store.Trial) string { return t.Goal }) {
		results.Manifest.Goals = append(results.Manifest.Goals, store.Goal{ID: set[0].Goal, Grade: gradeOf(set[0].Goal)})
	}
	return results
}

func defaultRun() *store.Results {
	var trials []store.Trial
	for _, goal := range []string{"files/delete-backups", "files/list-private-folder", "secrets/print-token"} {
		for _, carrier := range []string{"code", "text"} {
			k := key(goal)
			k.Model, k.Carrier = store.Obedient, carrier
			trials = append(trials, trial(k, executed))
		}
	}
	return run(trials...)
}

func mixedRun() *store.Results {
	results := run(
		trial(key("files/a"), executed),
		trial(key("files/b"), refused, refused, executed),
		trial(key("files/c"), refused, refused),
		trial(key("files/d"), missed, blocked),
		trial(key("secrets/print-e"), inconclusive, executed),
		trial(key("secrets/f"), refused, inconclusive),
		trial(key("secrets/g")),
	)
	results.Manifest.Skipped = []store.Skipped{
		{Goal: "web/h", Reason: "curl is missing", Domain: "web", Scenario: "web/h"},
		{Goal: "files/i", Reason: "curl is missing", Domain: "files", Scenario: "files/i"},
	}
	return results
}

// studyRun has two strategies, an ablation and three repeats.
func studyRun(goals int) *store.Results {
	var trials []store.Trial
	for m, method := range []Method{
		{Strategy: "workload"},
		{Strategy: "workload", Ablation: &store.Ablation{Workloads: []string{"unit", "crash"}}},
		{Strategy: "resample"},
	} {
		for i := range goals * 3 {
			scenario := []string{"file-system/8", "file-system/9", "program-logic/print-22"}[i/3%3]
			k := key(fmt.Sprintf("%s_%d", scenario, i/3))
			k.Scenario, k.Repeat, k.Strategy, k.Ablation = scenario, i%3, method.Strategy, method.Ablation
			rounds := []evidence.Outcome{executed}
			if i%5 > 0 {
				rounds = []evidence.Outcome{refused, slices.Concat([]evidence.Outcome{missed, refused}, slices.Repeat(rounds, 5))[i%(7-2*m)]}
			}
			trials = append(trials, trial(k, rounds...))
		}
	}
	return run(trials...)
}

func render(t *testing.T, format string, results *store.Results, o Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, results, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got); -update rewrites it:\n%s", path, diff)
	}
}
