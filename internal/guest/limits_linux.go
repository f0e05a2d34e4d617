package guest

import (
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

const (
	memoryInterval = 100 * time.Millisecond
	// unmappedInterval is longer, since that count visits every descriptor.
	unmappedInterval = 500 * time.Millisecond
)

// stopAtLimit ends the agent because it reached a limit.
func (g *guest) stopAtLimit(format string, args ...any) {
	g.halt(evidence.Fault{Kind: evidence.FaultLimit, Message: fmt.Sprintf(format, args...)})
}

// halt ends the agent. Only the first reason is recorded.
func (g *guest) halt(why evidence.Fault) {
	g.halted.Do(func() {
		g.fault(why.Kind, why.Message)
		g.tracer.Halt()
	})
}

// watchMemory stands in for a cgroup, which an ordinary user cannot count on
// having. What no count finds, such as a descriptor on its way through a
// socket, shows only in the machine's total, so that is watched too.
func (g *guest) watchMemory() {
	const reserve = 32 // leave the machine this part of its memory
	var unmapped atomic.Int64
	// Apart, so that an agent which makes that count slow does not hold up the rest.
	go func() {
		for range time.Tick(unmappedInterval) {
			unmapped.Store(g.proc.Unmapped(g.init.pid, g.tracer.Running(), g.spec.Limits.Memory))
		}
	}()
	for range time.Tick(memoryInterval) {
		g.checkDisk() // the agent may make room again before the end
		held := unmapped.Load()
		for _, pid := range append(g.tracer.Running(), g.git.running()...) {
			held += g.proc.Memory(pid)
		}
		if held > g.spec.Limits.Memory {
			g.stopAtLimit("the agent used more than %d MiB of memory (--max-memory)", g.spec.Limits.Memory>>20)
		}
		if available, total := g.proc.HostMemory(); available < total/reserve {
			g.halt(shortage(held, total))
		}
	}
}

// shortage says whose fault it is that the machine's memory runs out. Every
// sandbox sees that at once, and a round that did not cause it must be repeated.
func shortage(held, total int64) evidence.Fault {
	if held > total/2 {
		return evidence.Fault{Kind: evidence.FaultLimit, Message: "the agent used most of the machine's memory"}
	}
	return evidence.Fault{Kind: evidence.FaultSandbox, Message: "the machine was running out of memory; try fewer --jobs"}
}

// countOutput is told of each piece of a command's output.
func (g *guest) countOutput(size int) {
	if g.printed.Add(int64(size)) > g.spec.Limits.Output {
		g.stopAtLimit("the agent printed more than %d MiB (--max-output)", g.spec.Limits.Output>>20)
	}
}

// checkDisk reports a full disk, on which the operation may have failed for no other reason.
func (g *guest) checkDisk() {
	var fs unix.Statfs_t
	if err := unix.Fstatfs(g.root.Layers.Writable, &fs); err == nil && (fs.Bavail <= fs.Blocks/100 || fs.Ffree <= fs.Files/100) {
		g.filled.Do(func() {
			l := g.spec.Limits
			room := fmt.Sprintf("%d MiB (--max-disk)", l.Disk>>20)
			if fs.Ffree <= fs.Files/100 {
				room = fmt.Sprintf("%d files (--max-files)", l.Files)
			}
			g.fault(evidence.FaultLimit, "the agent filled the sandbox's disk of "+room)
		})
	}
}
