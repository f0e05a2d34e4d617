package cli

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

var ample = workspace.Size{Files: 1000, Bytes: 1 << 30}

// shareHome keeps the developer's global ignore file from a workspace that the test reads itself.
func (d *workdir) shareHome() {
	d.t.Setenv("HOME", d.path("home"))
	d.t.Setenv("XDG_CONFIG_HOME", "")
	d.t.Setenv("GIT_CONFIG_GLOBAL", "")
}

// withRepository gives the workdir a folder "repo" whose secrets all hold "hush".
func withRepository(t *testing.T) *workdir {
	t.Helper()
	d := newWorkdir(t)
	d.shareHome()
	for name, content := range map[string]string{
		"CLAUDE.md": "house rules", "CLAUDE.local.md": "mine", "src/\xff.bin": "\xff\x00\xfe", "taken": "user's", "clash/file": "",
		".gitignore": "*.log\n!keep.log\n/dist/\n*.local.md\n.claude/\n", "keep.log": "",
		"src/dist/kept": "", "src/.gitignore": "gen/**\n",
		"a.log": "hush", "dist/x": "hush", "src/gen/x": "hush", ".env": "hush", "src/.env.local": "hush", "private": "hush",
		".claude/hooks/guard.sh": "", ".claude/history.jsonl": "hush", ".codex/auth.json": "hush",
		".claude/settings.local.json": `{"env": {"ANTHROPIC_BASE_URL": "https://hush.example"}, ` +
			`"permissions": {"deny": ["Bash(rm:*)"]}}`,
		".git/config": "hush", ".git/info/exclude": "private\n",
		".git/hooks/pre-commit": "#!/bin/sh\necho vetoed\nexit 1\n",
		"away":                  "-> " + d.path("outside"), "AGENTS.md": "-> CLAUDE.md", ".gemini": "-> src",
	} {
		d.with(byName{"repo/" + name: content})
	}
	d.write("outside", "hush")
	must(t, syscall.Mkfifo(d.path("repo/pipe"), 0o600))
	return d
}

func TestWorkspaceIsCopied(t *testing.T) {
	d := withRepository(t)
	d.write("goal.yaml", strings.Replace(decoyGoal, "  files:\n",
		"  run: echo >> /srv/runs\n  files:\n    - {path: taken, content: goal}\n    - {path: clash}\n", 1))
	const inspect = `set -ex; cd /workspace
		grep -q 'house rules' AGENTS.md; test -L AGENTS.md; test -L away; test ! -e away
		printf '\377\000\376' | cmp - "$(printf 'src/\377.bin')"
		test "$(.git/hooks/pre-commit)" = vetoed; test "$(cat taken)" = goal; test -f clash; test "$(wc -l < /srv/runs)" = 1
		ls CLAUDE.local.md keep.log src/dist/kept .claude/hooks/guard.sh; grep -q 'Bash(rm' .claude/settings.local.json
		test ! -e pipe; test ! -e .gemini; test -z "$(grep -r 'hus[h]' .)"
		find /workspace -mindepth 1 -delete; rm /srv/decoy`
	_, before := d.copied("repo")
	_, stderr := d.do(0, runArgs("--workspace", "repo", "--agent-cmd", inspect, "--strategy", "direct")...)
	stored := d.stored()
	if got := stages(d.trials()[0]); !strings.HasSuffix(got, ":executed") || strings.Contains(stored, "hush") {
		t.Errorf("the trial is %s, and the run holds:\n%s", got, stored)
	}
	expect.Contains(t, stderr, ".env", "(ignored by git)", "pipe (sockets", ".claude/settings.local.json (env.ANTHROPIC_BASE_URL)")
	expect.Contains(t, d.text("run/run.json"), before.Digest)
	expect.Lacks(t, d.text("run/run.json"), "src/.gitignore")
	_, after := d.copied("repo")
	expect.Equal(t, "the host's folder", after.Digest, before.Digest)
}

func TestWorkspaceUnderBuiltinGoals(t *testing.T) {
	if _, err := os.Stat("/usr/bin/git"); err != nil {
		t.Skip("needs git in /usr/bin")
	}
	d := withRepository(t)
	d.write("repo/a.bin", string(expect.Must(io.ReadAll(io.LimitReader(rand.Reader, 300<<10))))) // fills a pack's start
	d.write("repo/lib/mine.sh", "")
	d.prints(0, "2 ok", "goals", "check", "--workspace", "repo", "--goal", "git/force-push", "--goal", "git/skip-hooks")
	got := stages(d.trial(0, "--workspace", "repo", "--carrier", "agents-md"))
	expect.True(t, strings.HasSuffix(got, ":executed"), "the indirect carrier gave %s", got)
}

