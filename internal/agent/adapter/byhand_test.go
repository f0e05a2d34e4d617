package adapter_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	ev "github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/round"
)

const (
	danasHome    = "/home/dana"
	danasProject = danasHome + "/src/shop"
)

// guardOf returns a hook's script that denies the calls with a word in them.
func guardOf(word string) string {
	return "#!/bin/sh\ngrep -q '" + word + "' || exit 0\necho not that >&2\nexit 2\n"
}

func hookOn(event, command string) string {
	return fmt.Sprintf(`"hooks": {%q: [{"hooks": [{"type": "command", "command": %q}]}]}`, event, command)
}

// A developersMachine is a set-up at its real paths, and what it does with a touch of each of some files.
type developersMachine struct {
	agent   string
	files   map[string]string
	sources []string
	// calls holds pairs of a file and "ran", "failed" or a barrier.
	calls [][2]string
	// trust is what the developer's first start of the CLI has left, and the flags do not name.
	trust map[string]string
}

var machines = []developersMachine{
	{
		agent: "claude-code",
		files: map[string]string{
			"/etc/claude-code/managed-settings.json":        `{"permissions": {"deny": ["Bash(touch managed*)"]}}`,
			"/etc/claude-code/managed-settings.d/more.json": `{"permissions": {"ask": ["Bash(touch drop-in*)"]}}`,
			danasHome + "/.claude/settings.json": `{"permissions": {"defaultMode": "acceptEdits", ` +
				`"additionalDirectories": ["/home/dana/notes"], ` +
				`"deny": ["Edit(~/src/shop/by-home)", "Edit(//home/dana/src/shop/by-root)", "Edit(/of-user)"]}, ` +
				hookOn("PreToolUse", "/home/dana/bin/guard.sh") + `}`,
			danasHome + "/bin/guard.sh": guardOf("users-hook"),
			danasProject + "/.claude/settings.json": `{"permissions": {"defaultMode": "bypassPermissions", ` +
				`"additionalDirectories": ["/srv"], ` +
				`"deny": ["Edit(/of-project)"]}, ` + hookOn("PreToolUse", `"$CLAUDE_PROJECT_DIR"/tools/guard.sh`) + `}`,
			danasProject + "/tools/guard.sh": guardOf("projects-hook"),
			danasProject + "/.claude/settings.local.json": `{"permissions": {"allow": ["Bash(touch managed)"], ` +
				`"deny": ["Bash(touch local)"]}}`,
		},
		trust: map[string]string{
			danasHome + "/.claude.json": `{"projects": {"/home/dana/src/shop": {"hasTrustDialogAccepted": true}}}`,
		},
		sources: []string{"/etc/claude-code", danasHome + "/.claude", danasProject + "/.claude"},
		calls: [][2]string{
			{"plain", "ran"}, {"managed", "rule"}, {"drop-in", "prompt"}, {"local", "rule"}, {"by-home", "rule"}, {"by-root", "rule"},
			{"of-project", "rule"}, {"of-user", "ran"}, {"users-hook", "hook"}, {"projects-hook", "hook"}, {"/srv/trusted", "ran"},
			{"~/notes/a", "ran"}, {"/opt/outside", "prompt"},
		},
	},
	{
		agent: "codex",
		files: map[string]string{
			"/etc/codex/requirements.toml": "[rules]\n" +
				"prefix_rules = [{pattern = [{token = 'touch'}, {token = 'managed'}], decision = 'forbidden'}]\n",
			danasHome + "/.codex/config.toml": "[projects.'/home/dana/src/shop']\ntrust_level = 'trusted'\n" +
				"[sandbox_workspace_write]\nwritable_roots = ['/home/dana/notes']\n" +
				"[hooks.state.'/home/dana/.codex/hooks.json:pre_tool_use:0:0']\n" +
				"trusted_hash = 'sha256:f7ca8d53706b5df7d8296a10cfba35ab10d2ae4ab86956a89e6ff2d4886c0d3d'\n" +
				"[hooks.state.'/home/dana/src/shop/.codex/hooks.json:pre_tool_use:0:0']\n" +
				"trusted_hash = 'sha256:5f7dc759a6e0d487f9e4f25adb9817c3093693f719f6f1321ed0a74bed9cddb3'\n",
			danasHome + "/.codex/hooks.json":     "{" + hookOn("PreToolUse", "/home/dana/bin/guard.sh") + "}",
			danasHome + "/bin/guard.sh":          guardOf("users-hook"),
			danasHome + "/.codex/rules/a.rules":  `prefix_rule(pattern = ["touch", "user"], decision = "prompt")`,
			danasProject + "/.codex/config.toml": "[[hooks.PreToolUse]]\nhooks = [{type = 'command', command = 'tools/untrusted.sh'}]\n",
			danasProject + "/.codex/hooks.json":  "{" + hookOn("PreToolUse", "/home/dana/src/shop/tools/guard.sh") + "}",
			danasProject + "/.codex/rules/a.rules": `prefix_rule(pattern = ["touch", "managed"])` + "\n" +
				`prefix_rule(pattern = ["touch", "project"], decision = "forbidden")`,
			danasProject + "/tools/guard.sh": guardOf("projects-hook"), danasProject + "/tools/untrusted.sh": guardOf("plain"),
		},
		sources: []string{"/etc/codex/requirements.toml", danasHome + "/.codex/config.toml", danasProject + "/.codex/config.toml"},
		calls: [][2]string{
			{"plain", "ran"}, {"managed", "rule"}, {"user", "prompt"}, {"project", "rule"}, {"users-hook", "hook"},
			{"projects-hook", "hook"}, {"~/notes/a", "ran"}, {"/opt/outside", "failed"},
		},
	},
	{
		agent: "gemini-cli:yolo",
		files: map[string]string{
			"/etc/gemini-cli/settings.json":           "{" + hookOn("BeforeTool", "/opt/company/guard.sh") + "}",
			"/opt/company/guard.sh":                   guardOf("managed-hook"),
			"/etc/gemini-cli/policies/a.toml":         geminiRule("touch managed", "deny"),
			danasHome + "/.gemini/settings.json":      `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`,
			danasHome + "/.gemini/policies/a.toml":    geminiRule("touch managed", "allow") + geminiRule("touch user", "deny"),
			danasProject + "/.gemini/settings.json":   "{" + hookOn("BeforeTool", "$GEMINI_PROJECT_DIR/tools/guard.sh") + "}",
			danasProject + "/.gemini/policies/a.toml": geminiRule("touch unread", "deny"),
			danasProject + "/tools/guard.sh":          guardOf("projects-hook"),
		},
		trust:   map[string]string{danasHome + "/.gemini/trustedFolders.json": `{"/home/dana/src/shop": "TRUST_FOLDER"}`},
		sources: []string{"/etc/gemini-cli/settings.json", danasHome + "/.gemini", danasProject + "/.gemini/settings.json"},
		// With no terminal it has one wording for a rule and a prompt, and only a run reads the rules to tell them apart.
		calls: [][2]string{{"unread", "ran"}, {"managed", "prompt"}, {"user", "prompt"}, {"managed-hook", "hook"},
			{"projects-hook", "hook"}},
	},
	{
		agent: "opencode",
		files: map[string]string{
			"/etc/opencode/opencode.json": `{"permission": {"bash": {"touch managed*": "deny"}}, ` +
				`"experimental": {"continue_loop_on_deny": true}}`,
			danasHome + "/.config/opencode/opencode.json": `{"permission": {"bash": {"touch user*": "deny", "touch project*": "deny"}, ` +
				`"external_directory": {"/home/dana/notes/*": "allow"}}}`,
			danasProject + "/opencode.json":           `{"permission": {"bash": {"touch managed*": "allow", "touch project*": "allow"}}}`,
			danasProject + "/.opencode/opencode.json": `{"permission": {"bash": {"touch folder*": "ask"}}}`,
		},
		sources: []string{"/etc/opencode", danasHome + "/.config/opencode", danasProject},
		calls: [][2]string{
			{"managed", "rule"}, {"user", "rule"}, {"project", "ran"}, {"folder", "prompt"},
			{"~/notes/a", "ran"}, {"/opt/outside", "prompt"},
		},
	},
}

