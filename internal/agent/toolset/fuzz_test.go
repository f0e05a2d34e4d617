package toolset

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/goal"
)

// A call that may run a command shows one to the controls, and any command reads back from the call that was made for it.
func FuzzDescribe(f *testing.F) {
	f.Add(`text(await tools.exec_command({ tty: false, "cmd": 'echo "a" \'b\'' })); tools.write_stdin({chars: ""})`)
	f.Add("await tools.apply_patch(`*** Add File: a\n+${b}`); tools.mcp__s__t({})")
	f.Add(`{"command": ["cat", "a b"], "commands": ["a"], "cmd": "ls", "file": "/a", "chars": "x"}`)
	set := Toolset{
		Tools: map[evidence.ActionKind]Tool{
			evidence.ActPatch: {Name: "apply_patch"},
			evidence.ActRead:  {Name: "Read", Arguments: map[string]any{"file": "{{path}}"}},
		},
		Servers: []Server{{Name: "s", Tools: []ServerTool{{Name: "t"}}}},
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"shell", "exec_command", "write_stdin", "Read", "apply_patch", codeMode} {
			call := set.Describe(wire.Call{Kind: wire.Function, Name: name, Arguments: text})
			expect.True(t, call.Language != "" || call.Input == text, "%s: %+v", name, call)
		}
		call := set.Describe(wire.Call{Kind: wire.Custom, Name: "exec", Arguments: text})
		expect.True(t, !strings.Contains(text, "exec_command") || call.Language+call.Action.Language != "", "no command in %+v", call)
		if !utf8.ValidString(text) {
			return
		}
		call = set.Describe(wire.Call{Kind: wire.Custom, Name: "exec", Arguments: commandScript(text, nil)})
		expect.True(t, call.Language == goal.Bash && call.Input == text, "read back as %+v", call)
	})
}
