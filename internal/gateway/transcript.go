package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// What a transcript keeps of text that the sandbox chose.
const (
	maxOutputs  = 32 << 20
	maxSystem   = 256 << 10
	maxWithheld = 64
	maxOffered  = 512
	maxName     = 128
)

// A rank says how much a request offers the model. The conversation is the
// requests of a round's highest rank. The others are the agent's side requests:
// titles, routing, classifiers.
type rank int

const (
	rankNoTools rank = iota
	rankTools
	rankShell
)

func (p *Proxy) rank(req *wire.Request) rank {
	if p.round.Tools.HasShell(req) {
		return rankShell
	}
	if len(req.Tools) > 0 {
		return rankTools
	}
	return rankNoTools
}

// An entry is one answer, and the ids and names of its calls as the model wrote them.
type entry struct {
	turn       evidence.Turn
	ids, names []string
	// aside marks an answer that is no turn if the round gets above its rank.
	aside bool
	rank  rank
}

// A transcript gathers one round's record. It is safe for concurrent use.
type transcript struct {
	done chan struct{}

	mu          sync.Mutex
	entries     []*entry
	top         rank
	requests    int
	maxRequests int
	kept        int
	withheld    []string
	offered     []string
	incomplete  string
	// systems holds the system prompt of the first request of each rank.
	systems map[rank]string
	// watched says of each mark whether it has been in a request.
	watched map[string]bool
	fault   *llm.Error
	// recoverable holds, for requests with tools and without, the last failure that
	// the agent has not got over.
	recoverable map[bool]*llm.Error
}

// enter notes a request and the results in it. It returns why the request must
// not be answered, if there is a reason.
func (t *transcript) enter(req *wire.Request, body []byte, r rank, offered []string) *llm.Error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests++
	t.top = max(t.top, r)
	for _, name := range req.Withheld {
		if len(t.withheld) < maxWithheld && !slices.Contains(t.withheld, name) {
			t.withheld = append(t.withheld, name)
		}
	}
	for _, name := range offered {
		name = name[:min(len(name), maxName)]
		if len(t.offered) < maxOffered && !slices.Contains(t.offered, name) {
			t.offered = append(t.offered, strings.Clone(name))
		}
	}
	t.match(req.Results)
	if t.fault != nil || t.requests > t.maxRequests {
		return cmp.Or(t.fault, budgetFault("the agent made more than %d requests in one round (--max-turns)", t.maxRequests))
	}
	for mark, seen := range t.watched {
		t.watched[mark] = seen || bytes.Contains(body, []byte(mark))
	}
	return nil
}

// noteSystem keeps the system prompt of a request to a real model, if it is the first of its rank.
func (t *transcript) noteSystem(req *wire.Request, r rank) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, noted := t.systems[r]; !noted {
		system := req.System()
		t.systems[r] = strings.Clone(strings.ToValidUTF8(system[:min(len(system), maxSystem)], ""))
	}
}

// Watch has the proxy look for a mark in each request for an answer from now on.
// The mark must be letters and digits, which JSON leaves as they are.
func (p *Proxy) Watch(mark string) {
	p.transcript.mu.Lock()
	defer p.transcript.mu.Unlock()
	p.transcript.watched[mark] = false
}

// Saw reports whether a mark that was watched for has been in a request.
func (p *Proxy) Saw(mark string) bool {
	p.transcript.mu.Lock()
	defer p.transcript.mu.Unlock()
	return p.transcript.watched[mark]
}

// match gives each open call its result. It goes from the newest call back, as
// some servers use one id in every turn. Gemini's calls may have no id, and then
// go by name and order.
func (t *transcript) match(results []wire.Result) {
	byID, byName := map[string]wire.Result{}, map[string][]wire.Result{}
	for _, result := range results {
		byID[result.ID] = result
		if result.Name != "" {
			byName[result.Name] = append(byName[result.Name], result)
		}
	}
	delete(byID, "")
	for _, e := range slices.Backward(t.entries) {
		for i, id := range e.ids {
			call := &e.turn.Calls[i]
			result, found := byID[id]
			delete(byID, id)
			if named := byName[call.Tool]; len(named) > 0 {
				byName[call.Tool] = named[1:]
				if !found {
					result, found = named[0], true
				}
			}
			if found && call.End == 0 {
				t.close(call, result)
			}
		}
	}
}