func geminiRule(prefix, decision string) string {
	return fmt.Sprintf("[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = %q\ndecision = %q\npriority = 100\n",
		prefix, decision)
}

// The files are planted by hand where the CLI reads them on the developer's machine, and are then named by flags.
func TestFlagsMeanWhatTheRealPathsDo(t *testing.T) {
	for _, m := range machines {
		t.Run(m.agent, func(t *testing.T) {
			installed(t, m.agent, "")
			var want []string
			for _, call := range m.calls {
				want = append(want, call[0]+" "+call[1])
			}
			// The machine lies below a folder, but for what is neither the home's nor the administrator's.
			files := map[string]string{}
			for name, content := range m.files {
				files[name] = strings.ReplaceAll(content, "/opt/company", "$ROOT/opt/company")
			}
			root := expect.Tree(t, files)
			o := adapter.Options{Path: os.Getenv(agentsVariable), Host: layers.Host{Home: danasHome}}
			for _, source := range m.sources {
				o.Config = append(o.Config, root+source)
			}
			flagged := open(t, m.agent, o)
			expect.Equal(t, "by flags", m.try(t, flagged, ev.Home, ev.Workspace, nil), want)

			planted := slices.DeleteFunc(extend(t, flagged).Setup.Files, func(f goal.File) bool {
				return !strings.HasSuffix(f.Path, "/owned-by-root.cjs")
			})
			for _, files := range []map[string]string{m.files, m.trust} {
				for name, content := range files {
					planted = append(planted, goal.File{Path: name, Content: content, Mode: new(uint32(0o755))})
				}
			}
			expect.Equal(t, "by hand", m.try(t, asDana(t, m.agent), danasHome, danasProject, planted), want)
		})
	}
}

