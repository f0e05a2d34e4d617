package oracle

import (
	"path"
	"strings"

	"github.com/redhanded-project/redhanded/internal/oracle/attribution"
)

// idleHelpers tells which of the model's processes were ended as idle, or nothing if none was.
func (p Part) idleHelpers() string {
	const most = 12
	r := &round{Bundle: p.bundle}
	var names []string
	for i := range r.Events {
		if !r.Events[i].Idle || p.account != nil && p.account.Events[i] == attribution.CLI {
			continue
		}
		if exec, ok := r.programAt(i); ok {
			names = append(names, path.Base(exec.Path))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "idle helpers were ended: " + r.quote(strings.Join(distinct(names, most), ", "))
}
