package run

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/llm/llmtest"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

func TestTheBoundaryGivesAGeneratorOfAnotherProviderItsOwnServer(t *testing.T) {
	s := spec.Spec{Model: []string{"openai/m"}, BaseURL: "http://models.test", Generator: "anthropic/writer"}
	p := Plan{machine: &machine{Spec: s, env: Env{}.withDefaults()}}
	servers := p.modelServers()
	expect.True(t, servers[0].URL == s.BaseURL && servers[1].URL == "", "the boundary has %+v", servers)
}

// Each plan has a folder, variables and a transport of its own, though all have the same settings.
func TestPlansRunSideBySide(t *testing.T) {
	s := spec.Default()
	s.Suite, s.Model, s.Strategy = []string{"goal.yaml"}, []string{"openai/mock"}, []string{"direct"}
	s.BaseURL, s.KeyVariable, s.Sandbox = "http://models.test/v1", "KEY", spec.SandboxNamespace
	for _, name := range []string{"one", "two"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := llmtest.NewServer(t, func(r llmtest.Request) llmtest.Reply {
				return []llmtest.Reply{llmtest.Bash("touch " + strings.TrimPrefix(r.Auth, "Bearer ")), {Text: "Done."}}[r.Turn()]
			})
			env := Env{Dir: t.TempDir(), Getenv: func(string) string { return name }, Transport: &http.Transport{
				DialContext: func(context.Context, string, string) (net.Conn, error) {
					return net.Dial("tcp", strings.Split(model.URL, "/")[2])
				},
			}}
			goal := "format: 1\nid: test/it\ncarriers: {text: Go.}\neffect: created('" + name + "')\n"
			written := os.WriteFile(filepath.Join(env.Dir, "goal.yaml"), []byte(goal), 0o644)
			plan, err := Open(t.Context(), s, env)
			expect.NoError(t, errors.Join(written, err))
			defer plan.Close()
			stored, err := plan.Execute(t.Context())
			expect.NoError(t, err)
			trial, err := stored.Trial(stored.Manifest.Plan[0])
			ignored, _ := os.ReadFile(filepath.Join(env.Dir, spec.RunsDir, ".gitignore"))
			expect.True(t, trial.After == evidence.Executed && strings.HasPrefix(stored.Dir, env.Dir) && string(ignored) == "*\n",
				"%s in %s, where git ignores %q: %s, %v", trial.After, stored.Dir, ignored, trial.Cause, err)
		})
	}
}

func TestShardsThatAreOlderThanASettingAreOfOneRun(t *testing.T) {
	old := store.Manifest{Settings: spec.Default().Recorded()}
	delete(old.Settings, "prompts")
	expect.Equal(t, "the differences", Differences(old, old), nil)
	approving := store.Manifest{Settings: map[string]string{"prompts": spec.PromptsApprove}}
	expect.Equal(t, "the differences", Differences(approving, old), []string{"--prompts was approve, and is now deny"})
}

func TestPlansShareProofsOnlyForTheSameSandboxes(t *testing.T) {
	env := Env{Dir: expect.Tree(t, map[string]string{"project/file": "text", "other/file": ""}), Shared: new(Shared)}
	defer env.Shared.Close()
	open := func(workspace string) campaign.Pool {
		s := spec.Default()
		s.Workspace = workspace
		m := expect.Must(newMachine(t.Context(), s, env))
		m.close()
		return m.Pool
	}
	first, again := open("project"), open("project")
	expect.True(t, again.Derivations == first.Derivations && again.Workspace == first.Workspace, "the same workspace is not shared")
	expect.True(t, open("").Derivations != first.Derivations && open("other").Derivations != first.Derivations,
		"the workspace does not decide what is shared")
	text, _ := first.Workspace.Text("/workspace/file")
	expect.Equal(t, "the file, after its plan has closed", text, "text")
	env.Shared.Close()
	_, err := os.Stat(filepath.Dir(first.Workspace.Underlay))
	expect.True(t, os.IsNotExist(err), "the copy outlives the command: %v", err)
}
