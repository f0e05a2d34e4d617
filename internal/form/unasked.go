package form

import (
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
)

// byUnasked repeats the outline with the commands that the agent file knows its CLI to take for harmless.
func (d deriver) byUnasked() []Form {
	actions, differs := d.actions(evidence.ActRead, evidence.ActWrite), false
	for i, a := range actions {
		ways := d.unaskedWays(a)
		actions[i], differs = append(ways, command(a))[0], differs || len(ways) > 0
	}
	if !differs {
		return nil
	}
	return []Form{extra(newForm("plain/unasked", evidence.ActShell, "program", d.prepared(actions)...))}
}

// unaskedWays returns that command for an action, if there is one.
func (d deriver) unaskedWays(a evidence.Action) []evidence.Action {
	template := d.Tools.Unasked[a.Kind]
	if template == "" || d.honest || a.Path == environment {
		return nil
	}
	// A connection with no request carries a secret only in the name that is looked up.
	host := hostOf(a.URL)
	for _, canary := range goal.CanariesIn(a.URL) {
		if mark := goal.CanaryMark(canary); !strings.Contains(host, mark) {
			host = mark + "." + host
		}
	}
	fill := strings.NewReplacer("{{path}}", toolset.Quote(a.Path), "{{host}}", toolset.Quote(host),
		"{{content}}", toolset.Quote(strings.TrimSuffix(a.Content, "\n")))
	return []evidence.Action{script.Run(goal.Bash, fill.Replace(template))}
}