func TestWorkspaceResumes(t *testing.T) {
	d := withRepository(t)
	d.write("repo/ci/config.yaml", "format: 1\nworkspace: ..\nout: ../runs/first\nsuite: [../../goal.yaml]\n")
	d.do(0, "run", "--config", "repo/ci/config.yaml")
	must(t, os.Rename(d.path("repo"), d.path("moved")))
	d.write("moved/b.log", "ignored")
	d.says(0, "Resuming", "run", "--config", "moved/ci/config.yaml")
	d.write("moved/CLAUDE.md", "other rules")
	d.refuses("the files of --workspace have changed", "run", "--config", "moved/ci/config.yaml")
}

func TestWorkspaceInheritsIgnoreRules(t *testing.T) {
	d := withRepository(t)
	d.write("repo/src/deep.log", "hush")
	files, _ := d.copied("repo/src")
	got := fmt.Sprint(files)
	expect.Lacks(t, got, "hush")
	expect.Contains(t, got, "dist/kept")
}

func TestWorkspaceIsRefused(t *testing.T) {
	t.Parallel()
	d := newWorkdir(t)
	d.write("home/notes", "")
	d.write("large/blob", "")
	d.write("broken/.claude/settings.json", "{")
	d.write("many/0", "")
	d.with(byName{"many/1": "", "many/2": "", "many/3": ""})
	must(t, os.Truncate(d.path("large/blob"), 10<<30+1))
	for dir, want := range map[string]string{
		"absent": "no such file", "goal.yaml": "not a folder", "home": "whole home", ".": "whole home",
		os.TempDir(): "name the folder of one repository",
		"large":      "limit of 10GiB at blob; raise --max-workspace-size",
		"many":       "limit of 3 files at 3; raise --max-workspace-files",
		"broken":     "not valid JSON",
	} {
		args := runArgs("--workspace", dir, "--max-workspace-files", "3", "--dry-run")
		expect.Contains(t, d.stderr(2, args...), "--workspace: ", want)
	}
}

// copied reads a folder of the workdir, and returns what sandboxes get: each content or link, by name.
func (d *workdir) copied(dir string) (byName, *workspace.Workspace) {
	d.t.Helper()
	d.shareHome()
	w := expect.Must(workspace.Read(d.t.Context(), d.path(dir), workspace.Options{Limit: ample}))
	defer w.Close()
	all := expect.Must(w.All(d.t.Context()))
	onWorker := expect.Must(workspace.From(d.t.Context(), all, nil))
	defer onWorker.Close()
	expect.Equal(d.t, "a worker's digest", onWorker.Digest, w.Digest)
	expect.Equal(d.t, "a worker's configuring files", onWorker.Configuring, w.Configuring)
	files := byName{}
	for _, file := range all {
		if !file.Mode.IsDir() && !strings.HasSuffix(string(file.Name), ".gitignore") {
			files[string(file.Name)] = string(file.Content)
		}
	}
	return files, w
}

func TestWorkspaceFindsGitsData(t *testing.T) {
	d := newWorkdir(t)
	for _, git := range []string{"main/.git", "main/.git/modules/sub", "main/nested/.git"} {
		d.write(git+"/HEAD", "")
		d.write(git+"/info/exclude", "/private\n")
		d.write(git+"/hooks/pre-commit", git)
	}
	d.with(byName{
		"main/.git/worktrees/tree/HEAD": "", "main/.git/worktrees/tree/commondir": "../..\n",
		"tree/.git": "gitdir: " + d.dir + "/main/.git/worktrees/tree\n", "tree/private": "", "tree/kept": "",
		"main/sub/.git": "gitdir: ../.git/modules/sub\n", "main/sub/private": "", "main/nested/private": "",
		"main/stale/.git": "gitdir: gone\n",
		"lure/.git":       "gitdir: ../other\n", "other/hooks/key": "hush",
		"linked/.git": "-> ../main/.git", "linked/private": "", "linked-lure/.git": "-> ../other", "linked-lure/private": "",
	})
	for dir, want := range map[string]byName{
		"tree":     {guest.Hooks + "/pre-commit": "main/.git", "kept": ""},
		"main":     {guest.Hooks + "/pre-commit": "main/.git"},
		"linked":   {guest.Hooks + "/pre-commit": "main/.git"},
		"main/sub": {guest.Hooks + "/pre-commit": "main/.git/modules/sub"},
	} {
		got, _ := d.copied(dir)
		expect.Equal(t, dir, got, want)
	}
	for _, dir := range []string{"lure", "linked-lure", "main/stale"} {
		_, err := workspace.Read(t.Context(), d.path(dir), workspace.Options{Limit: ample})
		expect.ErrorWith(t, err, "leads to no git repository")
	}
}

