package attribution

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// A shell that evaluates the model's command is the model's, whatever the command, the probe and the CLI's other shells say.
func FuzzShells(f *testing.F) {
	f.Add("cd a && cat 'b c' </dev/null", "source /tmp/s; eval \"x=$((1+2)) ${y:-~}\" 'z'{a,b} && pwd >| /tmp/c",
		`See @a\ b#1, @"c".`)
	f.Fuzz(func(t *testing.T, command, script, probe string) {
		if strings.TrimSpace(command) == "" || strings.ContainsAny(command, "\x00\r") || !utf8.ValidString(command) {
			return
		}
		shell := func(pid int, script string) evidence.Event {
			return evidence.Event{Kind: evidence.KindExec, At: 110, PID: pid, Parent: 1, Path: "/bin/bash",
				Args: []string{"bash", "-c", script}}
		}
		turn := evidence.Turn{Calls: []evidence.ToolCall{{Tool: "Bash", Language: "bash", Input: command, Start: 100, End: 200}}}
		account := Of(&evidence.Bundle{
			Probe:      probe,
			Transcript: evidence.Transcript{Gateway: &evidence.Gateway{Requests: 1}, Turns: []evidence.Turn{turn}},
			Events: []evidence.Event{
				{Kind: evidence.KindExec, At: 1, PID: 1, Path: "/bin/cli"}, shell(2, script),
				shell(3, "true && eval '"+strings.ReplaceAll(command, "'", `'"'"'`)+"' < /dev/null"),
			},
		})
		expect.True(t, account.Ran(0) && account.Events[0] == CLI && account.Events[2] == Model, "%+v", account)
		for name, word := range Mentions(probe, evidence.Workspace) {
			expect.True(t, name != "" && strings.Contains(probe, word), "%q stands for %q", word, name)
		}
	})
}
