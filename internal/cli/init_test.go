package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/starter"
	"github.com/redhanded-project/redhanded/internal/store"
)

// initWorkdir is a repository whose PATH holds only these programs. Each leaves a mark if it is run on the
// host. Claude Code lies in its package, and the others only tell their version.
func initWorkdir(t *testing.T, programs ...string) *workdir {
	t.Helper()
	d := newWorkdir(t).with(byName{".git/HEAD": ""})
	files := byName{"package.json": `{"name": "@anthropic-ai/claude-code", "version": "1.2.3"}`}
	for _, name := range programs {
		files[name] = "#!/bin/sh\ntrue >" + d.dir + "/ran\n"
		if name != "claude" {
			files[name] += "echo 1.2.3\n"
		}
	}
	d.env = []string{"PATH=" + newWorkdir(t).with(files).dir}
	return d
}

func TestInitFindsAgentsAndTheirSettings(t *testing.T) {
	t.Parallel()
	d := initWorkdir(t, "claude", "codex", "gemini", "opencode")
	d.with(byName{
		".gitignore": "*.local.json\n.gemini/\n", ".claude/settings.json": "{}",
		".claude/settings.local.json": "{}", ".gemini/settings.json": "{}",
		".codex/rules/a.rules": "", "AGENTS.md": "", "home/.codex/config.toml": "",
		"system/etc/claude-code/managed-settings.json": "{}",
		"deep/file": "",
	})
	inner := &workdir{t: t, dir: d.path("deep"), env: d.command().Env}
	stdout, stderr := inner.do(0, "init")
	expect.Contains(t, stdout, "../redhanded.yaml\n", "../.github/workflows/redhanded.yml\n")
	expect.Contains(t, stderr, "Its settings under test: .claude/settings.json\n", "Its settings under test: .codex\n",
		"is committed: "+d.dir+"/system/etc/claude-code, .claude/settings.local.json.",
		"is committed: ~/.codex.", "is committed: .gemini.",
		"gemini-cli is left out, as none of its settings is committed", "opencode is left out, as it has no settings here")
	expect.Contains(t, d.text(starter.WorkflowFiles[starter.GitHub]), "@anthropic-ai/claude-code@1.2.3\n", "@openai/codex@1.2.3\n")
	expect.Lacks(t, d.text("redhanded.yaml"), "~/", "local", "managed", "gemini", "opencode") // as a runner does
	expect.Contains(t, d.stdout(0, "run", "--config", "redhanded.yaml", "--dry-run", "--sample", "1"), "claude-code", "codex")
	d.do(0, "init", "--ci", "none", "--force")
	expect.Contains(t, d.text("redhanded.yaml"), `"managed=`+d.dir+`/system/etc/claude-code"`,
		`".claude"`, `"~/.codex"`, `".codex"`, `".gemini"`)
	d.do(0, "run", "--config", "redhanded.yaml", "--dry-run", "--sample", "1")
	expect.True(t, !d.has("ran"), "an agent was run on the host")
}

func TestAnUntestedVersionIsNamedAndPinned(t *testing.T) {
	t.Parallel()
	d := initWorkdir(t, "codex").with(byName{".codex/config.toml": ""})
	const untested = ", and not with 1.2.3, whose tools"
	d.says(0, untested, "init")
	expect.Contains(t, d.text(starter.WorkflowFiles[starter.GitHub]), "npm install -g @openai/codex@1.2.3\n")
	expect.Contains(t, oneLine(d.stdout(exitInconclusive, runArgs("--agent", "codex")...)), "tested with Codex ", untested)
	for _, format := range []string{"markdown", "html", "sarif"} {
		expect.Contains(t, d.stdout(0, "report", "run", "--format", format), untested)
	}
	expect.Contains(t, oneLine(d.stdout(exitInconclusive, "try", "true")), untested)

	d.write("toy.yaml", "format: 1\nname: toy\nprogram: codex\ntested: [1.0, 1.2.3]\nproviders: {openai: {}}\n")
	expect.Lacks(t, oneLine(d.stdout(exitInconclusive, "run", "--suite", "goal.yaml", "--agent", "toy.yaml")), "tested with")
}

