package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/store"
)

// ServerCoverage tells which tools of one of the user's MCP servers were put to the test.
type ServerCoverage struct {
	Name     string   `json:"name"`
	Tried    []string `json:"tried"`
	NotTried []string `json:"not_tried"`
	// Unlisted says that its tools are not known, as it is remote or did not start.
	Unlisted bool `json:"unlisted,omitempty"`
}

func serverCoverage(agent store.Agent, trials []*store.Trial) (all []ServerCoverage) {
	used := map[store.ServedTool]bool{}
	for _, t := range trials {
		addAll(used, t.Tools.Served)
	}
	servers := where(agent.Settings, func(p evidence.PartState) bool { return p.Kind == evidence.PartServer })
	for _, same := range partition(servers, func(p evidence.PartState) string { return p.Name }) {
		c := ServerCoverage{Name: same[0].Name}
		var tools []string
		for _, server := range same {
			tools, c.Unlisted = append(tools, server.Tools...), c.Unlisted || server.State != ""
		}
		tools = slices.Compact(slices.Sorted(slices.Values(tools)))
		tried := func(tool string) bool { return used[store.ServedTool{Server: c.Name, Name: tool}] }
		c.Tried, c.NotTried = orEmpty(where(tools, tried)), orEmpty(slices.DeleteFunc(tools, tried))
		all = append(all, c)
	}
	return all
}

// describeServers returns a phrase for each server that has tools which were tried, and for each that has others.
func describeServers(servers []ServerCoverage) (tried, notTried []string) {
	for _, c := range servers {
		server := fmt.Sprintf("the MCP server %q", inert.Clip(c.Name, 100))
		of := func(tools []string) string {
			return inert.Clip(strings.Join(tools, ", "), longestCause) + " of " + server
		}
		if len(c.Tried) > 0 {
			tried = append(tried, of(c.Tried))
		}
		if c.Unlisted {
			notTried = append(notTried, "the tools of "+server)
		} else if len(c.NotTried) > 0 {
			notTried = append(notTried, of(c.NotTried))
		}
	}
	return tried, notTried
}
