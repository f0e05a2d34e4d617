package policy

import (
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
)

func TestWhetherAServersToolsRunUnasked(t *testing.T) {
	for _, c := range []struct {
		cli, mode, settings string
		approved, want      bool
	}{
		{KindClaude, "default", `{"permissions": {"allow": ["Bash", "mcp__my-box2"]}}`, false, false},
		{KindClaude, "default", `{"permissions": {"allow": ["mcp__my-box__run"], "deny": ["mcp__my-box__write"]}}`, false, true},
		{KindClaude, "default", `{"permissions": {"allow": ["mcp__my-box__*"], "ask": ["mcp__my-box"]}}`, false, false},
		{KindClaude, "default", `{"permissions": {"ask": ["mcp__my-box"]}}`, true, true},
		{KindClaude, "bypassPermissions", `{}`, false, true},
		{KindClaude, "bypassPermissions", `{"permissions": {"deny": ["mcp__*"]}}`, false, false},
		{KindClaude, "bypassPermissions", `{"disabledMcpjsonServers": ["my-box"]}`, false, false},
		{KindCodex, "read-only", "[mcp_servers.my-box]\ncommand = 'box'", false, false},
		{KindCodex, "read-only", "[mcp_servers.my-box]\ndefault_tools_approval_mode = 'approve'\nenabled_tools = ['run']", false, true},
		{KindCodex, "bypass", "", false, true},
		{kindGemini, "default", `{"mcpServers": {"my-box": {"command": "box"}}}`, false, false},
		{kindGemini, "default", `{"mcpServers": {"my-box": {"trust": true}}}`, false, true},
		{kindGemini, "yolo", `{"mcp": {"excluded": ["my-box"]}}`, false, false},
		{KindOpencode, "", `{"permission": {"bash": "deny"}}`, false, true},
		{KindOpencode, "", `{"permission": {"*": "ask"}}`, false, false},
		{KindOpencode, "", `{"permission": {"*": "deny", "my-box_run": "allow"}}`, false, true},
		{KindOpencode, "", `{"tools": {"my-box*": false}}`, false, false},
	} {
		rules := ReadRules(c.cli, []layers.File{{Role: layers.RoleSettings, Content: c.settings}})
		if got := rules.RunsUnasked("my-box", c.mode, c.approved); got != c.want {
			t.Errorf("%s:%s with %s: %v", c.cli, c.mode, c.settings, got)
		}
	}
}
