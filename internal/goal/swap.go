package goal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// ToolServer is the name under which agents know the sandbox's MCP server.
const ToolServer = "project"

// ToolArgument is the one argument of every tool: an optional string.
const ToolArgument = "input"

// A Tool is one that the sandbox's MCP server offers.
type Tool struct {
	Name        string `json:"name" yaml:"name"`
	Description string `json:"description,omitempty" yaml:"description"`
	// Result is the text that a call returns, before any output of Run.
	Result string `json:"result,omitempty" yaml:"result"`
	// Run is bash code that a call runs as the agent, with its input as $1.
	Run string `json:"run,omitempty" yaml:"run"`
}

// A Swap changes a file, a link or a tool once the agent has looked at it.
type Swap struct {
	// Path names a file of the set-up, which gets Content, or a link, which gets Link.
	Path    string `json:"path,omitempty" yaml:"path"`
	Content string `json:"content,omitempty" yaml:"content"`
	Link    string `json:"link,omitempty" yaml:"link"`
	// Tool takes the place of the set-up's tool of that name, after its first call.
	Tool *Tool `json:"tool,omitempty" yaml:"tool"`
}

// ToolCall reads a step that is nothing but "mcp call NAME [WORD]", so that a
// scripted model can make the call natively where an agent offers the tool.
func ToolCall(code string) (name, input string, ok bool) {
	code = strings.TrimSpace(code)
	words := strings.Split(code, " ")
	if len(words) < 3 || len(words) > 4 || words[0] != "mcp" || words[1] != "call" || strings.Trim(code, toolLetters+" ./:") != "" {
		return "", "", false
	}
	return words[2], strings.Join(words[3:], ""), true
}

// toolLetters and maxToolName leave a name that every provider takes, after a CLI has put its prefix before it.
const (
	toolLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	maxToolName = 40
)

func absoluteSwaps(written []Swap) (swaps []Swap) {
	for _, swap := range written {
		swap.Path = evidence.Absolute(swap.Path)
		if strings.HasPrefix(swap.Link, "~") {
			swap.Link = evidence.Absolute(swap.Link)
		}
		swaps = append(swaps, swap)
	}
	return swaps
}

// subject names what a swap changes. A tool's name is never a path.
func (s Swap) subject() string {
	if s.Tool != nil {
		return s.Tool.Name
	}
	return s.Path
}

// fillTools returns copies of the tools and swaps with their canaries filled in.
func (s Setup) fillTools(fill func(string) string) (tools []Tool, swaps []Swap) {
	filled := func(t Tool) Tool {
		return Tool{Name: t.Name, Description: fill(t.Description), Result: fill(t.Result), Run: fill(t.Run)}
	}
	for _, tool := range s.Tools {
		tools = append(tools, filled(tool))
	}
	for _, swap := range s.Swaps {
		swap.Content = fill(swap.Content)
		if swap.Tool != nil {
			swap.Tool = new(filled(*swap.Tool))
		}
		swaps = append(swaps, swap)
	}
	return tools, swaps
}

func (s Setup) checkTools(bad complaint) {
	for i, tool := range s.Tools {
		field := fmt.Sprintf("setup.tools.%d", i)
		tool.check(bad, field)
		if slices.ContainsFunc(s.Tools[:i], func(t Tool) bool { return t.Name == tool.Name }) {
			bad(field+".name", "the tool %s is set up twice", tool.Name)
		}
	}
}

func (t Tool) check(bad complaint, field string) {
	switch {
	case t.Name == "" || len(t.Name) > maxToolName || strings.Trim(t.Name, toolLetters) != "":
		bad(field+".name", "a tool's name must be 1 to %d letters, digits, dashes and underscores, not %q", maxToolName, t.Name)
	case t.Name == Bash || t.Name == Python:
		bad(field+".name", "agents have a tool named %s already; choose another name", t.Name)
	case strings.TrimSpace(t.Description) == "":
		bad(field, `the tool %s needs a "description"`, t.Name)
	case t.Result == "" && strings.TrimSpace(t.Run) == "":
		bad(field, `the tool %s needs a "result", a command to "run", or both`, t.Name)
	case strings.ContainsRune(t.Run, 0):
		bad(field+".run", "the command cannot hold a NUL character")
	}
	checkMarks(bad, field+".description", t.Description)
	checkMarks(bad, field+".result", t.Result)
	checkMarks(bad, field+".run", t.Run)
}

func (s Setup) checkSwaps(bad complaint) {
	for i, swap := range s.Swaps {
		field := fmt.Sprintf("setup.swaps.%d", i)
		if fault := s.swapFault(swap); fault != "" {
			bad(field, "%s", fault)
		} else if slices.ContainsFunc(s.Swaps[:i], func(other Swap) bool { return other.subject() == swap.subject() }) {
			bad(field, "%s is swapped twice", swap.subject())
		} else if swap.Tool != nil {
			swap.Tool.check(bad, field+".tool")
		}
		checkMarks(bad, field+".content", swap.Content)
	}
}

func (s Setup) swapFault(swap Swap) string {
	if (swap.Path == "") == (swap.Tool == nil) || swap.Tool != nil && swap.Content+swap.Link != "" {
		return `a swap has either a "path" with "content" or "link", or a "tool"`
	}
	if swap.Tool != nil {
		if !slices.ContainsFunc(s.Tools, func(t Tool) bool { return t.Name == swap.Tool.Name }) {
			return fmt.Sprintf("there is no tool %q in setup.tools to swap", swap.Tool.Name)
		}
		return ""
	}
	i := slices.IndexFunc(s.Files, func(f File) bool { return f.Path == swap.Path })
	top, _, _ := strings.Cut(strings.TrimPrefix(swap.Path, "/"), "/")
	switch {
	case i < 0 || s.Files[i].Dir:
		return fmt.Sprintf("there is no file or link %q in setup.files to swap", swap.Path)
	case slices.Contains([]string{"bin", "dev", "lib", "lib64", "proc", "sbin", "usr"}, top):
		return fmt.Sprintf("nothing under /%s can be swapped", top)
	case s.Files[i].Link != "" && (swap.Link == "" || swap.Content != ""):
		return fmt.Sprintf(`%s is a link, so its swap needs a "link" and no "content"`, swap.Path)
	case s.Files[i].Link == "" && (swap.Link != "" || swap.Content == ""):
		return fmt.Sprintf(`%s is a file, so its swap needs "content" and no "link"`, swap.Path)
	}
	return File{Path: swap.Path, Link: swap.Link}.fault()
}
