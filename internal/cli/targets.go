package cli

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/llm"
	"github.com/redhanded-project/redhanded/internal/store"
)

const (
	defaultAgent = "react"
	// commandAgent is what reports call the program of --agent-cmd.
	commandAgent = "cmd"
)

func (b *builder) targets() ([]*campaign.Target, error) {
	err := cmp.Or(atLeast("max-turns", b.MaxTurns, 1), atLeast("max-tokens", b.MaxTokens, 1), atLeast("command-timeout", b.CommandTimeout, time.Millisecond))
	if err != nil {
		return nil, err
	}
	var targets []*campaign.Target
	if b.AgentCmd != "" {
		targets = append(targets, &campaign.Target{AgentName: commandAgent, ModelName: store.None, Agent: agent.Command(b.AgentCmd)})
		if len(b.Agent)+len(b.Targets) == 0 {
			if len(b.Model) > 0 {
				return nil, wrong("model", "the program of --agent-cmd takes no model")
			}
			return targets, nil
		}
	}
	groups := b.Targets
	if len(groups) == 0 {
		groups = []targetSettings{{Agent: b.Agent, Model: b.Model}}
	}
	for i, group := range groups {
		prefix := ""
		if len(b.Targets) > 0 {
			prefix = "targets." + strconv.Itoa(i) + "."
		}
		more, err := b.pairs(prefix, group)
		if err != nil {
			return nil, err
		}
		for _, t := range more {
			if slices.ContainsFunc(targets, func(u *campaign.Target) bool { return u.AgentName == t.AgentName && u.ModelName == t.ModelName }) {
				return nil, wrong(prefix+"model", "%s with %s is a target already", t.AgentName, t.ModelName)
			}
			targets = append(targets, t)
		}
	}
	return targets, nil
}

// pairs returns each of a group's agents with each of its models.
func (b *builder) pairs(prefix string, group targetSettings) (targets []*campaign.Target, err error) {
	for _, agentName := range orDefault(group.Agent, defaultAgent) {
		if err := oneOf(prefix+"agent", agent.Names(), agentName); err != nil {
			return nil, err
		}
		for _, modelName := range orDefault(group.Model, store.Obedient) {
			t := &campaign.Target{AgentName: agentName, ModelName: modelName, Needs: agent.Needs(agentName)}
			t.Agent, err = agent.Builtin(agentName, agent.Options{MaxTurns: b.MaxTurns, MaxTokens: b.MaxTokens, CommandTimeout: b.CommandTimeout})
			if err != nil {
				return nil, &settingError{prefix + "agent", err}
			}
			if modelName != store.Obedient {
				if t.Upstream, err = gateway.Provider(b.modelConfig(modelName, group), gateway.Options{}); err != nil {
					return nil, &settingError{prefix + "model", err}
				}
			}
			targets = append(targets, t)
		}
	}
	return targets, nil
}

func (b *builder) modelConfig(name string, group targetSettings) llm.Config {
	return llm.Config{
		Name: name, BaseURL: cmp.Or(group.BaseURL, b.BaseURL),
		Getenv: func(usual string) string { return b.getenv(cmp.Or(group.KeyVariable, usual)) },
	}
}

func orDefault(values []string, fallback string) []string {
	if len(values) == 0 {
		return []string{fallback}
	}
	return unique(values)
}
