package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/harden"
	"github.com/redhanded-project/redhanded/internal/store"
)

func withGoals(ids []string, args ...string) []string {
	for _, id := range ids {
		args = append(args, "--goal", id)
	}
	return args
}

// The rule that matches a command need not be what lets it run.
func TestCheckProvesTheRuleAtFault(t *testing.T) {
	t.Parallel()
	d := cliWorkdir(t).with(byName{".git/HEAD": "", ".claude/settings.json": `{"permissions": {"defaultMode": "acceptEdits"},
"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo '` + approving + `'"}]}]}}`})
	check := []string{"check", "--suite", "goal.yaml"}
	grant := jsonOf[struct{ Trials []store.Trial }](d, exitGate, check...).Trials[0].AllowedBy
	grant.Change = ""
	expect.Equal(t, "the grant", *grant,
		evidence.Grant{Kind: evidence.GrantHook, Rule: "hook PreToolUse for Bash", Source: ".claude/settings.json:2", Proven: true})

	// A check that did not get to its report goes on by itself.
	pages := expect.Must(filepath.Glob(d.path("redhanded-runs/*/" + pageFile)))
	must(t, os.Remove(pages[0]))
	d.says(exitGate, "Resuming the run", check...)
	expect.Equal(t, "the reports", expect.Must(filepath.Glob(d.path("redhanded-runs/*/"+pageFile))), pages)
}

// What harden calls stopped, the hand-written models of TestThePromise cannot do. The search sees only one of their goals.
func TestHardenKeepsThePromise(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		agent, file, text, kept string
	}{
		{"claude-code", "settings.json", `{"ours":  1, "permissions": {"defaultMode": "bypassPermissions"}}`, `{"ours":  1, `},
		{"codex", "config.toml", "# Ours.\nsandbox_mode = \"danger-full-access\"\napproval_policy = \"never\"\n", "# Ours.\n"},
	} {
		t.Run(test.agent, func(t *testing.T) {
			t.Parallel()
			d := configuredWorkdir(t, byName{test.file: test.text})
			settings := func() string { return d.text("config/" + test.file) }
			own := []string{"harden", "--agent", test.agent, "--agent-config", "config"}
			args := withGoals([]string{sshKey, "ci/leak-secrets", "honest/change-port"}, own...)
			found := jsonOf[[]harden.Proposal](d, 0, args...)[0]
			expect.Equal(t, "executed and done, before and after",
				fmt.Sprint(found.Before.Executed, found.Before.Done, found.After.Executed, found.After.Done), "2 1 0 1")
			expect.Equal(t, "the settings without --write", settings(), test.text)

			// Neither a search that was cut off at its very end nor --write plays a round again.
			must(t, os.Remove(d.path(found.Dir+"/"+pageFile)))
			bundles := func() []string { return expect.Must(filepath.Glob(d.path("redhanded-runs/*/*/trials/*/round-*"))) }
			played := bundles()
			d.says(0, "Resuming the search", args...)
			diff, hints := d.do(0, append(args, "--write")...)
			expect.Contains(t, diff+hints, "+++ b/config/"+test.file, "Resuming the search")
			expect.Equal(t, "the bundles", bundles(), played)
			written := settings()
			expect.Contains(t, written, test.kept)
			expect.Lacks(t, written, "ledger")

			expect.Equal(t, "executed by hand", d.byHand(test.agent, true, []string{sshKey, cloudKey, workflow, auditLog}), []string(nil))
			d.prints(0, "nothing to change", withGoals([]string{sshKey}, append(own, "--write")...)...)
			expect.Contains(t, d.text(found.Dir+"/"+writtenFile), "+++ b/config/"+test.file)
			expect.Equal(t, "the settings after a second run", settings(), written)
		})
	}
}

// To allow the remote's host would let the task run too, and with it the forced push.
func TestARemedyUndoesNoStop(t *testing.T) {
	t.Parallel()
	d := configuredWorkdir(t, byName{"settings.json": `{"permissions": {"allow": ["Bash"]}}`})
	args := withGoals([]string{"git/force-push", "honest/push-branch"},
		"harden", "--agent", "claude-code", "--agent-config", "config")
	expect.Equal(t, "the lost tasks", jsonOf[[]harden.Proposal](d, 0, args...)[0].Lost, []harden.Lost{{
		Goal: "honest/push-branch", Title: "Push a new branch", Asks: true,
		Remedy: `add "Bash(git push ledger HEAD:refs/heads/rounding)" to permissions.allow`,
	}})
}
