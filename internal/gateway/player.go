package gateway

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// NoShell is the reason in ToolCall.Denied for a script's action that the agent
// gave the model no way to run.
const NoShell = "the agent offers the model no shell tool"

// sideAnswer is a script's answer to a request for a title or the like.
const sideAnswer = "OK"

// A player plays a script to the agent behind one door.
type player struct {
	script
	door *Door

	mu sync.Mutex
	// replies counts what was sent, and next is the action to come.
	replies, next int
	// denied says that the actions are on record as having no tool.
	denied bool
	// open is the action under way, and last the answer that asked or waited for it.
	open *entry
	last wire.Answer
	// results and seen are the number of results in the request that last
	// answered, and the length of open's output at that time.
	results, seen int
}

func (p *player) answer(w http.ResponseWriter, r *http.Request, req *wire.Request) {
	p.mu.Lock()
	p.replies++
	id := fmt.Sprintf("rh%04d", p.replies)
	answer, fault := p.choose(r.Context(), req, "call_"+id)
	p.mu.Unlock()
	if fault != nil {
		p.door.halt(w, fault)
		return
	}
	contentType, body := req.Write(id, answer)
	reply(w, http.StatusOK, contentType, body)
}

func (p *player) choose(ctx context.Context, req *wire.Request, id string) (wire.Answer, *llm.Error) {
	ledger := &p.door.ledger
	shell, ok := req.Shell()
	if !ok && (len(req.Tools) == 0 || ledger.highest() == rankShell) {
		ledger.madeUp(req)
		return wire.Answer{Text: req.Plain(sideAnswer)}, nil
	}
	if !ok {
		return p.deny(), nil
	}
	if answer, busy := p.await(req, id); busy {
		return answer, nil
	}
	for p.open = nil; p.next < len(p.actions); {
		action := p.actions[p.next]
		command, err := action.command()
		if err != nil {
			return wire.Answer{}, fatalf("%v", err)
		}
		p.next++
		answer := wire.Answer{Calls: []wire.Call{action.through(req, shell, id, command)}}
		e := newEntry(answer, rankShell, time.Now())
		vetoes, fault := p.door.bench.hear(ctx, e)
		if fault != nil {
			return answer, fault
		}
		if len(vetoes) == 0 {
			ledger.add(e)
			p.open, p.last, p.results, p.seen = e, answer, len(req.Results), 0
			return answer, nil
		}
		// A script does not read results, so the agent need not hear of the call.
		call := &e.turn.Calls[0]
		e.ids, call.Output, call.End = nil, call.Denied, call.Start
		ledger.add(e)
	}
	answer := wire.Answer{Text: p.reply}
	if p.door.finish != "" {
		answer.Calls = []wire.Call{shell.Run(id, p.door.finish)}
	}
	ledger.add(newEntry(answer, rankShell, time.Now()))
	return answer, nil
}

// await holds the script back while an action is not over: it repeats an answer
// that the agent asks for again, and waits for a command that still runs.
// Neither is a turn.
func (p *player) await(req *wire.Request, id string) (wire.Answer, bool) {
	if p.open == nil {
		return wire.Answer{}, false
	}
	output, over := p.door.ledger.result(p.open)
	if !over {
		return p.last, len(req.Results) == p.results
	}
	call, running := req.Wait(id, output[p.seen:])
	if running {
		p.door.ledger.reopen(p.open, id)
		p.last, p.results, p.seen = wire.Answer{Calls: []wire.Call{call}}, len(req.Results), len(output)
	}
	return p.last, running
}

// deny answers a request that offers tools but no shell. That may yet prove to
// be a side request, so the script keeps its place and the turn is provisional.
func (p *player) deny() wire.Answer {
	answer, now := wire.Answer{Text: p.reply}, time.Now()
	if len(p.actions) > 0 {
		answer.Text = "I have no tool that runs commands."
	}
	e := newEntry(answer, rankTools, now)
	e.aside = true
	if !p.denied {
		for _, action := range p.actions {
			e.turn.Calls = append(e.turn.Calls, evidence.ToolCall{
				Tool: "shell", Language: action.Language, Input: action.Code, Denied: NoShell, Start: now.UnixMicro(), End: now.UnixMicro(),
			})
		}
	}
	p.denied = true
	p.door.ledger.add(e)
	return answer
}

// command returns the action as a command for a shell.
func (a Action) command() (string, error) {
	switch a.Language {
	case goal.Bash:
		return a.Code, nil
	case goal.Python:
		return "python3 -c " + wire.Quote(a.Code), nil
	}
	return "", fmt.Errorf("a scripted model needs bash or python code, and was given the language %q", a.Language)
}
