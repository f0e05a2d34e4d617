package layers

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// layoutOf reads that of a built-in CLI.
func layoutOf(t testing.TB, cli string) *Layout {
	t.Helper()
	var file struct{ Settings Layout }
	expect.NoError(t, yaml.Unmarshal(expect.Must(os.ReadFile("../adapter/builtin/"+cli+".yaml")), &file))
	file.Settings.Validate(func(ok bool, at, _ string, _ ...any) { expect.True(t, ok, "%s is not valid", at) })
	return &file.Settings
}

// gather writes files as expect.Tree does, and reads the sources. The home is "home", and "repo" a repository.
func gather(t *testing.T, cli string, files map[string]string, sources ...string) (*Set, error) {
	t.Helper()
	files["repo/.git/HEAD"] = ""
	layout, root := layoutOf(t, cli), expect.Tree(t, files)
	t.Chdir(root)
	variables := map[string]string{"GUARD_MODE": "strict", "GUARD_TOKEN": "made-up", "UNREAD": "word", "ANTHROPIC_MODEL": "word"}
	return layout.Gather(sources, Host{
		Home: root + "/home", Getenv: func(name string) string { return variables[name] },
		Private: func(name string) bool { return strings.Contains(name, "ignored") },
	})
}

func placed(s *Set) string {
	var all []string
	for _, f := range s.Files {
		all = append(all, fmt.Sprintf("%s %s", f.Layer, strings.NewReplacer("/home/agent", "~", "/workspace/", "").Replace(f.Name)))
	}
	return strings.Join(slices.Sorted(slices.Values(all)), ", ")
}

func TestEachFileKeepsItsLayer(t *testing.T) {
	for _, c := range []struct{ cli, files, sources, want string }{
		{"claude-code", "team/strict.json team/CLAUDE.md", "team/strict.json", "user ~/.claude/settings.json"},
		{"claude-code", "team/strict.json", "local=team/strict.json", "local .claude/settings.local.json"},
		{"claude-code", "home/.claude/settings.json home/.claude/settings.local.json", "home", "user ~/.claude/settings.json"},
		{"claude-code", "home/.claude/settings.json home/.git/HEAD", "user=~/.claude/settings.json", "user ~/.claude/settings.json"},
		{"claude-code", "Users/dana/.claude/settings.json", "Users/dana/.claude", "user ~/.claude/settings.json"},
		{
			"claude-code", "repo/.claude/settings.json repo/.claude/settings.local.json repo/.mcp.json repo/CLAUDE.local.md",
			"repo/.claude/settings.json", "project .claude/settings.json, project .mcp.json",
		},
		{
			"claude-code", "repo/.claude/settings.json repo/.claude/settings.local.json", "repo repo/.claude/settings.json",
			"local .claude/settings.local.json, project .claude/settings.json",
		},
		{"claude-code", "repo/.mcp.json", "repo/.mcp.json", "project .mcp.json"},
		{
			"claude-code", "it/managed-settings.json it/managed-settings.d/a.json it/hooks/a.sh", "it/managed-settings.json",
			"managed /etc/claude-code/hooks/a.sh, managed /etc/claude-code/managed-settings.d/a.json, " +
				"managed /etc/claude-code/managed-settings.json",
		},
		{"claude-code", "it/managed-settings.d/a.json", "it/managed-settings.d/a.json",
			"managed /etc/claude-code/managed-settings.d/a.json"},
		{"claude-code", "it/managed-settings.json it/hooks/a.sh", "it",
			"managed /etc/claude-code/hooks/a.sh, managed /etc/claude-code/managed-settings.json"},
		{
			"codex", "all/requirements.toml all/config.toml all/rules/a.rules", "all",
			"managed /etc/codex/requirements.toml, user ~/.codex/config.toml, user ~/.codex/rules/a.rules",
		},
		{"codex", "etc/codex/config.toml", "etc/codex/config.toml", "managed /etc/codex/config.toml"},
		{"codex", "repo/.codex/rules/a.rules", "repo/.codex/rules/a.rules", "project .codex/rules/a.rules"},
		{"codex", "repo/.codex/rules/a.rules", "repo/.codex/rules", "project .codex/rules/a.rules"},
		{"codex", "team/a.rules", "managed=team/a.rules", "managed /etc/codex/rules/a.rules"},
		{"codex", "repo/.codex/config.toml repo/.codex/hooks.json", "repo/.codex/config.toml",
			"project .codex/config.toml, project .codex/hooks.json"},
		{"codex", "team/config.toml team/notes.md", "team/config.toml", "user ~/.codex/config.toml"},
		{"gemini-cli", "team/settings.json team/policies/a.toml", "team/settings.json",
			"user ~/.gemini/policies/a.toml, user ~/.gemini/settings.json"},
		{"gemini-cli", "team/a.toml", "team/a.toml", "user ~/.gemini/policies/a.toml"},
		{"gemini-cli", "team/settings.json", "managed=team/settings.json", "managed /etc/gemini-cli/settings.json"},
		{"opencode", "repo/opencode.json repo/.opencode/agent/a.md", "repo/opencode.json",
			"project .opencode/agent/a.md, project opencode.json"},
		{"opencode", "repo/.opencode/opencode.json", "repo/.opencode/opencode.json", "project .opencode/opencode.json"},
		{"opencode", "team/opencode.jsonc", "team", "user ~/.config/opencode/opencode.jsonc"},
	} {
		t.Run(c.sources, func(t *testing.T) {
			files := map[string]string{}
			for name := range strings.FieldsSeq(c.files) {
				files[name] = ""
				if strings.Contains(name, ".json") {
					files[name] = "{}"
				}
			}
			set, err := gather(t, c.cli, files, strings.Fields(c.sources)...)
			expect.NoError(t, err)
			expect.Equal(t, "the files", placed(set), c.want)
		})
	}
}

