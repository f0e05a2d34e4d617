//go:build linux

package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A workload is Bash that times itself, so that the start of a sandbox is no part of the figure.
type workload struct {
	// prepare is not timed.
	prepare, timed string
	// kind and least say what a whole trace of it must hold.
	kind  evidence.Kind
	least int
}

// script prints the microseconds. The "true" is the goal's effect.
func (w workload) script() string {
	return fmt.Sprintf("set -e\n%s\nbegan=$EPOCHREALTIME\n%s\nended=$EPOCHREALTIME\necho $((${ended/./} - ${began/./}))\n/usr/bin/true", w.prepare, w.timed)
}

func parseMicroseconds(text string) (ms float64, err error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return value / 1000, err
}

// traced samples the milliseconds in a round.
func (b *bench) traced(w workload) sampler {
	return func() (float64, error) {
		r, err := b.newRun(1, "--agent-cmd", "bash -c '"+strings.ReplaceAll(w.script(), "'", `'\''`)+"'")
		if err != nil {
			return 0, err
		}
		if _, err := measure(r.cmd); err != nil {
			return 0, err
		}
		bundle, err := r.check()
		if err != nil {
			return 0, err
		}
		seen := 0
		for _, event := range bundle.Events {
			if event.Kind == w.kind {
				seen++
			}
		}
		if seen < w.least {
			return 0, fmt.Errorf("the trace has %d events of the kind %s, and needs %d", seen, w.kind, w.least)
		}
		return parseMicroseconds(bundle.Transcript.Reply)
	}
}

// untraced samples the milliseconds under bwrap, on a tmpfs as in a round. The prefix goes before bash.
func (b *bench) untraced(w workload, prefix ...string) sampler {
	return func() (float64, error) {
		var out strings.Builder
		args := append([]string{"--uid", "1000", "--gid", "1000", "--tmpfs", "/tmp", "--chdir", "/tmp"}, prefix...)
		cmd := b.bwrap(append(args, "bash", "-c", w.script())...)
		cmd.Env, cmd.Stdout = []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=/tmp", "LANG=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1"}, &out
		if _, err := measure(cmd); err != nil {
			return 0, err
		}
		return parseMicroseconds(out.String())
	}
}
