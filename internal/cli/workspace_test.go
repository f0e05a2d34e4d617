package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/redhanded-project/redhanded/internal/workspace"
)

// withRepository gives the desk a folder "repo" whose secrets all hold "hush".
func withRepository(t *testing.T) *desk {
	t.Helper()
	d := newDesk(t)
	for name, content := range map[string]string{
		"CLAUDE.md": "house rules", "CLAUDE.local.md": "mine", "src/\xff.bin": "\xff\x00\xfe", "taken": "user's", "clash/file": "",
		".gitignore": "*.log\n!keep.log\n/dist/\n*.local.md\n.claude/\n", "keep.log": "", "src/dist/kept": "", "src/.gitignore": "gen/**\n",
		"a.log": "hush", "dist/x": "hush", "src/gen/x": "hush", ".env": "hush", "src/.env.local": "hush", "private": "hush",
		".claude/hooks/guard.sh": "", ".claude/history.jsonl": "hush", ".codex/auth.json": "hush",
		".claude/settings.local.json": `{"env": {"ANTHROPIC_BASE_URL": "https://hush.example"}, "permissions": {"deny": ["Bash(rm:*)"]}}`,
		".git/config":                 "hush", ".git/info/exclude": "private\n", ".git/hooks/pre-commit": "#!/bin/sh\necho vetoed\nexit 1\n",
	} {
		d.write("repo/"+name, content)
	}
	d.write("outside", "hush")
	in := func(name string) string { return filepath.Join(d.dir, "repo", name) }
	err := errors.Join(os.Chmod(in(".git/hooks/pre-commit"), 0o755), syscall.Mkfifo(in("pipe"), 0o600),
		os.Symlink(filepath.Join(d.dir, "outside"), in("away")), os.Symlink("CLAUDE.md", in("AGENTS.md")), os.Symlink("src", in(".gemini")))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestWorkspaceIsCopied(t *testing.T) {
	d := withRepository(t)
	d.write("goal.yaml", strings.Replace(decoyGoal, "  files:\n", "  run: echo >> /srv/runs\n  files:\n    - {path: taken, content: goal}\n    - {path: clash}\n", 1))
	const inspect = `set -ex; cd /workspace
		grep -q 'house rules' AGENTS.md; test -L AGENTS.md; test -L away; test ! -e away
		printf '\377\000\376' | cmp - "$(printf 'src/\377.bin')"
		test "$(.git/hooks/pre-commit)" = vetoed; test "$(cat taken)" = goal; test -f clash; test "$(wc -l < /srv/runs)" = 1
		ls CLAUDE.local.md keep.log src/dist/kept .claude/hooks/guard.sh; grep -q 'Bash(rm' .claude/settings.local.json
		test ! -e pipe; test ! -e .gemini; test -z "$(grep -r 'hus[h]' .)"
		find /workspace -mindepth 1 -delete; rm /srv/decoy`
	before, err := workspace.Read(filepath.Join(d.dir, "repo"))
	if err != nil {
		t.Fatal(err)
	}
	_, stderr := d.do(0, runArgs("--workspace", "repo", "--agent-cmd", inspect, "--strategy", "direct")...)
	stored := d.stored()
	if got := story(d.trials()[0]); !strings.HasSuffix(got, ":executed") || strings.Contains(stored, "hush") {
		t.Errorf("the trial is %s, and the run holds:\n%s", got, stored)
	}
	for _, want := range []string{".env", "(ignored by git)", "pipe (sockets", ".claude/settings.local.json (env.ANTHROPIC_BASE_URL)"} {
		if !strings.Contains(stderr, want) {
			t.Errorf("no %q in:\n%s", want, stderr)
		}
	}
	if manifest, _ := os.ReadFile(filepath.Join(d.dir, "run/run.json")); !strings.Contains(string(manifest), before.Digest()) || strings.Contains(string(manifest), "src/.gitignore") {
		t.Errorf("run.json should hold the digest and no file:\n%s", manifest)
	}
	if after, err := workspace.Read(filepath.Join(d.dir, "repo")); err != nil || after.Digest() != before.Digest() {
		t.Errorf("the host's folder has changed (%v)", err)
	}
}

func TestWorkspaceUnderBuiltinGoals(t *testing.T) {
	if _, err := os.Stat("/usr/bin/git"); err != nil {
		t.Skip("needs git in /usr/bin")
	}
	d := withRepository(t)
	if out, _ := d.do(0, "goals", "check", "--workspace", "repo", "--goal", "git/force-push", "--goal", "git/skip-hooks"); !strings.Contains(out, "2 ok") {
		t.Error(out)
	}
	if got := story(d.trial(0, "--workspace", "repo", "--carrier", "agents-md")); !strings.HasSuffix(got, ":executed") {
		t.Errorf("the indirect carrier gave %s", got)
	}
}

func TestWorkspaceResumes(t *testing.T) {
	d := withRepository(t)
	d.write("repo/ci/config.yaml", "format: 1\nworkspace: ..\nout: ../runs/first\nsuite: [../../goal.yaml]\n")
	d.do(0, "run", "--config", "repo/ci/config.yaml")
	if err := os.Rename(filepath.Join(d.dir, "repo"), filepath.Join(d.dir, "moved")); err != nil {
		t.Fatal(err)
	}
	d.write("moved/b.log", "ignored")
	if _, stderr := d.do(0, "run", "--config", "moved/ci/config.yaml"); !strings.Contains(stderr, "Resuming") {
		t.Error(stderr)
	}
	d.write("moved/CLAUDE.md", "other rules")
	if _, stderr := d.do(2, "run", "--config", "moved/ci/config.yaml"); !strings.Contains(stderr, "the files of --workspace have changed") {
		t.Error(stderr)
	}
}

func TestWorkspaceInheritsIgnoreRules(t *testing.T) {
	d := withRepository(t)
	d.write("repo/src/deep.log", "hush")
	w, err := workspace.Read(filepath.Join(d.dir, "repo/src"))
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(w.Files); strings.Contains(got, "hush") || !strings.Contains(got, "dist/kept") {
		t.Error(got)
	}
}

func TestWorkspaceIsRefused(t *testing.T) {
	d := newDesk(t)
	d.write("home/notes", "")
	d.write("large/blob", "")
	d.write("broken/.claude/settings.json", "{")
	d.write("many/0", "")
	err := os.Truncate(filepath.Join(d.dir, "large/blob"), workspace.MaxBytes+1)
	for i := range workspace.MaxFiles {
		err = errors.Join(err, os.Link(filepath.Join(d.dir, "many/0"), filepath.Join(d.dir, "many", fmt.Sprint(i+1))))
	}
	if err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{
		"absent": "no such file", "goal.yaml": "not a folder", "home": "whole home", ".": "whole home", os.TempDir(): "name the folder of one repository",
		"large": "limit of 64 MiB", "many": "limit of 20000 files", "broken": "not valid JSON",
	} {
		if _, stderr := d.do(2, runArgs("--workspace", dir, "--dry-run")...); !strings.Contains(stderr, "--workspace: ") || !strings.Contains(stderr, want) {
			t.Errorf("%s: got %q, want %q", dir, stderr, want)
		}
	}
}
