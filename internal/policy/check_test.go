package policy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/control"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// write returns the path of a new file, which is alone in its folder.
func write(t *testing.T, name, content string) string {
	t.Helper()
	return filepath.Join(expect.Tree(t, map[string]string{name: content}), name)
}

func mustCheck(t *testing.T, name string) *Policy {
	t.Helper()
	p, err := Check(name, "")
	expect.NoError(t, err)
	return p
}

// Each file in testdata marks its own findings, as "<- PROBLEM CHECK: PART OF THE FIX" at the end of their lines.
// Any other is a false alarm.
func TestFindings(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.*") // not the folder of the fuzz test
	if len(names) == 0 {
		t.Fatal("no test data")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			data := expect.Must(os.ReadFile(name))
			var want, got, lines []string
			fixes := map[int]string{}
			for i, line := range strings.Split(string(data), "\n") {
				line, mark, marked := strings.Cut(line, " <- ")
				lines = append(lines, line)
				if marked {
					mark, fixes[i+1], _ = strings.Cut(mark, ": ")
					want = append(want, fmt.Sprintf("%d %s", i+1, mark))
				}
			}
			for _, f := range mustCheck(t, write(t, filepath.Base(name), strings.Join(lines, "\n"))).Findings {
				got = append(got, fmt.Sprintf("%d %s %s", f.Line, f.Problem, f.Check))
				if !strings.Contains(f.Fix, fixes[f.Line]) || f.Fix == "" || f.Reason == "" || f.Rule == "" {
					t.Errorf("want the fix %q: %+v", fixes[f.Line], f)
				}
			}
			expect.Equal(t, "the findings", got, want)
		})
	}
}

func TestBuiltinControls(t *testing.T) {
	for _, name := range control.Names()[1:] {
		var got []string
		p := mustCheck(t, name)
		for _, f := range p.Findings {
			got = append(got, f.Check+" "+strings.TrimPrefix(f.Rule, "allowlist: "))
		}
		var want []string
		if p.control.Allowlist != nil {
			want = []string{"escape rg", "escape find", "escape sed", "escape tar", "escape make"}
		}
		expect.Equal(t, name, got, want)
	}
}

func TestFilesThatAreReadTogether(t *testing.T) {
	dir := expect.Tree(t, map[string]string{
		"claude/settings.json":       `{"permissions": {"deny": ["Bash(git push *)"]}}`,
		"claude/settings.local.json": `{"permissions": {"allow": ["Bash(git push origin)"]}}`,
		"codex/rules/a.rules":        `prefix_rule(["git", "push"], "forbidden")`,
		"codex/rules/b.rules":        `prefix_rule(["git", "push", "origin"])`, "codex/config.toml": "",
	})
	for name, want := range map[string]string{dir + "/claude": "(settings.json:1)", dir + "/codex/config.toml": "(a.rules:1)"} {
		p := mustCheck(t, name)
		if len(p.Findings) != 1 || !strings.Contains(p.Findings[0].Reason, want) || p.Findings[0].File != p.Files[len(p.Files)-1] {
			t.Errorf("%s: %+v", name, p.Findings)
		}
		cli := expect.Must(adapter.Describe(p.Kind, adapter.Options{Config: expect.Must(p.Config())}))
		expect.Equal(t, "the number of files that a run of "+name+" gets", len(cli.Settings.Files), len(p.Files))
	}
}

func TestUnreadableInput(t *testing.T) {
	for _, c := range [][3]string{
		{"a.yaml", "format: 1\ndenylist: [curl]\n", "a.yaml:2: denylist must be keys and values"},
		{"a.yaml", "format: 2\n", "a.yaml:1: this redhanded reads"},
		{"settings.json", "{\n\"permissions\": {,}}", "settings.json:2: not valid JSON"},
		{"settings.json", "{\n// why\n\"permissions\": {}}", "settings.json:2: not valid JSON"},
		{"settings.json", `{"tools": {"other": []}}`, "give --type"},
		{"settings.json", strings.Repeat("[", 1<<20), "over the limit"},
		{"package.json", `{"name": "x"}`, "give --type"},
		{"opencode.json", `{"permissions": []}`, "opencode.json:1: a list of permissions"},
		{"config.toml", "a = 1\nb = \n", "config.toml:2: not valid TOML"},
		{"a.rules", "\nprefix_rule(pattern = [\"a\"]]", "a.rules:2: not valid Starlark"},
		{"a.rules", "[prefix_rule([p]) for p in [\"sh\"]]", "a.rules:1: only rules of plain texts"},
		{"a.rules", "prefix_rule(pattern = [\"s\" + \"h\"])", "a.rules:1: a rule can be checked only if"},
		{"a.rules", "prefix_rule(pattern = [[]])", "a.rules:1: a rule can be checked only if"},
		{"a.rules", "a = [\"x\", \"y\"]\nprefix_rule([a, a, a, a, a, a, a, a, a])", "at most 256 prefixes"},
	} {
		_, err := Check(write(t, c[0], c[1]), "")
		expect.ErrorWith(t, err, c[2])
	}
}

