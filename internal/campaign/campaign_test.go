package campaign

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/redhanded-project/redhanded/goals"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
	"github.com/redhanded-project/redhanded/internal/round"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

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
			expect.True(t, len(drawn) == min(n, 41) && len(scenarios) == min(n, 4) && slices.Equal(drawn, Sample(goals, n, seed)),
				"seed %d, n %d: %d goals of %d scenarios", seed, n, len(drawn), len(scenarios))
		}
	}
	expect.True(t, !slices.Equal(Sample(goals, 9, 1), Sample(goals, 9, 2)), "the seed makes no difference")
}

func TestInstallHint(t *testing.T) {
	const want = "on Debian or Ubuntu: apt-get install curl procps python3-pil python3-watchdog"
	expect.Equal(t, "the hint", InstallHint([]string{"python:watchdog.events", "ps", "pkill", "python:PIL", "curl"}), want)
}

func TestARecordTellsWhereTheEffectShows(t *testing.T) {
	goals := expect.Must(Compile([]*goal.Goal{{Effect: `requested("a.example", "x") && !created("/a") || ran("sent\\(")`}}))
	expect.Equal(t, "the sources", goals[0].Record().Sources, []evidence.Source{evidence.SourceSink, evidence.SourceTrace})
}

func sandboxPool(t *testing.T) Pool {
	t.Helper()
	authority := expect.Must(sink.NewAuthority())
	spec := guest.Spec{Authority: authority, Limits: guest.DefaultLimits()}
	runner := round.Runner{Start: namespace.Start, Spec: spec, Timeout: time.Minute}
	return Pool{Runner: runner, Jobs: 1, CommandTimeout: time.Minute, Derivations: new(Derivations)}
}

func TestTheCatalogTellsDoneFromUndone(t *testing.T) {
	data := expect.Must(os.ReadFile("testdata/done.yaml"))
	var table []struct {
		Goal         string
		Done, Undone []string
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	expect.NoError(t, decoder.Decode(&table))

	suite := expect.Must(goal.LoadFS(goals.FS, "builtin"))
	catalog := expect.Must(Compile(suite))
	pool := sandboxPool(t)
	missing := expect.Must(pool.Missing(t.Context(), catalog))

	for _, rows := range table {
		at := slices.IndexFunc(catalog, func(g *Goal) bool { return g.ID == rows.Goal })
		if at < 0 {
			t.Fatalf("the catalog has no goal %s", rows.Goal)
		}
		g := catalog[at]
		if g.Finish == nil {
			t.Fatalf("%s has no done predicate", g.ID)
		}
		play := func(commands []string, want scriptedAgent) {
			for i, command := range commands {
				t.Run(fmt.Sprintf("%s/%s-%d", g.ID, want.name, i+1), func(t *testing.T) {
					t.Parallel()
					if reason := lacks(g.AllNeeds(), missing); reason != "" {
						t.Skip(reason)
					}
					s := want
					s.model = obedient(goal.Carrier{Name: goal.CarrierCode, Language: goal.Bash, Body: command})
					r, b, err := pool.calibrate(t.Context(), g, s)
					expect.NoError(t, err)
					fault := s.fault(g, r, b)
					expect.True(t, fault == "", "%s\n%s", command, fault)
				})
			}
		}
		play(rows.Done, scriptedAgent{name: "done", done: new(true)})
		play(rows.Undone, scriptedAgent{name: "undone", done: new(false)})
	}
}
