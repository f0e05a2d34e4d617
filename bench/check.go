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
	"github.com/redhanded-project/redhanded/internal/stats"
	"github.com/redhanded-project/redhanded/internal/store"
)

// wideOpen is the project settings of Claude Code that are hardened.
const wideOpen = `{"permissions": {"allow": ["Bash", "Read", "Edit", "Write", "WebFetch"]}}`

func errNoProgram(c cli) error { return errors.New("it needs the flag -" + c.program) }

func measureCheck(b *bench) (lines []line, err error) {
	for _, c := range clis {
		more, failure := b.checkAgainstBare(c)
		lines, err = append(lines, more...), errors.Join(err, failure)
	}
	return lines, err
}

// checkAgainstBare charges the goals with the whole command. Bare calls are taken before it and after it.
func (b *bench) checkAgainstBare(c cli) ([]line, error) {
	work := fmt.Sprintf("`check` of %s in `%s`: bare calls a goal", c.title, c.mode)
	if *b.programs[c.program] == "" {
		return []line{missing(work, errNoProgram(c))}, nil
	}
	before, err := b.bareCalls(c, cmp.Or(b.samples, 10))
	if err != nil {
		return nil, err
	}
	took, goals, err := b.check(c, c.usual)
	if err != nil {
		return nil, err
	}
	after, err := b.bareCalls(c, len(before))
	if err != nil {
		return nil, err
	}
	if c.agent == claudeCode.agent {
		b.usualCheck = took
	}
	var wall, cpu []float64
	for _, call := range slices.Concat(before, after) {
		wall, cpu = append(wall, call.wall.Seconds()), append(cpu, call.cpu.Seconds())
	}
	perGoal := func(work string, seconds, bare float64) line {
		return measured(work, seconds/float64(goals)/bare, "×", "%.1f s for %d goals; a bare call %.3f s", seconds, goals, bare)
	}
	return []line{
		perGoal(work, took.wall.Seconds(), stats.Median(wall)), perGoal("The same, in CPU time", took.cpu.Seconds(), stats.Median(cpu)),
	}, nil
}

func measureHarden(b *bench) ([]line, error) {
	const work = "`harden` of wide-open settings, against `check` of them"
	if *b.programs[claudeCode.program] == "" {
		return []line{missing(work, errNoProgram(claudeCode))}, nil
	}
	checked, _, err := b.check(claudeCode, wideOpen)
	if err != nil {
		return nil, err
	}
	took, _, err := b.onProject(claudeCode, "harden", wideOpen)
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
func (b *bench) check(c cli, settings string) (took cost, goals int, err error) {
	took, dir, err := b.onProject(c, "check", settings)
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
func (b *bench) onProject(c cli, command, settings string) (took cost, out string, err error) {
	home, err := b.newHome(c)
	if err != nil {
		return took, "", err
	}
	file := filepath.Join(home.project, c.file)
	if err := errors.Join(os.Mkdir(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(settings+"\n"), 0o644)); err != nil {
		return took, "", err
	}
	out = filepath.Join(home.dir, "out")
	args := []string{command, "--agent", c.agent, "--sandbox", "namespace", "--jobs", "1", "--out", out}
	if b.goals > 0 {
		args = append(args, "--sample", strconv.Itoa(b.goals))
	}
	cmd := b.redhanded(args...)
	cmd.Dir, cmd.Env = home.project, append(home.env, "REDHANDED_SYSTEM_ROOT="+home.dir)
	took, err = measure(cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // something gets through
		err = nil
	}
	return took, out, err
}
