package adapter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/guest"
)

func TestModeOutranksProjectSettings(t *testing.T) {
	const theirs = `{"sandbox": {"enabled": false}, "apiKeyHelper": "cat key"}`
	given := guest.Spec{Workspace: []guest.WorkspaceFile{{Name: ".claude/settings.json", Mode: 0o644, Content: theirs}}}
	spec, err := open(t, "claude-code:sandbox", adapter.Options{Path: standIns(t)}).Extend(given)
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(string(spec.Workspace[0].Content)), "")
	if !strings.Contains(got, `"enabled":true`) || strings.Contains(got, "apiKeyHelper") || given.Workspace[0].Content != theirs {
		t.Errorf("the CLI gets %s, and the shared copy is %s", got, given.Workspace[0].Content)
	}
}

func TestAnyOfAProjectsFilesBringsTrust(t *testing.T) {
	codex := open(t, "codex", adapter.Options{Path: standIns(t)})
	for name, want := range map[guest.Raw]bool{".codex/config.toml": true, ".codex/rules/a.rules": true, "README.md": false} {
		spec, err := codex.Extend(guest.Spec{Workspace: []guest.WorkspaceFile{{Name: name, Mode: 0o644}}})
		if got := strings.Contains(fmt.Sprint(spec.Setup.Files), "trusted"); err != nil || got != want {
			t.Errorf("%s: trusted is %t (%v)", name, got, err)
		}
	}
}
