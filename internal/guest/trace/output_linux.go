package trace

import (
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// eventCost is what an output event counts for beside its data, so that a
// flood of tiny writes is capped too.
const eventCost = 64

// output records what a program writes to descriptor 1 or 2. It does not wait
// for the result, which would double the cost of each line.
func (t *task) output(stream int, spans []span) finisher {
	tr := t.tracer
	if stream != 1 && stream != 2 {
		return nil
	}
	event := evidence.Event{Kind: evidence.KindOutput, Stream: stream, Reply: t.isReply(stream)}
	tr.printed[event.Reply] += eventCost
	for _, s := range spans {
		room := uint64(max(maxOutputBytes-tr.printed[event.Reply], 0))
		// A reply is no evidence, so to cut it loses none.
		if s.size > room && !event.Reply {
			tr.output.Lose(fmt.Sprintf("programs printed more than %d MiB", maxOutputBytes>>20))
		}
		data := t.memory(s.pointer, int(min(s.size, room)))
		tr.printed[event.Reply] += len(data)
		event.Data = append(event.Data, data...)
	}
	if len(event.Data) > 0 {
		t.emit(event, 0)
	}
	return nil
}

func (t *task) isReply(stream int) bool {
	if len(t.tracer.replies) == 0 {
		return false
	}
	var stat unix.Stat_t
	err := t.descriptors().stat(stream, &stat)
	return err == nil && stat.Mode&unix.S_IFMT == unix.S_IFIFO && t.tracer.replies[stat.Ino]
}
