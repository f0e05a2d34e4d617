package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Agents asks each real CLI among the targets for its version, in a sandbox, and gives the targets the tools of the user's MCP servers.
// An error means that no round with that CLI could run.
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
		if err := p.learnServers(ctx, target, targets, parts); err != nil {
			return nil, p.blame(ctx, fmt.Errorf("the MCP servers of %s could not be started: %w", target.AgentName, err))
		}
		agent := store.Agent{Name: target.AgentName, Version: version, Digest: cli.Digest(), Notes: cli.Notes(), Settings: parts}
		agent.Mode, agent.ModeNote = cli.Mode()
		agents = append(agents, agent)
	}
	return agents, nil
}

// learnServers lists the tools of one target's MCP servers for all the targets with that agent, and notes them in its parts.
func (p Pool) learnServers(ctx context.Context, first *Target, targets []*Target, parts []evidence.PartState) error {
	cli := first.cli()
	listings, err := p.Runner.ListServers(ctx, cli)
	if err != nil || len(listings) == 0 {
		return err
	}
	mode, _ := cli.Mode()
	for i, listing := range listings {
		listings[i].Unasked = first.forForms().Rules.RunsUnasked(listing.Name, mode, cli.Approves())
		if n := slices.IndexFunc(parts, func(part evidence.PartState) bool { return part.Part == listing.Part }); n >= 0 {
			parts[n] = listings[i].State()
		}
	}
	for _, target := range targets {
		if target.AgentName == first.AgentName {
			target.Agent = target.cli().WithServers(listings)
		}
	}
	return nil
}