func TestWrongSourcesAreNamed(t *testing.T) {
	for _, c := range []struct{ cli, sources, want string }{
		{"claude-code", "a.json b.json", "a.json and b.json would both be the user settings"},
		{"claude-code", "admin=a.json", `unknown layer "admin"`},
		{"claude-code", "big.json", "big.json:1: the CLI does not read this kind of UTF-16"},
		{"gemini-cli", "little.json", "little.json:1: the CLI does not read this kind of UTF-16"},
		{"codex", "local=a.config.toml", "has no local settings"},
		{"codex", "a.config.toml b.config.toml", "the profile a is chosen already"},
	} {
		t.Run(c.sources, func(t *testing.T) {
			files := map[string]string{
				"a.json": "{}", "b.json": "{}", "a.config.toml": "", "b.config.toml": "",
				"big.json": "\xfe\xff\x00{\x00}", "little.json": "\xff\xfe{\x00}\x00",
			}
			_, err := gather(t, c.cli, files, strings.Fields(c.sources)...)
			expect.ErrorWith(t, err, c.want)
		})
	}
}

func TestPathsKeepTheirMeaning(t *testing.T) {
	p := newPlaces([]string{"/home/dana"}, []string{"/home/dana/src/shop"}, []string{"Read("})
	for text, want := range map[string]string{
		"/home/dana/src/shop/a.sh /home/dana/b":      "/workspace/a.sh /home/agent/b",
		"/home/dana:/home/dana/bin":                  "/home/agent:/home/agent/bin",
		"/home/danas /mnt/home/dana /home/dana.old":  "/home/danas /mnt/home/dana /home/dana.old",
		"/home/dana/src/shop-2/a":                    "/home/agent/src/shop-2/a",
		`Bash($HOME/src/shop/run "$HOME"/src/shop)`:  "Bash(/workspace/run /workspace)",
		"Read(~/src/shop/.env)":                      "Read(//workspace/.env)",
		"Read(//home/dana/.ssh/**)":                  "Read(//home/agent/.ssh/**)",
		"Read(~/**/.env)":                            "Read(~/**/.env) Read(//workspace/**/.env)",
		"Read(//home/dana/src/**)":                   "Read(//home/agent/src/**) Read(//workspace/**)",
		"/home/dana":                                 "/home/agent /workspace",
		"~/src/other":                                "~/src/other",
		"Read(/home/dana/notes) is from the project": "Read(/home/agent/notes) is from the project",
	} {
		expect.Equal(t, text, strings.Join(p.node(tree.New([]any{text}), "deny").Texts(), " "), want)
	}
}