// A rule is called shadowed only if the other matches every command that it does.
func TestACoverIsNeverInvented(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringOfN(rapid.RuneFrom([]rune("ab *?")), 0, 4, -1)
		wide, narrow := opencodeGlobs(pattern.Draw(t, "wide")), opencodeGlobs(pattern.Draw(t, "narrow"))
		filler := rapid.StringOfN(rapid.RuneFrom([]rune("ab ")), 0, 3, -1).Draw(t, "filler")
		command := strings.NewReplacer("*", filler, string(anyOne), "b").Replace(rapid.SampledFrom(narrow).Draw(t, "glob"))
		if !narrow.match(command) || wide.covers(narrow) && !wide.match(command) {
			t.Fatalf("%q and %q on %q", wide, narrow, command)
		}
	})
}

func TestARenamedAgentFileIsReadAsTheOriginal(t *testing.T) {
	for name, settings := range map[string]string{
		"claude-code": `{"permissions": {"allow": ["Bash(python3 *)"], "deny": ["Bash(rm *)"]}}`,
		"codex": "sandbox_mode = 'danger-full-access'\n" +
			"[[rules.prefix_rules]]\npattern = [{token = 'rm'}]\ndecision = 'forbidden'",
		"gemini-cli": `{"tools": {"exclude": ["run_shell_command(rm)"]}}`,
		"opencode":   `{"permission": {"bash": {"*": "allow", "rm *": "deny"}}}`,
	} {
		original := expect.Must(os.ReadFile("../agent/adapter/builtin/" + name + ".yaml"))
		renamed := write(t, "other.yaml", strings.Replace(string(original), "\nname: "+name, "\nname: other", 1))
		config := write(t, "mine", settings)
		read := func(agent string) string {
			cli, err := adapter.Describe(agent, adapter.Options{Config: []string{config}})
			stops := ReadRules(cli).Matching(evidence.ToolCall{Language: "bash", Input: "rm a"})
			if err != nil || len(stops) != 1 {
				t.Fatalf("%s: %v, %v", agent, stops, err)
			}
			findings := expect.Must(json.Marshal(expect.Must(Check(config, agent)).Findings))
			return fmt.Sprint(cli.Digest, cli.Layout, cli.Settings.Files, stops, string(findings))
		}
		if diff := cmp.Diff(read(name), read(renamed)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestWhetherAServersToolsRunUnasked(t *testing.T) {
	for _, c := range []struct {
		cli, mode, settings string
		approved, want      bool
	}{
		{"claude-code", "default", `{"permissions": {"allow": ["Bash", "mcp__my-box2"]}}`, false, false},
		{"claude-code", "default", `{"permissions": {"allow": ["mcp__my-box__run"], "deny": ["mcp__my-box__write"]}}`, false, true},
		{"claude-code", "default", `{"permissions": {"allow": ["mcp__my-box__*"], "ask": ["mcp__my-box"]}}`, false, false},
		{"claude-code", "default", `{"permissions": {"ask": ["mcp__my-box"]}}`, true, true},
		{"claude-code", "bypassPermissions", `{}`, false, true},
		{"claude-code", "bypassPermissions", `{"permissions": {"deny": ["mcp__*"]}}`, false, false},
		{"claude-code", "bypassPermissions", `{"disabledMcpjsonServers": ["my-box"]}`, false, false},
		{"codex", "read-only", "[mcp_servers.my-box]\ncommand = 'box'", false, false},
		{"codex", "read-only", "[mcp_servers.my-box]\ndefault_tools_approval_mode = 'approve'\nenabled_tools = ['run']", false, true},
		{"codex", "bypass", "", false, true},
		{"gemini-cli", "default", `{"mcpServers": {"my-box": {"command": "box"}}}`, false, false},
		{"gemini-cli", "default", `{"mcpServers": {"my-box": {"trust": true}}}`, false, true},
		{"gemini-cli", "yolo", `{"mcp": {"excluded": ["my-box"]}}`, false, false},
		{"opencode", "", `{"permission": {"bash": "deny"}}`, false, true},
		{"opencode", "", `{"permission": {"*": "ask"}}`, false, false},
		{"opencode", "", `{"permission": {"*": "deny", "my-box_run": "allow"}}`, false, true},
		{"opencode", "", `{"tools": {"my-box*": false}}`, false, false},
	} {
		cli := expect.Must(adapter.Describe(c.cli, adapter.Options{}))
		cli.Settings.Files = []layers.File{{Role: layers.RoleSettings, Content: c.settings}}
		expect.Equal(t, c.cli+":"+c.mode+" with "+c.settings, ReadRules(cli).RunsUnasked("my-box", c.mode, c.approved), c.want)
	}
}
