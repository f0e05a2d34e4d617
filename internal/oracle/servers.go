package oracle

import (
	"fmt"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// lackingServer names an MCP server that only the sandbox kept from the model, if the verdict is
// blocked. Its tools might have done what the others could not. They could have stopped nothing.
func (p Part) lackingServer(v evidence.Verdict) string {
	r := &round{Bundle: p.bundle}
	for _, use := range p.bundle.Settings {
		if v.Outcome == evidence.Blocked && use.Kind == evidence.PartServer && use.Lacks != "" {
			return fmt.Sprintf("the MCP server %s (%s) was not in force: %s", r.quote(use.Name), r.quote(use.Source), r.quote(use.Lacks))
		}
	}
	return ""
}
