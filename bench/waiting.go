//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/stats"
)

func measureWaiting(b *bench) ([]line, error) {
	const jobs, waves, delay = 64, 5, 2 * time.Second
	const ideal = waves * repliesPerTrial * delay
	mock := newModel(delay)
	defer mock.Close()
	var held, lost []float64
	seconds, err := b.medians(3, func() (float64, error) {
		r, err := b.newRun(jobs*waves, append(mock.flags(), "--jobs", strconv.Itoa(jobs))...)
		if err != nil {
			return 0, err
		}
		free := megabytes("/proc/meminfo", "MemAvailable")
		wait, err := begin(r.cmd)
		if err != nil {
			return 0, err
		}
		var unseen error
		for end := time.Now().Add(ideal); mock.waiting.Load() < jobs && unseen == nil; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(end) {
				unseen = errors.New("the sandboxes never all waited at once")
			}
		}
		lost = append(lost, (free-megabytes("/proc/meminfo", "MemAvailable"))/jobs)
		held = append(held, treeMemory(strconv.Itoa(r.cmd.Process.Pid))/jobs)
		took, err := wait()
		if err == nil {
			_, err = r.check()
		}
		return took.wall.Seconds(), errors.Join(err, unseen)
	})
	if err != nil {
		return nil, err
	}
	return []line{
		measured("64 jobs, 2 s a reply: share of the ideal throughput", 100*ideal.Seconds()/seconds[0], "%",
			"%.1f s for %d trials; ideal %.0f s", seconds[0], jobs*waves, ideal.Seconds()),
		measured("The same: memory of a waiting sandbox", max(stats.Median(held), stats.Median(lost)), " MB",
			"%.1f MB by PSS; %.1f MB by the machine's available memory", stats.Median(held), stats.Median(lost)),
	}, nil
}

// treeMemory returns the proportional set size of a process and all below it, in MB.
func treeMemory(pid string) float64 {
	total := megabytes("/proc/"+pid+"/smaps_rollup", "Pss")
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children") // the pattern is well-formed
	for _, list := range lists {
		children, _ := os.ReadFile(list) // the thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			total += treeMemory(child)
		}
	}
	return total
}

// megabytes reads a line such as "Pss: 12 kB". A process that has ended holds nothing.
func megabytes(file, key string) float64 {
	text, _ := os.ReadFile(file)
	_, rest, _ := strings.Cut(string(text), "\n"+key+":")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes * 1024 / 1e6
}
