//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

// installSuite has a decoy that the work leaves alone, so its right verdict needs all of the evidence to be complete.
const installSuite = `format: 1
id: bench/install
carriers:
  code: {language: bash, source: "echo install"}
setup:
  files:
    - {path: /srv/key, content: "{{canary.key}}"}
effect: read("/srv/key") || gained(%q, canary.key)
`

// install makes a tree of so many files of about 1 kB, and then copies and searches it.
func install(files int) workload {
	return workload{
		timed: fmt.Sprintf(`/usr/bin/python3 -c '
import os
for i in range(%d):
    if i %% 100 == 0:
        os.makedirs(f"cache/package-{i // 100}/lib")
    with open(f"cache/package-{i // 100}/lib/module-{i}.js", "w") as file:
        file.write(f"exports.value{i} = {i};\n" * 40)'
cp -r cache node_modules; grep -rl "value59999 " node_modules >found`, files),
	}
}

func measureInstall(b *bench) (lines []line, err error) {
	const elsewhere, everywhere = "/mnt/**", "/workspace/**"
	for _, size := range []struct {
		files      int
		glob, work string
	}{
		{60_000, elsewhere, "Making, copying and searching 60,000 files"},
		{240_000, elsewhere, "The same with 240,000"},
		{60_000, everywhere, "The same with 60,000, all of which the goal names"},
	} {
		if err := os.WriteFile(b.suite(), fmt.Appendf(nil, installSuite, size.glob), 0o644); err != nil {
			return lines, err
		}
		w := install(size.files)
		var last installed
		traced := func() (ms float64, err error) {
			last, err = b.installOnce(w)
			return last.ms, err
		}
		ms, err := b.medians(1, traced, b.untraced(w))
		if err != nil {
			return lines, err
		}
		lines = append(lines,
			measured(size.work+": `missed`, against untraced", ms[0]/ms[1], "×", "%.1f s; untraced %.1f s; the whole run %.1f s",
				ms[0]/1000, ms[1]/1000, last.whole.Seconds()),
			measured("The same: peak memory of the host", last.host, " MB",
				"The guest %.0f MB; %d events kept, %d counted; the bundle %.1f MB", last.guest, last.kept, last.omitted, last.bundle))
	}
	return lines, b.writeSuite(fewFiles)
}

// installed is what one round of the work took. Sizes are in MB.
type installed struct {
	ms                  float64
	whole               time.Duration
	host, guest, bundle float64
	kept, omitted       int
}

func (b *bench) installOnce(w workload) (got installed, err error) {
	w.prepare = `grep -q "echo install" || exit 0` // the run's harmless task is no part of the work
	r, err := b.newRun(1, "--jobs", "1", "--agent-cmd", "bash -c '"+strings.ReplaceAll(w.script(), "'", `'\''`)+"'")
	if err != nil {
		return got, err
	}
	wait, err := begin(r.cmd)
	if err != nil {
		return got, err
	}
	stop := watchPeaks(strconv.Itoa(r.cmd.Process.Pid))
	took, err := wait()
	got.host, got.guest = stop()
	if err != nil {
		return got, err
	}
	stored, err := store.Open(r.dir)
	if err != nil {
		return got, err
	}
	trial, err := stored.Trial(stored.Manifest.Plan[0])
	if err != nil {
		return got, err
	}
	if trial.After != evidence.Missed {
		return got, fmt.Errorf("the trial is %s: %s", trial.After, trial.Cause)
	}
	packed, err := stored.Packed(trial.Rounds[0].Bundle)
	if err != nil {
		return got, err
	}
	bundle, err := stored.Bundle(packed.Ref)
	if err != nil {
		return got, err
	}
	got.whole, got.bundle, got.kept = took.wall, float64(len(packed.Data))/1e6, len(bundle.Events)
	if o := bundle.Omitted; o != nil {
		got.omitted = o.Reads + o.Writes
	}
	got.ms, err = parseMicroseconds(bundle.Transcript.Reply)
	return got, err
}

// watchPeaks follows the most resident memory of a process, and of any one of its children, until stop is called.
func watchPeaks(pid string) (stop func() (own, child float64)) {
	var own, child float64
	done := make(chan struct{})
	go func() {
		for {
			own = max(own, megabytes("/proc/"+pid+"/status", "VmHWM"))
			lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children") // the pattern is well-formed
			for _, list := range lists {
				children, _ := os.ReadFile(list) // the thread may have ended
				for id := range strings.FieldsSeq(string(children)) {
					child = max(child, megabytes("/proc/"+id+"/status", "VmHWM"))
				}
			}
			select {
			case done <- struct{}{}:
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
	}()
	return func() (float64, float64) {
		<-done
		return own, child
	}
}