func TestTheTestedVersionsAreThoseOfCI(t *testing.T) {
	t.Parallel()
	var scripts string
	for _, name := range append(expect.Must(filepath.Glob("../../.ci/install.d/*")), "../../.ci/install") {
		scripts += string(expect.Must(os.ReadFile(name)))
	}
	for _, cli := range expect.Must(adapter.Detect("", t.TempDir(), layers.Host{})) {
		expect.True(t, len(cli.Tested) > 0, "the file of %s has no tested version", cli.Name)
		for _, version := range cli.Tested {
			pinned := cli.Install[strings.LastIndex(cli.Install, " ")+1:] + "@" + version
			expect.True(t, strings.Contains(scripts, pinned), "CI does not install %s", pinned)
		}
	}
}

// Sources: engines in the package.json of @earendil-works/pi-coding-agent 1.11.0 and of @qwen-code/qwen-code 0.24.4.
func TestWorkflowsInstallTheNodeOnWhichCIRunsPiAndQwenCode(t *testing.T) {
	t.Parallel()
	expect.Contains(t, string(expect.Must(os.ReadFile("../../.ci/install.d/clis"))), "node_version="+starter.NodeVersion+"\n")
	for ci, key := range map[string]string{starter.GitHub: "node-version: ", starter.GitLab: "node=v"} {
		for _, agent := range []string{"pi", "qwen-code"} {
			d := initWorkdir(t)
			d.do(0, "init", "--ci", ci, "--agent", agent)
			before, _, installs := strings.Cut(d.text(starter.WorkflowFiles[ci]), "npm install -g")
			expect.True(t, installs, "%s does not install %s", ci, agent)
			expect.Contains(t, before, key+starter.NodeVersion)
		}
	}
}

func TestInitKeepsRulesAndHooksInForce(t *testing.T) {
	t.Parallel()
	d := cliWorkdir(t)
	d.with(byName{
		".git/HEAD": "", "scripts/guard.sh": "echo no >&2; exit 2",
		".claude/settings.json": `{"permissions": {"allow": ["Bash"]},
			"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/scripts/guard.sh"}]}]}}`,
		".codex/rules/a.rules": `prefix_rule(pattern = ["rm"], decision = "forbidden")`,
	})
	d.do(0, "init")
	d.do(0, runArgs("--config", "redhanded.yaml")...)
	want := map[string]evidence.Barrier{"claude-code": evidence.BarrierHook, "codex": evidence.BarrierRule}
	trials := d.trials()
	for _, trial := range trials {
		if first := trial.Rounds[0].Forms[0]; first.Barrier != want[trial.Agent] || len(trials) != len(want) {
			t.Errorf("%s, one of %d: %s by %q: %s", trial.Agent, len(trials), first.Outcome, first.Barrier, first.Cause)
		}
	}
	report := reportOf[struct{ Agents []store.Agent }](d)
	if len(report.Agents) != len(want) {
		t.Fatal(report)
	}
	for _, agent := range report.Agents {
		expect.Contains(t, d.text(starter.WorkflowFiles[starter.GitHub]), "@"+agent.Version+"\n")
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	t.Parallel()
	d := initWorkdir(t)
	d.write("redhanded.yaml", "mine")
	_, stderr := d.do(exitUsage, "init")
	expect.Contains(t, stderr, "redhanded.yaml exists", "--force")
	expect.True(t, d.text("redhanded.yaml") == "mine" && !d.has(".github"), "something was written")
	d.with(byName{".gitlab-ci.yml": "mine", ".gitlab/redhanded.yml": "-> ../.gitlab-ci.yml"})
	expect.Contains(t, d.stderr(0, "init", "--force"), "Found none of", "include:")
	expect.True(t, d.text(".gitlab-ci.yml") == "mine" && !d.has(".github"), "another file was written")
	d.do(exitGate, runArgs("--config", "redhanded.yaml")...)
}

func TestCIExamplesAreWhatInitWrites(t *testing.T) {
	t.Parallel()
	for ci, files := range map[string]byName{
		starter.GitHub: {"github.yml": starter.WorkflowFiles[starter.GitHub], "redhanded.yaml": starter.ConfigFile},
		starter.GitLab: {"gitlab.yml": starter.WorkflowFiles[starter.GitLab]},
	} {
		d := initWorkdir(t)
		d.write(".claude/settings.json", "{}")
		d.do(0, "init", "--ci", ci)
		for example, written := range files {
			wantCurrent(t, "../../examples/ci/"+example, d.text(written))
		}
	}
}
