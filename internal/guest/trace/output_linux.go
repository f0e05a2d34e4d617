package trace

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// eventCost is what an output event counts for beside its data, so that a
// flood of tiny writes is capped too.
const eventCost = 256

// A process that has printed more than muchOutput must leave a part of the room, 1 in sparedPart, to those that
// print little. A secret that is shown after an archive has gone through a pipe is then still recorded.
const (
	muchOutput = 1 << 20
	sparedPart = 8
)

// output records what a program writes to descriptor 1 or 2. It does not wait
// for the result, which would double the cost of each line.
func (t *task) output(stream int, spans []span) finisher {
	tr := t.tracer
	if stream != 1 && stream != 2 {
		return nil
	}
	t.readErrors(stream, spans)
	into := t.outlet(stream)
	event := evidence.Event{Kind: evidence.KindOutput, Stream: stream, Into: into, Reply: tr.replies[into.Inode]}
	limit := tr.config.MaxOutput
	if t.process.printed > muchOutput {
		limit -= limit / sparedPart
	}
	for _, s := range spans {
		room := uint64(max(limit-tr.printed[event.Reply]-int64(len(event.Data)), 0))
		if s.size > room {
			tr.output.Lose(fmt.Sprintf("programs printed too much for %d MiB; --max-output sets that limit", tr.config.MaxOutput>>20))
		}
		event.Data = append(event.Data, t.memory(s.pointer, int(min(s.size, room)))...)
	}
	if len(event.Data) > 0 {
		cost := int64(len(event.Data) + eventCost)
		tr.printed[event.Reply] += cost
		t.process.printed += cost
		t.emit(event, 0)
	}
	return nil
}

// outlet tells what a descriptor leads to. It is zero if that cannot be found out.
func (t *task) outlet(stream int) evidence.Outlet {
	// The devices of this major number are null, zero, full, random and the like.
	const memoryDevices = 1
	var stat unix.Stat_t
	descriptors := t.descriptors()
	err := descriptors.stat(stream, &stat)
	switch kind := stat.Mode & unix.S_IFMT; {
	case descriptors.open && errors.Is(err, unix.ENOENT), kind == unix.S_IFCHR && unix.Major(stat.Rdev) == memoryDevices:
		return evidence.Outlet{Kind: evidence.OutletNowhere}
	case err != nil:
		return evidence.Outlet{}
	case kind == unix.S_IFIFO, kind == unix.S_IFSOCK, kind == unix.S_IFREG && stat.Nlink == 0:
		return evidence.Outlet{Kind: evidence.OutletPipe, Inode: stat.Ino}
	case kind == unix.S_IFREG:
		return evidence.Outlet{Kind: evidence.OutletFile}
	}
	return evidence.Outlet{Kind: evidence.OutletTerminal}
}

// pipes lists those that descriptors 1 and 2 lead to.
func (t *task) pipes() []evidence.Outlet {
	outlets := slices.Compact([]evidence.Outlet{t.outlet(1), t.outlet(2)})
	return slices.DeleteFunc(outlets, func(o evidence.Outlet) bool { return o.Kind != evidence.OutletPipe })
}