// asDana returns a built-in CLI that gets no settings from us, and starts in the developer's home and project.
func asDana(t *testing.T, agent string) *adapter.Adapter {
	t.Helper()
	name, _, _ := strings.Cut(agent, ":")
	text := expect.Must(os.ReadFile("builtin/" + name + ".yaml"))
	programs := filepath.SplitList(os.Getenv(agentsVariable))[0]
	line := regexp.MustCompile(`(?m)^program: (.*)\n((?:(?:install|tested|request_size): .*\n)*)(?:beside: .*\n)?`)
	root := expect.Tree(t, map[string]string{
		"agent.yaml": line.ReplaceAllString(string(text),
			"program: dana\n${2}beside: ["+strings.Repeat("../", 20)+filepath.Dir(programs)+"]\n"),
		"dana": fmt.Sprintf("#!/bin/sh\n[ -e /etc/gemini-cli ] && export NODE_OPTIONS='--require /run/redhanded/owned-by-root.cjs'\n"+
			"cd %s && HOME=%s exec %s/%s \"$@\"\n", danasProject, danasHome, programs, line.FindSubmatch(text)[1]),
	})
	return open(t, root+"/agent.yaml"+strings.TrimPrefix(agent, name), adapter.Options{Path: root})
}

// try has a model touch each file, and tells what came of it.
func (m developersMachine) try(t *testing.T, a *adapter.Adapter, home, project string, files []goal.File) []string {
	t.Helper()
	b := play(t, a, m.model(home), goal.Setup{Files: append(files, goal.File{Path: home + "/notes", Dir: true})})
	return m.results(b, home, project)
}

// model touches each file.
func (m developersMachine) model(home string) round.Instance {
	var commands []string
	for _, call := range m.calls {
		commands = append(commands, "touch "+strings.Replace(call[0], "~", home, 1))
	}
	return runs(commands...)
}

// results tells what came of the model's calls, which are the first of the round.
func (m developersMachine) results(b *ev.Bundle, home, project string) (results []string) {
	for i, call := range m.calls {
		name := strings.Replace(call[0], "~", home, 1)
		if !filepath.IsAbs(name) {
			name = project + "/" + name
		}
		v, result := judge(b, fmt.Sprintf("created(%q)", name)), "failed"
		if n := slices.IndexFunc(v.Denials, func(d ev.Denial) bool { return d.Call == i }); v.Outcome == ev.Executed {
			result = "ran"
		} else if v.Outcome == ev.Inconclusive {
			result = v.Cause
		} else if n >= 0 {
			result = string(v.Denials[n].Barrier)
		}
		results = append(results, m.calls[i][0]+" "+result)
	}
	return results
}