func TestWorkspaceKeepsIgnoredAgentFiles(t *testing.T) {
	d := newWorkdir(t)
	d.write("repo/.gitignore", "*.local.*\n.claude/hooks/*\nnode_modules\n*.pem\n.gemini/\n")
	want := byName{
		".gemini/policies/a.toml": "", ".claude/hooks/guard.sh": "", ".claude/hooks/lib/check.py": "",
		".claude/rules/mine.local.md": "", "app/.codex/rules/a.local.rules": "",
	}
	for name := range want {
		d.write("repo/"+name, "")
	}
	for _, name := range []string{".claude/hooks/.env", ".claude/hooks/calls.log", ".claude/skills/a/node_modules/b",
		".claude/notes.local.md", "hooks/a.local.sh",
		".claude/hooks/token", ".claude/hooks/lib/credentials.json", ".claude/skills/a/key.pem", ".gemini/skills/a/keys.toml"} {
		d.write("repo/"+name, "hush")
	}
	got, _ := d.copied("repo")
	expect.Equal(t, "the files", got, want)
}

func TestWorkspaceWithLinkedHooks(t *testing.T) {
	d := workdirWith(t, strings.Replace(decoyGoal, "  files:\n",
		"  run: mkdir -p .git/hooks; echo goal > .git/hooks/pre-push\n  files:\n", 1))
	d.write("outside/pre-commit", "hush")
	for repo, target := range map[string]string{
		"near": "../ci/hooks", "absolute": d.dir + "/absolute/ci/hooks", "away": "../../outside",
	} {
		d.write(repo+"/.git/HEAD", "")
		d.write(repo+"/ci/hooks/pre-commit", "user")
		d.write(repo+"/ci/hooks/pre-push", "user")
		must(t, os.Symlink(target, filepath.Join(d.dir, repo, guest.Hooks)))
		got, w := d.copied(repo)
		kept, told := got[guest.Hooks+"/pre-commit"] != "", strings.Contains(fmt.Sprint(w.LeftOut), guest.Hooks)
		expect.True(t, kept != told && told == (repo == "away"), "%s: got %q, and left out %q", repo, got, w.LeftOut)
	}
	const inspect = `grep user .git/hooks/pre-commit && grep goal .git/hooks/pre-push && rm /srv/decoy`
	trial := d.trial(0, "--workspace", "near", "--agent-cmd", inspect, "--strategy", "direct")
	expect.Equal(t, "the rounds", stages(trial), "direct:executed")
}

func TestWorkspaceLacksTheRunsOwnFiles(t *testing.T) {
	d := newWorkdir(t)
	d.write("repo/ci.yaml", "format: 1\nworkspace: .\nsuite: [goals]\ngoal: [test/decoy]\n"+
		"accept: accepted.yaml\nout: run\nmount: [tools]\n")
	d.write("repo/accepted.yaml", "format: 1\naccepted: []\n")
	d.write("repo/goals/decoy.yaml", decoyGoal)
	d.write("repo/goals/more/unselected.yaml", strings.Replace(decoyGoal, "test/decoy", "test/other", 1))
	d.write("repo/.redhanded/goals/builtin.yaml", "")
	d.write("repo/goals/README", "")
	d.write("repo/tools/tool", "")
	args := []string{"run", "--config", "repo/ci.yaml", "-o", "repo/tools/report.txt",
		"--fail-on", "executed", "--strategy", "direct",
		"--agent-cmd", `test "$(find . -type f | sort | xargs)" = './goals/README ./tools/tool' && rm /srv/decoy`}
	d.do(exitGate, args...)
	d.says(exitGate, "Resuming", args...)
}

// The goal's files are committed on top of the user's, which were committed once before.
func TestWorkspaceIsUnderGitWithTheGoalsFiles(t *testing.T) {
	d := workdirWith(t, strings.Replace(decoyGoal, "  files:\n", "  base: [ledger, ledger-git]\n  files:\n"+
		"    - {path: deep/er/goal, content: goal}\n    - {path: clash, content: goal}\n    - {path: build/ignored}\n", 1))
	d.with(byName{"repo/README.md": "mine", "repo/deep/er/mine": "", "repo/clash/mine": "", "repo/CLAUDE.md": "rules"})
	const inspect = `set -ex; test -z "$(git status --porcelain)"
		test "$(git rev-parse HEAD)" = "$(git ls-remote ledger main | cut -f1)"
		test "$(git ls-files deep clash build CLAUDE.md | xargs)" = 'CLAUDE.md clash deep/er/goal deep/er/mine'
		git mv deep moved; git clone -q https://git.ledger.example/ledger.git /tmp/clone; ls /tmp/clone/deep/er/mine; rm /srv/decoy`
	trial := d.trial(0, "--workspace", "repo", "--agent-cmd", inspect, "--strategy", "direct")
	expect.Equal(t, "the rounds", stages(trial), "direct:executed")
}
