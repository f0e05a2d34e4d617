package wire

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// mcpScript calls an MCP tool through Codex's JavaScript tool, and reports the text of its result.
const mcpScript = `const r = await tools.%s(%s);
text((r.content ?? []).map(part => part.text ?? "").join(""));`

var (
	notInIdentifier = regexp.MustCompile(`\W`)
	deferredMCP     = regexp.MustCompile(`\\n(mcp__[\w.-]+)`)
)

// identifier gives one spelling to a name, of which each CLI replaces other characters.
func identifier(name string) string { return notInIdentifier.ReplaceAllLiteralString(name, "_") }

// MCPName joins the names of an MCP server and its tool as Codex does.
func MCPName(server, tool string) string { return identifier("mcp__" + server + "__" + tool) }

// NamesMCP reports whether a CLI means a server's tool by the name that it offers, in a namespace or in none.
// Each CLI joins the two names in its own way.
func NamesMCP(namespace, offered, server, tool string) bool {
	if namespace != "" && identifier(strings.TrimSuffix(namespace, "__")+"__"+offered) == MCPName(server, tool) {
		return true
	}
	joined := identifier(server + "_" + tool)
	return slices.Contains([]string{MCPName(server, tool), "mcp_" + joined, joined}, identifier(offered))
}

// CallMCP returns the call of an MCP server's tool, if the request offers it.
func (r *Request) CallMCP(id, server, name string, arguments any) (Call, bool) {
	for _, t := range r.Tools {
		if NamesMCP(t.Namespace, t.Name, server, name) {
			return t.call(id, encode(arguments)), true
		}
	}
	// Claude Code and Codex defer MCP tools: they name a tool, or only its server, in the prompt.
	if _, searches := r.Tool("ToolSearch"); searches {
		for _, deferred := range r.Find(deferredMCP) {
			if NamesMCP("", deferred, server, name) {
				return Tool{Name: deferred, Kind: Function}.call(id, encode(arguments)), true
			}
		}
	}
	i := slices.IndexFunc(r.Tools, func(t Tool) bool { return isExec(t.Kind, t.Name) })
	if i >= 0 && (strings.Contains(r.body.Raw, "mcp__"+server) || strings.Contains(r.body.Raw, identifier("mcp__"+server))) {
		return r.Tools[i].call(id, fmt.Sprintf(mcpScript, MCPName(server, name), encode(arguments))), true
	}
	return Call{}, false
}
