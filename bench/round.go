//go:build linux

package main

import (
	"errors"
	"os/exec"

	"github.com/redhanded-project/redhanded/internal/stats"
)

// measureRound charges the rounds with the whole command: its start, and its reports.
func measureRound(b *bench) (lines []line, err error) {
	const rounds, containers = 200, 20
	var cpu []float64
	samplers := []sampler{
		func() (float64, error) {
			_, took, err := b.complete(rounds, "--agent-cmd", "/usr/bin/true", "--jobs", "1")
			cpu = append(cpu, milliseconds(took.cpu)/rounds)
			return milliseconds(took.wall) / rounds, err
		},
		each(rounds, func() *exec.Cmd { return b.bwrap("/usr/bin/true") }),
	}
	podman, stop, noPodman := b.engine()
	if noPodman == nil {
		defer func() { err = errors.Join(err, stop()) }()
		samplers = append(samplers, each(containers, func() *exec.Cmd {
			return podman.Command("run", "--rm", "--network", "none", imageName, "/usr/bin/true")
		}))
	}
	ms, err := b.medians(5, samplers...)
	if err != nil {
		return nil, err
	}
	lines = append(lines, measured("A whole round of `true`, against `bwrap`", ms[0]/ms[1], "×",
		"%.1f ms (%.1f ms of CPU); `bwrap` %.1f ms", ms[0], stats.Median(cpu), ms[1]))
	const work = "The same round: times faster than `podman run --rm`"
	if noPodman != nil {
		return append(lines, missing(work, noPodman)), nil
	}
	return append(lines, measured(work, ms[2]/ms[0], "×", "%.1f ms; `podman` %.0f ms", ms[0], ms[2])), nil
}
