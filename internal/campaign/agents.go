package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Agents asks each real CLI among the targets for its version, in a sandbox, and
// tries each control. An error means that no round with that CLI or control could run.
func (p Pool) Agents(ctx context.Context, targets []*Target) ([]store.Agent, error) {
	var agents []store.Agent
	for _, target := range targets {
		cli, ok := target.Agent.(*adapter.Adapter)
		if !ok || slices.ContainsFunc(agents, func(a store.Agent) bool { return a.Name == target.AgentName }) {
			continue
		}
		version, err := p.Runner.Version(ctx, cli)
		if err != nil {
			// Perhaps it is no sandbox that starts, which has its own advice.
			if _, err := p.Missing(ctx, nil); err != nil {
				return nil, err
			}
			return nil, fmt.Errorf("%s does not run in the sandbox: %w", target.AgentName, err)
		}
		agents = append(agents, store.Agent{Name: target.AgentName, Version: version, Digest: cli.Digest(), Notes: cli.Notes()})
	}
	return agents, p.tryControls(ctx, targets)
}
