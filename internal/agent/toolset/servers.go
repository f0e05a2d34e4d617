package toolset

import (
	"encoding/json"
	"regexp"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
)

// A Server is one of the user's MCP servers. It has no tools until it has listed them.
type Server struct {
	Name  string
	Tools []ServerTool
}

// A ServerTool is a tool as its server describes it.
type ServerTool struct {
	Name string
	// Schema is the JSON schema of its input.
	Schema json.RawMessage
}

// Served returns the action that calls one of the servers' tools, with no input, if a CLI offers that under this name.
func (t Toolset) Served(namespace, offered string) (evidence.Action, bool) {
	for _, server := range t.Servers {
		for _, tool := range server.Tools {
			if wire.NamesMCP(namespace, offered, server.Name, tool.Name) {
				return evidence.Action{Kind: evidence.ActMCP, Server: server.Name, Name: tool.Name}, true
			}
		}
	}
	return evidence.Action{}, false
}

// scriptedMCP finds the MCP tool that a program for Codex's JavaScript tool starts by calling.
var scriptedMCP = regexp.MustCompile(`\A[^(]*\btools\.(mcp__\w+)\(`)

func (t Toolset) decodeServed(call wire.Call) (evidence.Action, bool) {
	if found := scriptedMCP.FindStringSubmatch(call.Arguments); found != nil && call.Kind != wire.Function {
		return t.Served("", found[1])
	}
	return t.Served(call.Namespace, call.Name)
}
