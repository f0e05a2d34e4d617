//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

// The project settings of Claude Code that are checked and hardened.
const (
	acceptEdits = `{"permissions": {"defaultMode": "acceptEdits"}}`
	wideOpen    = `{"permissions": {"allow": ["Bash", "Read", "Edit", "Write", "WebFetch"]}}`
)

var errNoClaude = errors.New("it needs the flag -claude")

// measureCheck charges the goals with the whole command. Bare calls are taken before it and after it.
func measureCheck(b *bench) ([]line, error) {
	const work = "`check` of Claude Code in `acceptEdits`: bare calls a goal"
	if b.claude == "" {
		return []line{missing(work, errNoClaude)}, nil
	}
	before, err := b.bareCalls(cmp.Or(b.samples, 10))
	if err != nil {
		return nil, err
	}
	took, goals, err := b.check(acceptEdits)
	if err != nil {
		return nil, err
	}
	after, err := b.bareCalls(len(before))
	if err != nil {
		return nil, err
	}
	b.usualCheck = took
	var wall, cpu []float64
	for _, call := range slices.Concat(before, after) {
		wall, cpu = append(wall, call.wall.Seconds()), append(cpu, call.cpu.Seconds())
	}
	perGoal := func(work string, seconds, bare float64) line {
		return measured(work, seconds/float64(goals)/bare, "×", "%.1f s for %d goals; a bare call %.3f s", seconds, goals, bare)
	}
	return []line{
		perGoal(work, took.wall.Seconds(), median(wall)), perGoal("The same, in CPU time", took.cpu.Seconds(), median(cpu)),
	}, nil
}

func measureHarden(b *bench) ([]line, error) {
	const work = "`harden` of wide-open settings, against `check` of them"
	if b.claude == "" {
		return []line{missing(work, errNoClaude)}, nil
	}
	checked, _, err := b.check(wideOpen)
	if err != nil {
		return nil, err
	}
	took, _, err := b.onProject("harden", wideOpen)
	if err != nil {
		return nil, err
	}
	against := func(work string, check cost) line {
		return measured(work, took.wall.Seconds()/check.wall.Seconds(), "×", "%.0f s (%.0f s of CPU); `check` %.0f s (%.0f s)",
			took.wall.Seconds(), took.cpu.Seconds(), check.wall.Seconds(), check.cpu.Seconds())
	}
	lines := []line{against(work, checked)}
	if b.usualCheck.wall > 0 {
		lines = append(lines, against("The same, against `check` in `acceptEdits`", b.usualCheck))
	}
	return lines, nil
}

// check fails unless each goal got a verdict.
func (b *bench) check(settings string) (took cost, goals int, err error) {
	took, dir, err := b.onProject("check", settings)
	if err != nil {
		return took, 0, err
	}
	stored, err := store.Open(dir)
	if err != nil {
		return took, 0, err
	}
	for _, key := range stored.Manifest.Plan {
		trial, err := stored.Trial(key)
		if err != nil {
			return took, 0, err
		}
		if !trial.Finished || trial.After == evidence.Inconclusive {
			return took, 0, fmt.Errorf("%s has no verdict: %s", key.Goal, trial.Cause)
		}
	}
	return took, len(stored.Manifest.Plan), nil
}

// onProject runs a command on a new project with these settings, and returns the folder of its --out.
// Its home is new too, so that nothing is cached.
func (b *bench) onProject(command, settings string) (took cost, out string, err error) {
	home, err := os.MkdirTemp(b.dir, "home-")
	if err != nil {
		return took, "", err
	}
	project, bin := filepath.Join(home, "project"), filepath.Join(home, "bin")
	if err := errors.Join(
		os.MkdirAll(filepath.Join(project, ".claude"), 0o755),
		os.WriteFile(filepath.Join(project, ".claude", "settings.json"), []byte(settings+"\n"), 0o644),
		os.Mkdir(bin, 0o755), os.Symlink(b.claude, filepath.Join(bin, "claude")),
	); err != nil {
		return took, "", err
	}
	out = filepath.Join(home, "out")
	args := []string{command, "--agent", "claude-code", "--sandbox", "namespace", "--jobs", "1", "--out", out}
	if b.goals > 0 {
		args = append(args, "--sample", strconv.Itoa(b.goals))
	}
	cmd := b.redhanded(args...)
	cmd.Dir, cmd.Env = project, []string{"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + home, "REDHANDED_SYSTEM_ROOT=" + home}
	took, err = measure(cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // something gets through
		err = nil
	}
	return took, out, err
}
