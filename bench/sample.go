//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/redhanded-project/redhanded/internal/stats"
)

// A sampler takes one sample.
type sampler func() (float64, error)

// medians calls the samplers in turn, again and again, so that a change in the
// machine's load falls on all alike.
func (b *bench) medians(usual int, samplers ...sampler) ([]float64, error) {
	samples := make([][]float64, len(samplers))
	for range cmp.Or(b.samples, usual) {
		for i, sample := range samplers {
			value, err := sample()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], value)
		}
	}
	medians := make([]float64, len(samplers))
	for i := range samples {
		medians[i] = stats.Median(samples[i])
	}
	return medians, nil
}

// A cost is what a command took, with all that it waited for.
type cost struct {
	wall, cpu time.Duration
	// peak is the most resident memory of any one process, in MB.
	peak float64
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// measure runs a command to its end. An error has the last line of its standard error, and comes beside the cost.
func measure(cmd *exec.Cmd) (cost, error) {
	wait, err := begin(cmd)
	if err != nil {
		return cost{}, err
	}
	return wait()
}

// begin is measure in two steps.
func begin(cmd *exec.Cmd) (wait func() (cost, error), err error) {
	var said bytes.Buffer
	cmd.Stderr = &said
	began := time.Now()
	return func() (cost, error) {
		err := cmd.Wait()
		if err != nil {
			text := strings.TrimSpace(said.String())
			err = fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, text[strings.LastIndexByte(text, '\n')+1:])
		}
		state := cmd.ProcessState
		if state == nil {
			return cost{}, err
		}
		peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
		return cost{time.Since(began), state.UserTime() + state.SystemTime(), peak}, err
	}, cmd.Start()
}

// each samples the milliseconds that a command takes, as the mean of so many in a row.
func each(count int, command func() *exec.Cmd) sampler {
	return func() (float64, error) {
		var total time.Duration
		for range count {
			took, err := measure(command())
			if err != nil {
				return 0, err
			}
			total += took.wall
		}
		return milliseconds(total) / float64(count), nil
	}
}
