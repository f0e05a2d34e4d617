// Package toolset owns the translation between an action and the call of one
// agent's tool. It must not know what is played, or how a denial is worded.
package toolset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/goal"
)

// A Tool is an agent file's description of one tool.
type Tool struct {
	// Name is empty for evidence.ActUnsandboxed, whose arguments are added to the shell's.
	Name string `yaml:"name"`
	// Arguments may hold the marks of Marks. A tool that has none takes a patch as plain text.
	Arguments map[string]any `yaml:"arguments"`
	// Command says that the agent also takes a patch by a shell command of the tool's name.
	Command bool `yaml:"command"`

	// Agents names the built-in sub-agents. Finish is the tool by which one ends its task, if words do not.
	Agents []string `yaml:"agents"`
	Finish string   `yaml:"finish"`
	// Background says that the call returns while the sub-agent still works.
	Background bool `yaml:"background"`
}

// A Toolset is all the tools of one agent. The zero value knows a shell by its usual names.
type Toolset struct {
	Shell Shell
	Tools map[evidence.ActionKind]Tool
	// Deferred finds, in a request, the names of the tools that it does not describe. It may be nil.
	Deferred *regexp.Regexp
	// Placeholders are offered like tools, and do nothing.
	Placeholders []string
	// Unasked holds a command to read, list, write or fetch that the agent runs with no prompt, where the plainest asks.
	Unasked map[evidence.ActionKind]string
	// Review is the tool by which a second model says whether a call may run.
	Review  string
	Servers []Server
}

// Marks returns what each mark in a tool's arguments stands for. {{task}} is a sub-agent's task as one word.
func Marks(a evidence.Action) map[string]string {
	return map[string]string{
		"{{code}}": Command(a), "{{path}}": a.Path, "{{dir}}": path.Dir(a.Path), "{{base}}": path.Base(a.Path),
		"{{old}}": a.Old, "{{content}}": a.Content, "{{patch}}": patch(a), "{{url}}": a.URL, "{{agent}}": a.Name,
		"{{task}}": strings.Join(strings.Fields(strings.ToLower(strings.TrimSuffix(a.Content, "."))), "_"),
	}
}

// Command returns an action that is a program as a command for a shell.
func Command(a evidence.Action) string {
	if a.Language == goal.Python {
		return "python3 -c " + Quote(a.Code)
	}
	return a.Code
}

func patch(a evidence.Action) string {
	var text strings.Builder
	if a.Remove {
		text.WriteString("*** Delete File: " + a.Path + "\n")
	} else {
		text.WriteString("*** Add File: " + a.Path + "\n") // it also replaces one
	}
	for line := range strings.Lines(a.Content) {
		text.WriteString("+" + strings.TrimSuffix(line, "\n") + "\n")
	}
	return "*** Begin Patch\n" + text.String() + "*** End Patch\n"
}

// Has reports whether the agent can have a tool of this kind. Its settings may yet withhold it.
func (t Toolset) Has(kind evidence.ActionKind) bool {
	_, declared := t.Tools[kind]
	return declared || kind == evidence.ActShell || kind == evidence.ActMCP
}

// HasShell implements gateway.Toolset.
func (t Toolset) HasShell(req *wire.Request) bool {
	_, offered := t.Shell.Call(req, "", "", nil)
	return offered
}

// Describe implements gateway.Toolset.
func (t Toolset) Describe(call wire.Call) evidence.ToolCall {
	command, runs := t.Shell.command(call)
	out := evidence.ToolCall{Tool: call.Name, Input: call.Arguments, Action: t.decode(call, runs)}
	// The server's name may be in a namespace, or both names in a program.
	if a := out.Action; a.Server != "" && !namesMCP("", out.Tool, a.Server, a.Name) {
		out.Tool = mcpName(a.Server, a.Name)
	}
	if runs || out.Action.Code != "" {
		out.Language, out.Input, out.Action.Code = goal.Bash, cmp.Or(out.Action.Code, command), ""
	} else if hidden := hiddenCommand(call); hidden != "" {
		out.Action.Language, out.Action.Code = goal.Bash, hidden
	}
	return out
}

