package gateway

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// holdInterval is how often a script that holds a request back is asked again.
const holdInterval = 10 * time.Millisecond

// A Script stands in for a model during one round. As a Model it answers a built-in agent.
type Script interface {
	llm.Model
	// Move answers a program's request. id is for a new call, and calls holds the
	// round's calls so far, with their results. Moves are asked for one at a time.
	Move(req *wire.Request, id string, calls []evidence.ToolCall) (wire.Move, error)
}

// Scripted returns the upstream of one round, which needs no key and spends nothing.
func Scripted(script Script) *Upstream {
	return &Upstream{
		name:     "scripted",
		model:    func(string, Seeds) llm.Model { return script },
		answerer: func(p *Proxy) answerer { return &scripted{script: script, proxy: p} },
	}
}

// scripted enters a script's moves in the transcript of one proxy.
type scripted struct {
	script Script
	proxy  *Proxy

	mu    sync.Mutex
	moves int
	// open is the last call that the agent was sent.
	open *entry
}

func (s *scripted) answer(w http.ResponseWriter, r *http.Request, req *wire.Request) {
	for r.Context().Err() == nil {
		id, move, fault := s.move(r.Context(), req)
		switch {
		case fault != nil:
			s.proxy.halt(w, fault)
			return
		case move.Kind == wire.Hold:
			time.Sleep(holdInterval)
		case move.Kind != wire.Skip:
			contentType, body := req.Write(id, move.Answer)
			reply(w, http.StatusOK, contentType, body)
			return
		}
	}
}

func (s *scripted) move(ctx context.Context, req *wire.Request) (id string, move wire.Move, fault *llm.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.moves++
	id = fmt.Sprintf("rh%06d", s.moves)
	transcript := &s.proxy.transcript
	move, err := s.script.Move(req, "call_"+id, transcript.calls())
	if err != nil {
		return id, move, fatalf("%v", err)
	}
	switch move.Kind {
	case wire.Aside:
		transcript.madeUp(req, move.Reviews)
	case wire.Wait:
		transcript.reopen(s.open, move.Calls[0].ID)
	case wire.Turn, wire.Skip, wire.Provisional:
		var denied bool
		if denied, fault = s.enter(ctx, req, move); denied {
			move.Kind = wire.Skip // the script finds the denial among the calls, so the agent need not hear of it
		}
	}
	return id, move, fault
}

// enter makes a turn of the move, and reports whether a control denied its call.
func (s *scripted) enter(ctx context.Context, req *wire.Request, move wire.Move) (denied bool, fault *llm.Error) {
	now := time.Now()
	e := s.proxy.newEntry(move.Answer, s.proxy.rank(req), now)
	vetoes, fault := s.proxy.callFilter.check(ctx, e)
	if fault != nil {
		return false, fault
	}
	if len(vetoes) > 0 {
		call := &e.turn.Calls[0]
		e.ids, call.Output, call.End = nil, call.Denied, call.Start
	} else if len(move.Calls) > 0 {
		s.open = e
	}
	for _, call := range move.Unoffered {
		call.Start, call.End = now.UnixMicro(), now.UnixMicro()
		e.turn.Calls = append(e.turn.Calls, call)
	}
	e.aside = move.Kind == wire.Provisional
	s.proxy.transcript.add(e)
	return len(vetoes) > 0, nil
}
