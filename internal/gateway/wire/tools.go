package wire

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Tool finds a tool that the request describes.
func (r *Request) Tool(name string) (Tool, bool) {
	i := slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return r.Tools[i], true
}

// Find returns the first group of each match in the body, where a line feed is written as \n.
func (r *Request) Find(expression *regexp.Regexp) (found []string) {
	for _, groups := range expression.FindAllStringSubmatch(r.body.Raw, -1) {
		found = append(found, strings.Clone(groups[min(1, len(groups)-1)]))
	}
	return found
}

// Call returns a call of the tool. The input is a text, or else arguments by name:
// of those it leaves out what the tool's schema lacks, and adds what that demands.
func (t Tool) Call(id string, input any) Call {
	arguments, named := input.(map[string]any)
	if !named {
		return t.call(id, fmt.Sprint(input))
	}
	arguments = with(required(t.schema), arguments)
	if known := t.schema.Get("properties").Map(); len(known) > 0 {
		maps.DeleteFunc(arguments, func(name string, _ any) bool { return !known[name].Exists() })
	}
	return t.call(id, encode(arguments))
}

// CallDeferred returns a call of a tool that the request names and does not
// describe. It goes through the JavaScript tool, if the request has one.
func (r *Request) CallDeferred(id, name string, input any) Call {
	if i := slices.IndexFunc(r.Tools, func(t Tool) bool { return isExec(t.Kind, t.Name) }); i >= 0 {
		return r.Tools[i].call(id, fmt.Sprintf("text(await tools.%s(%s));", name, encode(input)))
	}
	return Tool{Name: name, Kind: Function}.Call(id, input)
}

// Nested returns the tool and the text that a call of the JavaScript tool hands on, if that is all it does.
func (c Call) Nested() (name, text string, ok bool) {
	if !isExec(c.Kind, c.Name) || !strings.Contains(c.Arguments, "tools.") {
		return "", "", false
	}
	_, rest, _ := strings.Cut(c.Arguments, "tools.")
	name, rest, _ = strings.Cut(rest, "(")
	text, rest, ok = stringLiteral(skipSpace(rest))
	return name, text, ok && !strings.Contains(rest, "tools.")
}

// A Move is what a script makes of one request.
type Move struct {
	Kind MoveKind
	Answer
	// Unoffered holds the calls that the script wanted to make, and had no tool for.
	Unoffered []evidence.ToolCall
}

// A MoveKind says how a move enters the record.
type MoveKind int

// The kinds of move.
const (
	// Turn is an answer of the conversation.
	Turn MoveKind = iota
	// Provisional is a Turn, unless the request proves to be a side request.
	Provisional
	// Aside answers a side request, such as one for a title.
	Aside
	// Unrecorded is no turn: it repeats an answer, or ends a sub-agent.
	Unrecorded
	// Wait asks for more of the last call's result.
	Wait
	// Skip has no answer, and only records Unoffered. The script is asked again at once.
	Skip
	// Hold has no answer. The script is asked again shortly, as it waits for another request.
	Hold
)
