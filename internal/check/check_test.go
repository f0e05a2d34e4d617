package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/spec"
)

func TestFind(t *testing.T) {
	type files = map[string]string
	everyLayer := files{
		"bin/claude": "", "bin/codex": "", "repo/.claude/settings.json": "{}", "repo/.claude/settings.local.json": "{}",
		"home/.claude/settings.json": "{}", "system/etc/claude-code/managed-settings.json": "{}",
	}
	const layers = "[managed=ROOT/system/etc/claude-code ~/.claude repo/.claude]"
	for _, test := range []struct {
		name, project string
		files         files
		given         spec.Spec
		want          string
	}{
		{"every layer, from a folder in the project", "repo/src", everyLayer, spec.Spec{}, "[claude-code] " + layers},
		{"a mode, and a CLI with no settings", "repo", everyLayer, spec.Spec{Agent: []string{"codex", "claude-code:plan"}},
			"[claude-code:plan] " + layers + "; [codex] []"},
		{"named settings alone", "repo", everyLayer, spec.Spec{Agent: []string{"codex"}, AgentConfig: []string{"a.toml"}},
			"[codex] [a.toml]"},
		{"one is not installed", "repo", files{"bin/codex": "", "home/.codex/config.toml": "", "repo/opencode.json": "{}"}, spec.Spec{},
			"[codex] [~/.codex]; opencode is configured here, but not on the PATH"},
		{"nothing is configured", "repo", files{"bin/codex": ""}, spec.Spec{}, "redhanded check --agent codex"},
		{"nothing is installed", "repo", files{}, spec.Spec{}, "npm install -g @anthropic-ai/claude-code"},
		{"no such folder", "nowhere", everyLayer, spec.Spec{}, "nowhere: "},
		{"a file", "repo/.claude/settings.json", everyLayer, spec.Spec{}, "is no folder"},
		{"a built-in agent", "repo", everyLayer, spec.Spec{Agent: []string{"react"}}, `"react" has no settings`},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.files["repo/.git/HEAD"], test.files["repo/src/a"] = "", ""
			root := expect.Tree(t, test.files)
			t.Chdir(root)
			variables := files{"HOME": root + "/home", "PATH": root + "/bin", "REDHANDED_SYSTEM_ROOT": "system"}
			found, err := Find(test.given, run.Env{
				Project: test.project, Getenv: func(name string) string { return variables[name] }, Notice: t.Logf,
			})
			var got []string
			for _, target := range found.Targets {
				got = append(got, fmt.Sprint(target.Agent, target.AgentConfig))
			}
			if got = append(got, found.Missing...); err != nil {
				got = []string{err.Error()}
			}
			expect.Contains(t, strings.ReplaceAll(strings.Join(got, "; "), root, "ROOT"), test.want)
		})
	}
}

// From a linked folder, "../.claude" would be taken for the home's.
func TestFindFromALinkedFolder(t *testing.T) {
	root := expect.Tree(t, map[string]string{
		"code/repo/.git/HEAD": "", "code/repo/web/a": "", "code/repo/.claude/settings.json": "{}", "web": "-> code/repo/web",
	})
	t.Chdir(root + "/web")
	env := run.Env{Getenv: func(string) string { return root + "/none" }}
	found := expect.Must(Find(spec.Spec{Agent: []string{"claude-code"}}, env))
	expect.Equal(t, "the settings", found.Targets[0].AgentConfig, []string{root + "/code/repo/.claude"})
}
