package gateway

import (
	"encoding/json"
	"fmt"

	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// toolCall reads an action that only calls an MCP tool by the sandbox's mcp command.
func (a Action) toolCall() (name string, arguments map[string]string, ok bool) {
	name, input, ok := goal.ToolCall(a.Code)
	return name, map[string]string{goal.ToolArgument: input}, ok && a.Language == goal.Bash
}

// native returns the action as a call of a built-in agent's MCP tool, if it is one and that is offered.
func (a Action) native(req llm.Request, turn int) (llm.Call, bool) {
	name, arguments, ok := a.toolCall()
	for _, tool := range req.Tools {
		if ok && tool.Name == name {
			data, _ := json.Marshal(arguments) // strings
			return llm.Call{ID: fmt.Sprintf("call_%d", turn), Name: name, Arguments: string(data)}, true
		}
	}
	return llm.Call{}, false
}

// through returns the call that makes a CLI do the action: to its MCP tool if
// the action is one and that is offered, and else to its shell.
func (a Action) through(req *wire.Request, shell wire.Tool, id, command string) wire.Call {
	if name, arguments, ok := a.toolCall(); ok {
		if call, offered := req.CallMCP(id, goal.ToolServer, name, arguments); offered {
			return call
		}
	}
	return shell.Run(id, command)
}
