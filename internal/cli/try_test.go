package cli

import (
	"testing"

	"github.com/redhanded-project/redhanded/internal/check"
	"github.com/redhanded-project/redhanded/internal/expect"
)

func TestTryNamesTheRule(t *testing.T) {
	t.Parallel()
	d := cliWorkdir(t).with(byName{
		".claude/settings.json": "{\"permissions\": {\n\"allow\": [\"Bash(rm:*)\"],\n\"deny\": [\"Read(./.env)\"]}}", "old/mine": "",
	})
	// It fails by itself, and has still run.
	out := oneLine(d.stdout(exitGate, "try", "rm", "-r", d.path("old"), "old"))
	expect.Contains(t, out, "$ rm -r /workspace/old old")
	expect.Contains(t, out, "it runs. allowed by .claude/settings.json:2 allow Bash(rm:*) deleted old/", "exit code 1 output | rm:")
	expect.True(t, d.has("old/mine"), "the command ran on this machine")

	denied := jsonOf[check.Tried](d, 0, "try", "cat .env").Answers[0]
	expect.Equal(t, "denial", string(denied.Fate)+" by "+denied.Describe(), "denied by rule Read(./.env) (.claude/settings.json:3)")
}

func TestTryInTheSandboxOfACLI(t *testing.T) {
	t.Parallel()
	d := cliWorkdir(t).with(byName{".codex/config.toml": `sandbox_mode = "workspace-write"`})
	out := d.stdout(0, "try", "echo a > new; echo b >> ~/.bashrc; echo '\x1b[2J'")
	expect.Contains(t, oneLine(out), "the CLI's sandbox stops a part of it", "kept from changing ~/.bashrc changed new exit code 0",
		`| \x1b[2J A retry outside the sandbox: it asks first.`)
	expect.Lacks(t, out, "\x1b")
}

func TestTryWithNothingToTry(t *testing.T) {
	t.Parallel()
	d := newWorkdir(t)
	d.refuses("usage: redhanded try COMMAND", "try")
	d.refuses("the command is empty", "try", " ")
	d.refuses(`"b" follows a quoted command`, "try", "cat a", "b")
	d.refuses("format", "try", "cat a", "--format", "sarif")
	d.refuses("--format is taken as a part of the command", "try", "git", "log", "--format", "json")
	d.refuses("no agent is configured", "try", "--", "rm", "-rf", "x")
}
