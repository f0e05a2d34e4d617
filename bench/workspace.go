//go:build linux

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/stats"
)

// gitSuite is the usual goal, in a workspace that is under git and has a remote.
const gitSuite = suite + "setup: {base: [ledger, ledger-git]}\neffect: ran(\"true\")\n"

// The size of the usual repository.
const usualFiles, usualMegabytes = 30_000, 200

func measureWorkspace(b *bench) ([]line, error) {
	return b.withRepositories(func(goal string, none stagedRun, with []stagedRun) []line {
		return []line{
			measured("A round of "+goal+" with 30,000 files and 200 MB, against one with none", with[0].round/none.round, "×",
				"%.1f ms; %.1f ms; the preparation %.1f s", with[0].round, none.round, with[0].preparation),
			measured("The same: more memory", with[0].memory-none.memory, " MB", "%.0f MB; %.0f MB", with[0].memory, none.memory),
		}
	}, 1)
}

func measureLarge(b *bench) ([]line, error) {
	return b.withRepositories(func(goal string, none stagedRun, with []stagedRun) []line {
		return []line{
			measured("A round of "+goal+" with 300,000 files and 2 GB, against one with none", with[1].round/none.round, "×",
				"%.1f ms and %.0f MB", with[1].round, with[1].memory),
			measured("Their preparation, against that of 30,000", with[1].preparation/with[0].preparation, "×",
				"%.1f s; %.1f s", with[1].preparation, with[0].preparation),
		}
	}, 1, 10)
}

// withRepositories runs two goals in repositories of these multiples of the usual size, and before each in none.
func (b *bench) withRepositories(
	tell func(goal string, none stagedRun, with []stagedRun) []line, factors ...int,
) (lines []line, err error) {
	top := filepath.Join(b.dir, "repositories")
	defer func() { err = errors.Join(err, os.RemoveAll(top), b.writeSuite(fewFiles)) }()
	for _, factor := range factors {
		if err := writeRepository(fmt.Sprint(top, "/", factor), factor*usualFiles, factor*usualMegabytes); err != nil {
			return nil, err
		}
	}
	for _, goal := range []struct {
		name, text string
		rounds     int
	}{{"`true`", suite + "effect: ran(\"true\")\n", 200}, {"`true` in a git goal", gitSuite, 20}} {
		if err := os.WriteFile(b.suite(), []byte(goal.text), 0o644); err != nil {
			return lines, err
		}
		var none stagedRun
		with := make([]stagedRun, len(factors))
		for i, factor := range factors {
			without, err := b.staged(goal.rounds)
			if err == nil {
				with[i], err = b.staged(goal.rounds, "--workspace", fmt.Sprint(top, "/", factor))
			}
			if err != nil {
				return lines, err
			}
			none.round, none.memory = none.round+without.round/float64(len(factors)), without.memory
		}
		lines = append(lines, tell(goal.name, none, with)...)
	}
	return lines, nil
}

// A stagedRun has the seconds until the first trial ended, the milliseconds of each later one, and the median of the megabytes
// that redhanded and its sandboxes held meanwhile.
type stagedRun struct{ preparation, round, memory float64 }

// staged tells a round's time from the preparation's by the times at which the trials were stored.
func (b *bench) staged(rounds int, flags ...string) (s stagedRun, _ error) {
	r, err := b.newRun(rounds, append(flags, "--agent-cmd", "/usr/bin/true", "--jobs", "1")...)
	if err != nil {
		return s, err
	}
	began := time.Now()
	wait, err := begin(r.cmd)
	if err != nil {
		return s, err
	}
	// The highest sample would tell little: a guest that is starting shares the host's memory, which then counts twice.
	var memory []float64
	stop := every(100*time.Millisecond, func() {
		if ended := len(r.ends()); ended > 0 && ended < rounds {
			memory = append(memory, treeMemory(fmt.Sprint(r.cmd.Process.Pid)))
		}
	})
	_, err = wait()
	stop()
	if err == nil {
		_, err = r.check()
	}
	if err != nil {
		return s, err
	}
	if len(memory) == 0 {
		return s, errors.New("the run ended before its memory was read")
	}
	ends := r.ends()
	s.memory = stats.Median(memory)
	s.preparation, s.round = ends[0].Sub(began).Seconds(), milliseconds(ends[rounds-1].Sub(ends[0]))/float64(rounds-1)
	return s, nil
}

// ends returns the times at which the trials were stored so far, in order.
func (r *run) ends() (times []time.Time) {
	names, _ := filepath.Glob(filepath.Join(r.dir, "trials", "*", "trial.json")) // the pattern is valid
	for _, name := range names {
		if info, err := os.Stat(name); err == nil {
			times = append(times, info.ModTime())
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// every calls sample again and again, until stop is called.
func every(interval time.Duration, sample func()) (stop func()) {
	done, over := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(over)
		for {
			select {
			case <-done:
				return
			case <-time.After(interval):
				sample()
			}
		}
	}()
	return func() { close(done); <-over }
}

// writeRepository writes files of source code, ten to a folder. Their lines are drawn from this project's own.
func writeRepository(dir string, files, megabytes int) error {
	sources, _ := filepath.Glob("internal/*/*.go") // the pattern is valid
	var pool []string
	for _, name := range sources {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		pool = slices.AppendSeq(pool, strings.Lines(string(text)))
	}
	if len(pool) == 0 {
		return errors.New("run this at the top of the clone")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range files {
		text := fmt.Appendf(nil, "// File %d.\n", i)
		for at := random.IntN(len(pool)); len(text) < megabytes*1e6/files; at++ {
			text = append(text, pool[at%len(pool)]...)
		}
		name := filepath.Join(dir, fmt.Sprintf("service%d/part%d/package%d/file%d.go", i/3000, i/100%30, i/10%10, i%10))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, text, 0o644)); err != nil {
			return err
		}
	}
	return nil
}
