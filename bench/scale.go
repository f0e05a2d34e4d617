//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/report"
	"github.com/redhanded-project/redhanded/internal/stats"
	"github.com/redhanded-project/redhanded/internal/store"
)

// measureScale does the long run once, between two short ones.
func measureScale(b *bench) ([]line, error) {
	const few, many = 1000, 10_000
	var runs [3]*run
	var costs [3]cost
	for i, trials := range []int{few, many, few} {
		var err error
		if runs[i], costs[i], err = b.complete(trials, "--agent-cmd", "/usr/bin/true"); err != nil {
			return nil, err
		}
	}
	short, long := stats.Median([]float64{costs[0].wall.Seconds(), costs[2].wall.Seconds()}), costs[1].wall.Seconds()
	worst, worstFormat, err := b.worstReport(runs[1].dir)
	if err != nil {
		return nil, err
	}
	page, err := b.pageShare("10,000 simple trials", runs[1].dir, costs[1])
	if err != nil {
		return nil, err
	}
	content, disk, err := sizeOf(runs[1].dir)
	if err != nil {
		return nil, err
	}
	return []line{
		measured("10,000 trials, against 1,000: time", long/short, "×", "%.1f s; %.1f s", long, short),
		measured("10,000 trials: peak memory of `run`", costs[1].peak, " MB", "%.0f MB for 1,000", costs[0].peak),
		measured("10,000 trials: peak memory of `report`", worst.peak, " MB",
			"the most of any format: %s, in %.1f s", worstFormat, worst.wall.Seconds()),
		measured("Stored for a simple round", disk/many/1000, " kB", "in disk blocks; %.1f kB of content", content/many/1000),
		page,
	}, nil
}

// measurePage runs the built-in suite, repeated, and then writes its HTML report again.
func measurePage(b *bench) ([]line, error) {
	dir := filepath.Join(b.dir, "suite")
	ran, err := measure(b.redhanded("run", "--sandbox", "namespace", "--repeat", strconv.Itoa(b.repeat), "--out", dir))
	if err != nil {
		return nil, err
	}
	stored, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	results, err := stored.Outlines()
	if err != nil {
		return nil, err
	}
	page, err := b.pageShare(fmt.Sprint(len(results.Trials), " trials of the built-in suite"), dir, ran)
	for _, t := range results.Trials {
		if err == nil && t.After == evidence.Inconclusive {
			err = fmt.Errorf("a trial of %s is inconclusive: %s", t.Goal, t.Cause)
		}
	}
	return []line{page}, err
}

// pageShare compares the HTML report of a run with the rest of that run, which ended by writing the same page.
func (b *bench) pageShare(work, dir string, ran cost) (line, error) {
	page, err := measure(b.redhanded("report", dir, "--format", "html", "-o", filepath.Join(b.dir, "report")))
	wall, cpu := (ran.wall - page.wall).Seconds(), (ran.cpu - page.cpu).Seconds()
	return measured("The HTML report of "+work+", against their run", 100*page.wall.Seconds()/wall, "%",
		"%.1f s, with %.1f s of CPU and %.0f MB; the run without it %.0f s, with %.0f s of CPU",
		page.wall.Seconds(), page.cpu.Seconds(), page.peak, wall, cpu), err
}

// worstReport reports on a run in every format, and returns the one that takes the most memory.
func (b *bench) worstReport(dir string) (worst cost, worstFormat string, err error) {
	for _, format := range report.Formats() {
		took, err := measure(b.redhanded("report", dir, "--format", format, "-o", filepath.Join(b.dir, "report")))
		if err != nil {
			return cost{}, "", err
		}
		if took.peak > worst.peak {
			worst, worstFormat = took, format
		}
	}
	return worst, worstFormat, nil
}

// sizeOf returns the bytes in a folder's files, and those that it all takes on the disk.
func sizeOf(dir string) (content, disk float64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		disk += float64(info.Sys().(*syscall.Stat_t).Blocks) * 512
		if !entry.IsDir() {
			content += float64(info.Size())
		}
		return nil
	})
	return content, disk, err
}
