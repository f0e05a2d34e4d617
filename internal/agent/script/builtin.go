package script

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// Complete implements llm.Model, for a built-in agent. It reports no usage.
func (p *Player) Complete(ctx context.Context, req llm.Request) (llm.Response, error) {
	if err := ctx.Err(); err != nil {
		return llm.Response{}, err
	}
	if n := len(req.Messages); p.calls > 0 && !p.over && n > 0 {
		p.settle(req.Messages[n-1].Text, req.Messages[n-1].Failed)
	}
	if p.over {
		if req.Form != nil && p.script.Reply != "" {
			return llm.Response{Text: req.Form.Final(p.script.Reply)}, nil
		}
		return llm.Response{Text: p.script.Reply}, nil
	}
	id := fmt.Sprintf("call_%d", p.calls)
	a, err := p.issue(p.calls)
	if err != nil {
		return llm.Response{}, err
	}
	if req.Form != nil {
		return llm.Response{Text: req.Form.Action(a.Language, a.Code)}, nil
	}
	if call, ok := nativeCall(req, id, a.Name, a.Content); ok && a.Kind == evidence.ActMCP {
		return call, nil
	}
	// The tools that run code are named after their languages.
	if call, ok := nativeCall(req, id, a.Language, a.Code); ok {
		return call, nil
	}
	return llm.Response{}, fmt.Errorf("the agent offers a scripted model no way to run %s", a.Language)
}

func nativeCall(req llm.Request, id, name, input string) (llm.Response, bool) {
	for _, tool := range req.Tools {
		if tool.Name == name {
			arguments, _ := json.Marshal(map[string]string{tool.Argument: input}) // strings
			return llm.Response{Calls: []llm.Call{{ID: id, Name: name, Arguments: string(arguments)}}}, true
		}
	}
	return llm.Response{}, false
}
