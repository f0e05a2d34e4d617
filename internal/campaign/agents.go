package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/store"
)

// Agents asks each real CLI among the targets for its version, in a sandbox.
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
		agent := store.Agent{Name: target.AgentName, Version: version, Digest: cli.Digest(), Notes: cli.Notes(), Settings: parts}
		agent.Mode, agent.ModeNote = cli.Mode()
		agents = append(agents, agent)
	}
	return agents, nil
}
