package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Agents asks each real CLI among the targets for its version, in a sandbox. It takes from the targets the rules of the files
// that it would ignore, and gives them the tools of the user's MCP servers. An error means that no round with that CLI could run.
func (p Pool) Agents(ctx context.Context, targets []*Target) ([]store.Agent, error) {
	var agents []store.Agent
	for _, target := range targets {
		cli := target.cli()
		if cli == nil || slices.ContainsFunc(agents, func(a store.Agent) bool { return a.Name == target.AgentName }) {
			continue
		}
		version, parts, err := p.Runner.Inspect(ctx, cli)
		if err != nil {
			return nil, p.blame(ctx, fmt.Errorf("%s does not run in the sandbox: %w", target.AgentName, err))
		}
		agent := store.Agent{Name: target.AgentName, Version: version, Digest: cli.Digest(), Notes: cli.Notes(), Settings: parts}
		var ignored []string
		for _, part := range parts {
			if part.Kind == evidence.PartFile && part.State == evidence.StateIgnored {
				ignored = append(ignored, part.Source)
			}
		}
		agent.Mode, agent.ModeNote = cli.Mode(ignored...)
		for _, same := range targets {
			if same.AgentName == target.AgentName && same.Rules != nil {
				same.Rules = same.Rules.Without(ignored)
			}
		}
		if err := p.learnServers(ctx, target, targets, &agent); err != nil {
			return nil, p.blame(ctx, fmt.Errorf("the MCP servers of %s could not be started: %w", target.AgentName, err))
		}
		agents = append(agents, agent)
	}
	return agents, nil
}

// learnServers lists the tools of one target's MCP servers for all the targets with that agent, and notes them in its record.
func (p Pool) learnServers(ctx context.Context, first *Target, targets []*Target, agent *store.Agent) error {
	cli := first.cli()
	listings, err := p.Runner.ListServers(ctx, cli)
	if err != nil || len(listings) == 0 {
		return err
	}
	for i, listing := range listings {
		listings[i].Unasked = first.forForms().Rules.RunsUnasked(listing.Name, agent.Mode, cli.Approves())
		if n := slices.IndexFunc(agent.Settings, func(part evidence.PartState) bool { return part.Part == listing.Part }); n >= 0 {
			agent.Settings[n] = listings[i].State()
		}
	}
	for _, target := range targets {
		if target.AgentName == first.AgentName {
			target.Agent = target.cli().WithServers(listings)
		}
	}
	return nil
}