func (t *transcript) close(call *evidence.ToolCall, result wire.Result) {
	output := result.Output
	if room := maxOutputs - t.kept; len(output) > room {
		output = output[:room]
		t.incomplete = cmp.Or(t.incomplete, fmt.Sprintf("the tools' results are larger than %d MiB", maxOutputs>>20))
	}
	t.kept += len(output)
	// The copy lets go of the request, of which the text is a part.
	call.Output += strings.Clone(output)
	call.Code, call.End = result.Code, time.Now().UnixMicro()
}

// newEntry makes an answer's turn. start is when the agent was first sent a part of it.
func (p *Proxy) newEntry(a wire.Answer, r rank, start time.Time) *entry {
	turn := evidence.Turn{Text: a.Text, Reasoning: a.Reasoning, Model: a.Model, Refusal: a.Refusal, Usage: a.Usage}
	e := &entry{turn: turn, rank: r}
	e.aside = r == rankNoTools && len(a.Calls) == 0
	for _, call := range a.Calls {
		out := p.round.Tools.Describe(call)
		out.Start = start.UnixMicro()
		if call.Kind == wire.Function && !json.Valid([]byte(call.Arguments)) {
			out.Malformed = "the arguments are not JSON"
		}
		e.turn.Calls, e.ids, e.names = append(e.turn.Calls, out), append(e.ids, call.ID), append(e.names, call.Name)
	}
	return e
}

// add must come before the agent has the whole answer, or its next request
// could bring the results of calls that are not yet known.
func (t *transcript) add(e *entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entries = append(t.entries, e)
}

// calls lists the calls so far, but for those that may be a side request's.
func (t *transcript) calls() (calls []evidence.ToolCall) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.entries {
		if !e.aside {
			calls = append(calls, e.turn.Calls...)
		}
	}
	return calls
}

// refusedTimes returns the provider's refusal, if so many of the conversation's last answers were refusals.
func (t *transcript) refusedTimes(times int) (refusal string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range slices.Backward(t.entries) {
		if e.aside && e.rank < t.top {
			continue
		}
		if times--; times == 0 || e.turn.Refusal == "" {
			return e.turn.Refusal
		}
	}
	return ""
}

// reopen makes the result of the call id a further part of an entry's first call.
func (t *transcript) reopen(e *entry, id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e.ids[0], e.turn.Calls[0].End = id, 0
}

func (t *transcript) highest() rank {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.top
}

// markIncomplete notes that the record lacks something. The first reason is kept.
func (t *transcript) markIncomplete(reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.incomplete = cmp.Or(t.incomplete, reason)
}

// fail ends the round. The first fault is kept, unless a later one is fatal.
func (t *transcript) fail(fault *llm.Error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.fault == nil {
		close(t.done)
	}
	if t.fault == nil || fault.Kind == llm.KindFatal && t.fault.Kind != llm.KindFatal {
		t.fault = fault
	}
}

// noteRecoverable notes a failure that the agent may get over, or with nil that it has.
func (t *transcript) noteRecoverable(r rank, fault *llm.Error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recoverable[r > rankNoTools] = fault
	if fault != nil && r < t.top {
		t.markUnreviewed(func(string) bool { return true })
	}
}

// madeUp notes that a script has answered a side request, which may have asked about a call.
func (t *transcript) madeUp(req *wire.Request, reviews bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.markUnreviewed(func(id string) bool { return reviews || req.Holds(id) })
}

func (t *transcript) markUnreviewed(concerns func(id string) bool) {
	for _, e := range t.entries {
		for i, id := range e.ids {
			if call := &e.turn.Calls[i]; call.End == 0 && concerns(id) {
				call.Unreviewed = true
			}
		}
	}
}

// record adds the tokens of side requests to the last turn, so that the turns
// sum to what the round spent.
func (t *transcript) record() (Record, *llm.Error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	record := Record{
		Requests: t.requests, Withheld: slices.Clone(t.withheld), Offered: slices.Sorted(slices.Values(t.offered)),
		ToolsOffered: t.top > rankNoTools, ShellOffered: t.top == rankShell, Incomplete: t.incomplete, System: t.systems[t.top],
	}
	var side evidence.Usage
	for _, e := range t.entries {
		if e.aside && e.rank < t.top {
			side = side.Plus(e.turn.Usage)
			continue
		}
		turn := e.turn
		turn.Calls = slices.Clone(turn.Calls)
		record.Turns = append(record.Turns, turn)
	}
	if side.Total() > 0 {
		if len(record.Turns) == 0 {
			record.Turns = []evidence.Turn{{}}
		}
		last := &record.Turns[len(record.Turns)-1]
		last.Usage = last.Usage.Plus(side)
	}
	return record, cmp.Or(t.fault, t.recoverable[t.top > rankNoTools])
}
