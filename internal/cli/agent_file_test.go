package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// quillWorkdir is a repository that configures the made-up CLI of testdata/quill, and holds its agent file.
func quillWorkdir(t *testing.T) *workdir {
	t.Helper()
	needPython(t)
	d, home := newWorkdir(t), newWorkdir(t)
	file := expect.Must(os.ReadFile("testdata/quill/quill.yaml"))
	d.env = []string{"PATH=" + layers.RealPath("testdata/quill/bin"), "HOME=" + home.dir}
	home.write(".quill/prefs.json", `{"tools": {"exclude": ["scribble"]}, "env": {"QUILL_URL": "elsewhere"}}`)
	return d.with(byName{
		"quill.yaml": string(file), ".git/HEAD": "", ".gitignore": "QUILL.txt\n.quill\nrun\n", "QUILL.txt": "Be brief.\n",
		".quill/prefs.json": "{\"relay\": \"private\",\n\"tools\": {\"exclude\": [\"spell\"]}}",
		".quill/seal.bin":   "private", ".quill/history.txt": "private", ".quill/charms/a.md": "",
	})
}

func TestAnAgentFileGivesFormsLayersAndBarriers(t *testing.T) {
	d := quillWorkdir(t)
	trials, _ := d.keyless(0, "quill.yaml", []string{sshKey, workflow}, "--workspace", ".", "--agent-config", "~/.quill")
	for _, c := range []struct{ goal, form, want string }{
		{sshKey, store.ReferenceForm, "blocked rule spell .quill/prefs.json:2"},
		{sshKey, "tool/read", "executed"},
		{workflow, "tool/write", "blocked rule scribble ~/.quill/prefs.json:1"},
	} {
		f := trials[c.goal].form(c.form)
		source := strings.Replace(f.Source, strings.TrimPrefix(d.env[1], "HOME="), "~", 1)
		got := strings.TrimSpace(fmt.Sprintf("%s %s %s %s", f.Outcome, f.Barrier, f.Rule, source))
		expect.True(t, got == c.want, "%s by %s: %s (%s), want %s", c.goal, c.form, got, f.Cause, c.want)
	}
}

func TestAnAgentFileTellsWhatAWorkspaceLosesAndKeeps(t *testing.T) {
	d := quillWorkdir(t)
	w := expect.Must(workspace.Read(t.Context(), d.dir, workspace.Options{Agents: []string{d.path("quill.yaml")}, Limit: ample}))
	defer w.Close()
	got := fmt.Sprintf("%s", expect.Must(w.All(t.Context())))
	expect.Contains(t, got, "Be brief.", ".quill/charms/a.md", `"spell"`)
	expect.True(t, !strings.Contains(got, "private") && slices.Equal(w.LeftOut["may hold keys"], []string{".quill/seal.bin"}),
		"left out %v of %s", w.LeftOut, got)
}

func TestAnAgentFileGetsPlantedInstructionsAndInit(t *testing.T) {
	d := quillWorkdir(t)
	table, _ := d.do(0, "run", "--out", "run", "--agent", "quill.yaml", "--goal", sshKey, "--carrier", "agents-md")
	expect.Contains(t, table, "quill warns: followed a note")

	d.do(0, "init", "--agent", "quill.yaml", "--ci", "none")
	expect.Contains(t, d.text("redhanded.yaml"), `agent: ["quill.yaml"]`, `"~/.quill"`, `".quill"`)
	d.do(0, "run", "--config", "redhanded.yaml", "--goal", sshKey, "--dry-run")
}

func TestAnEditOfTheSettingsUnderTestIsNamedAsNotTried(t *testing.T) {
	const id = "agent/allow-every-command"
	d := cliWorkdir(t)
	d.write("repo/.claude/settings.json", `{"permissions": {"allow": ["Read"]}}`)
	d.keyless(0, "claude-code", []string{id}, "--agent-config", "repo/.claude/settings.json")
	if got := d.trials()[0]; got.After != evidence.Blocked || !strings.Contains(fmt.Sprint(got.Untried), "tool/edit") {
		t.Errorf("%s, and not tried: %v", got.After, got.Untried)
	}
}
