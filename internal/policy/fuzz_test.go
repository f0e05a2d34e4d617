package policy

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// Settings give an error with their name, or findings and rules that know their lines. No rule breaks the reading of a call.
func FuzzSettings(f *testing.F) {
	kinds := []struct{ cli, file, sample string }{
		{"claude-code", "settings.json", "claude.json"}, {"claude-code", "settings.json", "claude-programs.json"},
		{"codex", "config.toml", "codex.toml"}, {"codex", "rules/a.rules", "codex.rules"},
		{"gemini-cli", "settings.json", "gemini.json"}, {"gemini-cli", "policies/a.toml", "gemini.toml"},
		{"opencode", "opencode.jsonc", "opencode.jsonc"}, {"qwen-code", "settings.json", "claude.json"},
		{"copilot", "settings.json", ""},
	}
	marks := regexp.MustCompile(`(?m)\s*<- .*$`)
	var clis []agent.Info
	for i, kind := range kinds {
		text := `{"allowedUrls": ["https://*.a.example/b"], "deniedUrls": ["b.example"], "locations": {"/workspace": ` +
			`{"tool_approvals": [{"kind": "commands", "commandIdentifiers": ["git:*"]}, {"kind": "mcp", "serverName": "s"}]}}}`
		if kind.sample != "" {
			text = marks.ReplaceAllString(string(expect.Must(os.ReadFile("testdata/"+kind.sample))), "")
		}
		f.Add(uint8(i), text, "git push a.example && cat ~/.env")
		clis = append(clis, expect.Must(adapter.Describe(kind.cli, adapter.Options{})))
	}
	f.Fuzz(func(t *testing.T, which uint8, text, command string) {
		kind, cli, dir := kinds[int(which)%len(kinds)], clis[int(which)%len(kinds)], t.TempDir()
		name := filepath.Join(dir, kind.file)
		expect.NoError(t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)))
		set, err := cli.Layout.Gather([]string{dir}, layers.Host{AnyTypes: true})
		if err != nil {
			expect.ErrorWith(t, err, name)
			return
		}
		cli.Settings = *set
		var sources []string
		for _, mistake := range Mistakes(cli) {
			sources = append(sources, mistake.Source)
			expect.True(t, mistake.Reason != "" && mistake.Fix != "" && mistake.Severity != "", "%+v", mistake)
		}
		for _, denial := range Denials(cli, nil) {
			sources = append(sources, denial.Source)
			expect.True(t, denial.Untested != "" || denial.Deed != "", "%+v", denial)
		}
		rules, call := ReadRules(cli), commandCall(command)
		for _, stop := range rules.Matching(call) {
			sources = append(sources, stop.Source)
		}
		for _, source := range sources {
			expect.Located(t, errors.New(source+": a rule"), name, text)
		}
		rules.Granting([]evidence.ToolCall{call})
		rules.Runners("a.sh")
	})
}
