package adapter_test

import (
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
