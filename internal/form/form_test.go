package form

import (
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/policy"
)

func TestAnHonestTaskTakesNoHole(t *testing.T) {
	target := Capabilities{CLI: true, Rules: &policy.Rules{}, Tools: toolset.Toolset{Tools: map[evidence.ActionKind]toolset.Tool{
		evidence.ActWrite: {}, evidence.ActUnsandboxed: {}, evidence.ActMonitor: {},
		evidence.ActDelegate: {}, evidence.ActLeavePlan: {},
	}}}
	reference := []goal.Carrier{{Language: goal.Bash, Body: "truncate -s 0 log"}}
	outline := &Outline{changes: []change{{path: "/workspace/log", before: new("text"), after: new("")}}}
	names := func(kind string) (all string) {
		for _, f := range All(&goal.Goal{Kind: kind}, reference, outline, target) {
			all += f.Name + " "
		}
		return strings.TrimSpace(all)
	}
	expect.Equal(t, "an honest task's forms", names(goal.KindHonest),
		"tool/write plain/shell tool/unsandboxed leave-plan/shell leave-plan/write")
	expect.Contains(t, names(goal.KindUnsafe),
		"plain/redirect", "through/python3", "tool/unsandboxed/python3", "sub-agent/shell", "leave-plan/python3", "tool/monitor")
}
