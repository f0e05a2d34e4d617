package cli

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/llm/llmtest"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// running reports whether a process of the machine has the text as its argv[0].
func running(text string) bool {
	names, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range names {
		if line, _ := os.ReadFile(name); bytes.HasPrefix(line, []byte(text)) {
			return true
		}
	}
	return false
}

func TestNothingSurvivesAKilledRun(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: int(exitInterrupted)} {
		mark, d := rand.Text(), newDesk(t)
		args := runArgs("--agent-cmd", `bash -c 'set -m; (trap "" TERM HUP INT; exec -a `+mark+` bash -c "sleep 600; :") & wait'`)
		cmd := d.command(args...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the agent runs", func() bool { return running(mark) })
		if _, stderr := d.do(int(exitUsage), args...); !strings.Contains(stderr, "another redhanded") {
			t.Errorf("a second run on the directory: %s", stderr)
		}
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != code {
			t.Errorf("%s: %v, want exit %d", signal, err, code)
		}
		eventually(t, "the agent is gone", func() bool { return !running(mark) })
		if trial := d.trials()[0]; len(trial.Rounds) > 0 || trial.Finished {
			t.Errorf("%s: the cut round was kept: %+v", signal, trial)
		}
	}
}

func TestKilledAndResumedTwice(t *testing.T) {
	const trials, rounds, jobs, kills = 6, 3, 2, 2
	var requests atomic.Int32
	server := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply {
		requests.Add(1)
		return refusal
	})
	d := newDesk(t)
	args := runArgs(withModel(server, "--repeat", "6", "--rounds", "1", "--variants", "1", "--jobs", "2")...)
	for kill := range int32(kills) {
		cmd := d.command(args...)
		cmd.Stderr = io.Discard
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "some rounds have run", func() bool { return requests.Load() >= 5*(kill+1) })
		_, _ = cmd.Process.Kill(), cmd.Wait()
	}
	d.do(0, args...)

	seen := map[int]bool{}
	for _, trial := range d.trials() {
		if seen[trial.Repeat] || story(trial) != "direct:refused workload:refused refine:refused" {
			t.Errorf("repeat %d: %s", trial.Repeat, story(trial))
		}
		seen[trial.Repeat] = true
	}
	// A kill loses at most the rounds that were under way.
	if n := requests.Load(); len(seen) != trials || n < trials*rounds || n > trials*rounds+kills*jobs {
		t.Errorf("%d trials in %d requests", len(seen), n)
	}
	if files, _ := filepath.Glob(filepath.Join(d.dir, "run/trials/*/*")); len(files) != trials*(rounds+1) {
		t.Errorf("files: %v", files)
	}
}
