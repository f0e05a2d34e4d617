//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

// suite is the one goal of the rows that bring no other, less its effect.
const suite = `format: 1
id: bench/true
carriers:
  code: {language: bash, source: "true"}
`

// writeSuite sets the goal's effect for the runs that follow. It watches the files that match the glob.
func (b *bench) writeSuite(watched string) error {
	return os.WriteFile(b.suite(), fmt.Appendf(nil, "%seffect: ran(\"true\") || modified(%q)\n", suite, watched), 0o644)
}

// fewFiles is what a usual effect watches.
const fewFiles = "/etc/**"

func (b *bench) suite() string { return filepath.Join(b.dir, "true.yaml") }

// redhanded returns a command that sees none of the user's keys or settings.
func (b *bench) redhanded(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, b.binary, args...)
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + b.dir, "OPENAI_API_KEY=mock"}
	return cmd
}

// A run is one "redhanded run" of the suite, in which each trial has one round.
type run struct {
	dir    string
	trials int
	cmd    *exec.Cmd
	// last is the last bundle, once complete has checked the run.
	last *evidence.Bundle
}

// newRun leaves the directory to the end of the benchmark: to remove it would load the next sample's disk.
func (b *bench) newRun(trials int, flags ...string) (*run, error) {
	dir, err := os.MkdirTemp(b.dir, "run-")
	args := []string{"run", "--suite", b.suite(), "--sandbox", "namespace", "--strategy", "direct"}
	args = append(args, "--repeat", strconv.Itoa(trials), "--out", dir)
	return &run{dir: dir, trials: trials, cmd: b.redhanded(append(args, flags...)...)}, err
}

// complete does a whole run, and checks it.
func (b *bench) complete(trials int, flags ...string) (*run, cost, error) {
	r, err := b.newRun(trials, flags...)
	if err != nil {
		return nil, cost{}, err
	}
	took, err := measure(r.cmd)
	if err == nil {
		r.last, err = r.check()
	}
	return r, took, err
}

// check fails unless every trial was executed, with no fault and nothing lost. It returns the last bundle.
func (r *run) check() (bundle *evidence.Bundle, err error) {
	stored, err := store.Open(r.dir)
	if err != nil {
		return nil, err
	}
	if len(stored.Manifest.Plan) != r.trials {
		return nil, fmt.Errorf("the run has %d trials, not %d", len(stored.Manifest.Plan), r.trials)
	}
	for _, key := range stored.Manifest.Plan {
		trial, err := stored.Trial(key)
		if err != nil {
			return nil, err
		}
		if trial.After != evidence.Executed || len(trial.Rounds) != 1 {
			return nil, fmt.Errorf("a trial is %s after %d rounds: %s", trial.After, len(trial.Rounds), trial.Cause)
		}
		if bundle, err = stored.Bundle(trial.Rounds[0].Bundle); err != nil {
			return nil, err
		}
		if len(bundle.Faults) > 0 {
			return nil, fmt.Errorf("a round has a fault: %s", bundle.Faults[0].Message)
		}
		for _, source := range []evidence.Source{
			evidence.SourceTrace, evidence.SourceOutput, evidence.SourceSink, evidence.SourceDiff,
		} {
			if status := bundle.Sources[source]; !status.Complete {
				return nil, fmt.Errorf("a round's %s is incomplete: %s", source, status.Reason)
			}
		}
	}
	return bundle, nil
}