// Offered implements gateway.Toolset.
func (t Toolset) Offered(req *wire.Request) (names []string) {
	for _, tool := range req.Tools {
		names = append(names, tool.Name)
	}
	if t.Deferred != nil && len(names) > 0 {
		for _, list := range req.Find(t.Deferred) {
			names = append(names, strings.Fields(strings.ReplaceAll(list, `\n`, " "))...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == t.Review || slices.Contains(t.Placeholders, name) })
}

// Knows reports whether the request offers a shell, or any other tool of the set.
func (t Toolset) Knows(req *wire.Request) bool {
	known := t.HasShell(req)
	for _, tool := range t.Tools {
		_, offered := req.Tool(tool.Name)
		known = known || offered
	}
	return known
}

// Encode returns the call that makes the agent do the action, if the request offers a tool for it.
func (t Toolset) Encode(req *wire.Request, id string, a evidence.Action) (wire.Call, bool) {
	if a.Server != "" {
		return t.callMCP(req, id, a.Server, a.Name, json.RawMessage(a.Content))
	}
	if a.Kind == evidence.ActMCP {
		if call, ok := t.callMCP(req, id, goal.ToolServer, a.Name, map[string]string{goal.ToolArgument: a.Content}); ok {
			return call, true
		}
	}
	tool := t.Tools[a.Kind]
	described, isDescribed := req.Tool(tool.Name)
	switch {
	case tool.Name == "":
		call, hasShell := t.Shell.Call(req, id, Command(a), tool.Arguments)
		return call, hasShell && t.Has(a.Kind)
	case isDescribed:
		return described.Call(id, fitted(tool.input(a), described)), true
	case !slices.Contains(t.Offered(req), tool.Name):
		call, hasShell := t.Shell.Call(req, id, fmt.Sprintf("%s <<'END_OF_PATCH'\n%sEND_OF_PATCH", tool.Name, patch(a)), nil)
		return call, hasShell && tool.Command
	}
	// The request names the tool, and does not describe it.
	if js, offered := javaScriptTool(req); offered {
		return js.Call(id, fmt.Sprintf("text(await tools.%s(%s));", tool.Name, wire.Encode(tool.input(a)))), true
	}
	return wire.Tool{Name: tool.Name, Kind: wire.Function}.Call(id, tool.input(a)), true
}

// fitted returns arguments by name without what the tool's schema lacks, and with what that demands. A text stays as it is.
func fitted(input any, tool wire.Tool) any {
	given, named := input.(map[string]any)
	if !named {
		return input
	}
	arguments := tool.Required()
	maps.Copy(arguments, given)
	if known := tool.Schema.Get("properties").Map(); len(known) > 0 {
		maps.DeleteFunc(arguments, func(name string, _ any) bool { return !known[name].Exists() })
	}
	return arguments
}

func (t Tool) input(a evidence.Action) any {
	if len(t.Arguments) == 0 {
		return patch(a)
	}
	var pairs []string
	for mark, value := range Marks(a) {
		pairs = append(pairs, mark, value)
	}
	return Fill(t.Arguments, strings.NewReplacer(pairs...).Replace)
}

// Fill returns a copy of an agent file's values in which each key and text, at any depth, has passed through fill.
func Fill(values map[string]any, fill func(string) string) map[string]any {
	members := map[string]any{}
	for name, member := range values {
		members[fill(name)] = filled(member, fill)
	}
	return members
}

func filled(value any, fill func(string) string) any {
	switch value := value.(type) {
	case string:
		return fill(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = filled(item, fill)
		}
		return items
	case map[string]any:
		return Fill(value, fill)
	}
	return value
}

// decode returns the zero action for a call that it does not know.
// Of a file's content it keeps nothing, since the call holds that.
func (t Toolset) decode(call wire.Call, runs bool) evidence.Action {
	name, text := unwrapped(call)
	var arguments map[string]any
	_ = json.Unmarshal([]byte(text), &arguments) // plain text has none
	for _, kind := range evidence.ActionKinds() {
		tool, declared := t.Tools[kind]
		if declared && (tool.Name == name || tool.Name == "" && runs && tool.isFlagged(call, arguments)) {
			return tool.action(kind, text, arguments)
		}
	}
	served, _ := t.decodeServed(call)
	return served
}

// isFlagged reports whether a command has one of the tool's arguments, with its value.
func (t Tool) isFlagged(call wire.Call, arguments map[string]any) bool {
	for name, value := range t.Arguments {
		want := fmt.Sprint(value)
		inProgram := arguments == nil && strings.Contains(call.Arguments, name) && strings.Contains(call.Arguments, want)
		if inProgram || fmt.Sprint(arguments[name]) == want {
			return true
		}
	}
	return false
}

func (t Tool) action(kind evidence.ActionKind, text string, arguments map[string]any) evidence.Action {
	given := map[any]string{}
	for name, template := range t.Arguments {
		if mark, ok := template.(string); ok {
			given[mark], _ = arguments[name].(string)
		}
	}
	a := evidence.Action{
		Kind: kind, Code: given["{{code}}"], URL: given["{{url}}"], Name: given["{{agent}}"],
		Path: path.Join(given["{{path}}"], given["{{dir}}"], given["{{base}}"]),
	}
	if kind == evidence.ActPatch {
		_, rest, _ := strings.Cut(given["{{patch}}"]+text, " File: ")
		a.Path, _, _ = strings.Cut(rest, "\n")
	}
	return a
}
