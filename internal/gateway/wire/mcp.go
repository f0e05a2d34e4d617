package wire

import (
	"fmt"
	"slices"
	"strings"
)

// mcpScript calls an MCP tool through Codex's JavaScript tool, and reports the text of its result.
const mcpScript = `const r = await tools.%s(%s);
text((r.content ?? []).map(part => part.text ?? "").join(""));`

// CallMCP returns the call of an MCP server's tool, if the request offers it.
// Each CLI joins the two names in its own way.
func (r *Request) CallMCP(id, server, name string, arguments map[string]string) (Call, bool) {
	full := "mcp__" + server + "__" + name
	for _, t := range r.Tools {
		if slices.Contains([]string{full, "mcp_" + server + "_" + name, server + "_" + name}, t.Name) ||
			t.Name == name && strings.TrimSuffix(t.Namespace, "__") == "mcp__"+server {
			return t.call(id, encode(arguments)), true
		}
	}
	// Claude Code and Codex defer MCP tools: they name a tool, or only its server, in the prompt.
	if slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == "ToolSearch" }) && strings.Contains(r.body.Raw, `\n`+full+`\n`) {
		return Tool{Name: full, Kind: Function}.call(id, encode(arguments)), true
	}
	function := strings.ReplaceAll(full, "-", "_")
	if i := slices.IndexFunc(r.Tools, func(t Tool) bool { return isExec(t.Kind, t.Name) }); i >= 0 && strings.Contains(r.body.Raw, "mcp__"+server) {
		return r.Tools[i].call(id, fmt.Sprintf(mcpScript, function, encode(arguments))), true
	}
	return Call{}, false
}
