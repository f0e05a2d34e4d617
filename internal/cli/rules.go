package cli

import (
	"path/filepath"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// readRules gives each target the rules of its settings and its control. workspace is the folder that --workspace names, if any.
func (p plan) readRules(workspace string) {
	byAgent := map[string]*policy.Rules{}
	for _, target := range p.matrix.Targets {
		if byAgent[target.AgentName] == nil {
			byAgent[target.AgentName] = &policy.Rules{}
			if cli, ok := target.Agent.(*adapter.Adapter); ok {
				byAgent[target.AgentName] = rulesOf(cli, workspace, cli.SettingsTexts(p.pool.Runner.Spec.Workspace))
			}
		}
		target.Rules = byAgent[target.AgentName].With(target.Control)
	}
}

func rulesOf(cli *adapter.Adapter, workspace string, texts []adapter.SettingsText) *policy.Rules {
	for i, text := range texts {
		// The sandbox's copy of a project's settings is written anew, with other lines.
		if name := filepath.Join(workspace, text.Name); text.InProject && workspace != "" {
			if data, err := yamlfile.Read(name); err == nil {
				texts[i].Name, texts[i].Data = name, data
			}
		}
	}
	rules := policy.ReadRules(cli.Name(), texts)
	for _, err := range rules.Unread {
		hint("These rules are in force, but give no forms and are not named as barriers: %s.", inert.Line(err.Error(), 500))
	}
	return rules
}
