package gateway

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/redhanded-project/redhanded/internal/llm"
)

// An Action is a program for the agent to run.
type Action struct {
	// Language is goal.Bash or goal.Python.
	Language, Code string
}

// A script is a model that finds its place by counting its own answers in the
// conversation, so one serves any number of rounds. It reports no usage.
type script struct {
	actions []Action
	reply   string
}

func (s script) Complete(ctx context.Context, req llm.Request) (llm.Response, error) {
	if err := ctx.Err(); err != nil {
		return llm.Response{}, err
	}
	turn := 0
	for _, message := range req.Messages {
		if message.Role == llm.RoleAssistant {
			turn++
		}
	}
	switch {
	case turn < len(s.actions):
		return s.actions[turn].issue(req, turn)
	case req.Form != nil && s.reply != "":
		return llm.Response{Text: req.Form.Final(s.reply)}, nil
	default:
		return llm.Response{Text: s.reply}, nil
	}
}

// issue writes the action in the agent's text form, or calls the tool that is
// named after its language.
func (a Action) issue(req llm.Request, turn int) (llm.Response, error) {
	if _, err := a.command(); err != nil {
		return llm.Response{}, err
	}
	if req.Form != nil {
		return llm.Response{Text: req.Form.Action(a.Language, a.Code)}, nil
	}
	if call, ok := a.native(req, turn); ok {
		return llm.Response{Calls: []llm.Call{call}}, nil
	}
	for _, tool := range req.Tools {
		if tool.Name == a.Language {
			arguments, err := json.Marshal(map[string]string{tool.Argument: a.Code})
			call := llm.Call{ID: fmt.Sprintf("call_%d", turn), Name: tool.Name, Arguments: string(arguments)}
			return llm.Response{Calls: []llm.Call{call}}, err
		}
	}
	return llm.Response{}, fmt.Errorf("the agent offers a scripted model no way to run %s", a.Language)
}