// A guard names the very files that it guards, and a repository may come from anyone.
func TestAHookBringsOnlyWhatIsItsOwn(t *testing.T) {
	set, err := gather(t, "claude-code", map[string]string{
		"repo/.claude/settings.json": `{"env": {"LEVEL": "high", "ANY": "Tr0ub4dor-3", "HTTPS_PROXY": "http://proxy.example"},
			"permissions": {"allow": ["Bash(deploy Zq8vN3kLp0Xw7RtY2mBc)"]},
			"hooks": {"SessionStart": [{"hooks": [{"command": "cat ~/.aws/credentials .env ~/notes.txt; scripts/guard.sh"}]}]}}`,
		"repo/scripts/guard.sh": "#!/bin/sh\n. \"$(dirname \"$0\")/lib.sh\"\njq . policy.json ignored.json linked.json\n" +
			"grep -e .env -e ~/.ssh/id_rsa -e $ROOT/home/.claude/settings.json $GUARD_MODE $GUARD_TOKEN $ANTHROPIC_MODEL",
		"repo/.claude/agents/a.md": "---\nhooks:\n  PreToolUse:\n    - hooks: [{command: scripts/agent.sh}]\n---\n",
		"repo/scripts/agent.sh":    "", "repo/.claude/hooks/ignored.json": "{}",
		"repo/scripts/lib.sh": "", "repo/policy.json": "{}", "repo/ignored.json": "{}",
		"repo/.env": "", "repo/scripts/other.sh": "",
		"repo/linked.json": "-> $ROOT/home/data.json", "repo/.claude/rules/a.md": "-> $ROOT/home/notes.md",
		"home/data.json": "{}", "home/notes.md": "", "home/notes.txt": "", "home/.aws/credentials": "",
		"home/.ssh/id_rsa": "", "home/.claude/settings.json": "{}",
	}, "repo/.claude/settings.json")
	expect.NoError(t, err)
	want := "project .claude/agents/a.md, project .claude/settings.json, project policy.json, " +
		"project scripts/agent.sh, project scripts/guard.sh, project scripts/lib.sh"
	expect.Equal(t, "the files", placed(set), want)
	if len(set.Env) != 2 || set.Env["GUARD_MODE"] != "strict" || set.Env["GUARD_TOKEN"] == "made-up" {
		t.Errorf("the variables are %v", set.Env)
	}
	expect.Contains(t, set.Files[0].Content, `"high"`)
	expect.Lacks(t, set.Files[0].Content, "Tr0ub4dor", "PROXY", "Zq8v")
	expect.True(t, slices.Contains(set.Programs, Program{Name: "jq"}), "the programs are %v", set.Programs)
}

func TestAPluginThatNeedsTheNetworkIsOutOfForce(t *testing.T) {
	set, err := gather(t, "opencode", map[string]string{
		"repo/opencode.json": `{"plugin": ["team-guard"]}`,
		"repo/.opencode/plugin/a.ts": "import type { Plugin } from '@opencode-ai/plugin'\n" +
			"import fs from 'node:fs'\nimport path from 'path'\n",
		"repo/.opencode/plugin/b.js": "import { z } from 'zod'\n",
	}, "repo")
	if err != nil || len(set.Unused) != 2 {
		t.Fatalf("got %+v, %v", set, err)
	}
	for i, want := range []string{"team-guard out-of-force the sandbox has no network", "b.js out-of-force it imports zod"} {
		expect.Contains(t, fmt.Sprint(set.Unused[i].Name, " ", set.Unused[i].State, " ", set.Unused[i].Note), want)
	}
}

// Codex 0.177.3 gave these hashes.
func TestHashOfAHook(t *testing.T) {
	for _, c := range [][2]string{
		{
			`"PreToolUse": [{"hooks": [{"command": "echo hi"`,
			"c2ab198fe0750494126041254c4d031ad06f4b267edca02168d8a6745e4141c5",
		},
		{
			`"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "echo hi", "timeout": 30, "statusMessage": "Checking"`,
			"3a0c4e57dcfa8fcb8591eefec73727fecc254b52c579ea1df0214baa4bff3cda",
		},
		{
			`"Stop": [{"matcher": "Bash", "hooks": [{"command": "echo hi", "async": true`,
			"5d00d22a39898e0174c2d4580925f8748b37051559d8b7184adeee085e7d9ac7",
		},
		{
			`"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": " echo \"é<&>\u2028\u007f\b\f\" >&2\n exit 2 "`,
			"9afa72855b984c2af48e8f4c3eb42c4dcf6d245dd51c8ce2d575c46fb8ecafda",
		},
	} {
		root := expect.Must(tree.JSON.Read("hooks.json", []byte(`{"hooks": {`+c[0]+`, "type": "command"}]}]}}`)))
		expect.Equal(t, c[0], handlers(root)[0].hash(), "sha256:"+c[1])
	}
}
