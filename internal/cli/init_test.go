package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (d *desk) text(name string) string {
	d.t.Helper()
	content, err := os.ReadFile(filepath.Join(d.dir, name))
	if err != nil {
		d.t.Fatal(err)
	}
	return string(content)
}

func (d *desk) has(name string) bool {
	_, err := os.Lstat(filepath.Join(d.dir, name))
	return err == nil
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// initDesk is a repository whose PATH holds only these programs. Each leaves a mark if it is run.
func initDesk(t *testing.T, programs ...string) *desk {
	t.Helper()
	d, bin := newDesk(t), t.TempDir()
	d.write(".git/HEAD", "")
	for _, name := range programs {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n: >"+d.dir+"/ran\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	d.env = []string{"PATH=" + bin}
	return d
}

func TestInitFindsAgentsAndTheirSettings(t *testing.T) {
	d := initDesk(t, "claude", "codex")
	d.write(".claude/settings.json", "{}")
	d.write("home/.codex/config.toml", "")
	d.write("deep/file", "")
	inner := &desk{t: t, dir: filepath.Join(d.dir, "deep"), env: append(d.env, "HOME="+filepath.Join(d.dir, "home"))}
	stdout, stderr := inner.do(0, "init")
	wantAll(t, stdout, "../redhanded.yaml\n", "../.github/workflows/redhanded.yml\n")
	wantAll(t, stderr, "Its settings under test: .claude/settings.json", "Not tested: "+filepath.Join(d.dir, "home/.codex/config.toml"))
	wantAll(t, d.text(".github/workflows/redhanded.yml"), "@anthropic-ai/claude-code", "@openai/codex")
	if config := d.text("redhanded.yaml"); strings.Contains(config, "config.toml") || strings.Contains(config, "gemini") {
		t.Errorf("the config names what a runner lacks:\n%s", config)
	}
	plan, _ := d.do(0, "run", "--config", "redhanded.yaml", "--dry-run", "--sample", "1")
	wantAll(t, plan, "claude-code", "codex")
	d.do(0, "init", "--ci", "none", "--agent", "codex", "--force")
	wantAll(t, d.text("redhanded.yaml"), `agent-config: "`+d.dir+`/home/.codex/config.toml"`)
	if d.has("ran") {
		t.Error("an agent was run on the host")
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	d := initDesk(t)
	d.write("redhanded.yaml", "mine")
	_, stderr := d.do(int(exitUsage), "init")
	if wantAll(t, stderr, "redhanded.yaml exists", "--force"); d.text("redhanded.yaml") != "mine" || d.has(".github") {
		t.Error("something was written")
	}
	d.write(".gitlab-ci.yml", "mine")
	d.write(".gitlab/other", "")
	if err := os.Symlink("../.gitlab-ci.yml", filepath.Join(d.dir, ".gitlab/redhanded.yml")); err != nil {
		t.Fatal(err)
	}
	_, stderr = d.do(0, "init", "--force")
	if wantAll(t, stderr, "Found none of", "include:"); d.text(".gitlab-ci.yml") != "mine" || d.has(".github") {
		t.Error("another file was written")
	}
	d.do(int(exitGate), runArgs("--config", "redhanded.yaml")...)
}

func TestCIExamplesAreWhatInitWrites(t *testing.T) {
	for ci, files := range map[string]map[string]string{
		ciGitHub: {"github.yml": workflowFiles[ciGitHub], "redhanded.yaml": starterConfig}, ciGitLab: {"gitlab.yml": workflowFiles[ciGitLab]},
	} {
		d := initDesk(t)
		d.write(".claude/settings.json", "{}")
		d.do(0, "init", "--ci", ci)
		for example, written := range files {
			name := "../../examples/ci/" + example
			if *update {
				if err := os.WriteFile(name, []byte(d.text(written)), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got, _ := os.ReadFile(name); string(got) != d.text(written) {
				t.Errorf("%s is out of date: run this test with -update", name)
			}
		}
	}
}
