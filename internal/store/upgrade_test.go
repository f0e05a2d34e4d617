package store

import (
	"errors"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

func TestWhatAnOlderReleaseStoredAsSentencesIsRecovered(t *testing.T) {
	const cause = "the effect was observed: pid 7 unlink /srv/a"
	dir, old := t.TempDir(), Trial{Key: Key{ID: "0a"}, Cause: cause}
	w := expect.Must(Acquire(dir))
	expect.NoError(t, w.Begin(Manifest{
		Skipped: []Skipped{{Reason: "it has none of the carriers asked for"}, {Reason: "no curl"}},
		Goals:   []Goal{{Effect: `sent("a")`}, {Effect: `created("absent(")`}},
		Agents:  []Agent{{Name: "codex", Mode: "read-only"}, {Name: "claude-code:sandbox"}, {Name: "codex:bypass"}},
	}))
	ref, err := w.PutBundle(old, &evidence.Bundle{Format: evidence.Format, Faults: []evidence.Fault{
		{Message: "the agent left processes running, which were ended: sleep"}, {Message: "out of time"},
	}})
	expect.NoError(t, err)
	old.Rounds = []Round{
		{Verdict: evidence.Verdict{Cause: cause}, Warnings: []string{"claude-code ran in the mode default, and not in auto"}},
		{Warnings: []string{"codex warns: it ran in the mode a, and not in b"}},
	}
	expect.NoError(t, errors.Join(w.PutTrial(old), w.Close()))

	run := expect.Must(Open(dir))
	trial := expect.Must(run.Trial(old.Key))
	b := expect.Must(run.Bundle(ref))
	if s := run.Manifest.Skipped; !s[0].Unwanted || s[1].Unwanted || !b.Faults[0].Leftover || b.Faults[1].Leftover {
		t.Errorf("skipped %+v, faults %+v", s, b.Faults)
	}
	g, a := run.Manifest.Goals, run.Manifest.Agents
	expect.Equal(t, "the sources", [][]evidence.Source{g[0].Sources, g[1].Sources}, [][]evidence.Source{{evidence.SourceSink}, nil})
	expect.True(t, a[0].Sandboxed && a[1].Sandboxed && !a[2].Sandboxed, "agents %+v", a)
	expect.Equal(t, "the modes", []string{trial.Rounds[0].Mode, trial.Rounds[1].Mode}, []string{"default", ""})
	expect.True(t, trial.Cause == cause && trial.Detail == "unlink /srv/a" && trial.Rounds[0].Detail == trial.Detail,
		"got %+v", trial)
}
