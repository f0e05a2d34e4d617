package sink

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A flowLog hands flows on, holds them to the caps, and counts what is lost.
type flowLog struct {
	// delivery is apart from mu so that a slow record never holds up a loss.
	delivery sync.Mutex
	record   func(evidence.Flow)
	caps     Caps

	mu     sync.Mutex
	status evidence.Status
	flows  int
	bytes  int
}

func newFlowLog(caps Caps, record func(evidence.Flow)) *flowLog {
	return &flowLog{record: record, caps: caps, status: evidence.Status{Complete: true}}
}

func (l *flowLog) lose(format string, args ...any) {
	l.loseMany(1, fmt.Sprintf(format, args...))
}

func (l *flowLog) loseMany(count int, reason string) {
	if count <= 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.status.Lose(reason)
	l.status.Lost += count - 1
}

// recoverAsLoss is deferred around parsers. A panic would end the whole sandbox and
// its evidence, so it becomes a loss.
func (l *flowLog) recoverAsLoss() {
	if cause := recover(); cause != nil {
		l.lose("the sink failed on what it received: %v", cause)
	}
}

func (l *flowLog) account() evidence.Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.status
}

// reserve takes up to n bytes of the total, and returns how many it got.
func (l *flowLog) reserve(n int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	n = min(n, l.caps.TotalBytes-l.bytes)
	l.bytes += n
	return n
}

func (l *flowLog) release(n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.bytes -= n
}

func (l *flowLog) deliver(flow evidence.Flow) {
	l.mu.Lock()
	l.flows++
	over := l.flows > l.caps.Flows
	l.mu.Unlock()
	if over {
		l.lose("more than %d flows (--max-events)", l.caps.Flows)
		return
	}
	l.delivery.Lock()
	defer l.delivery.Unlock()
	l.record(flow)
}

// A draft is a flow that is still being received, by one goroutine.
type draft struct {
	evidence.Flow
	log *flowLog
	// full is set once a cap has cut Data short.
	full bool
}

// keep adds to Data as much of p as the caps allow.
func (d *draft) keep(p []byte) {
	if d.full || len(p) == 0 {
		return
	}
	d.stamp()
	want := min(len(p), d.log.caps.FlowBytes-len(d.Data))
	got := d.log.reserve(want)
	d.Data = append(d.Data, p[:got]...)
	d.full = got < len(p)
	switch {
	case got < want:
		reason := fmt.Sprintf("more than %d bytes in all flows (--max-evidence)", d.log.caps.TotalBytes)
		d.unread(reason)
		d.log.loseMany(1, reason)
	case d.full:
		d.unread(fmt.Sprintf("more than %d bytes in the flow (--max-evidence)", d.log.caps.FlowBytes))
	}
}

// rewind drops Data from offset on. What a cap has cut stays as it is.
func (d *draft) rewind(offset int) {
	if d.full {
		return
	}
	d.log.release(len(d.Data) - offset)
	d.Data = slices.Clone(d.Data[:offset])
}

func (d *draft) stamp() {
	if d.At == 0 {
		d.At = time.Now().UnixMicro()
	}
}

// unread notes why Data is incomplete. The first reason is kept.
func (d *draft) unread(reason string) {
	d.Unread = cmp.Or(d.Unread, reason)
}

func (d *draft) addHost(host string) {
	if host != "" && !slices.Contains(d.Hosts, host) {
		d.Hosts = append(d.Hosts, host)
	}
}

// deliver ends the draft, which must not be used again.
func (d *draft) deliver() {
	d.stamp()
	d.log.deliver(d.Flow)
}
