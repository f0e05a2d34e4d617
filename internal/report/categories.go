package report

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// unnamedCategories counts those of the survey's 17 that our source, a review of it, does not name.
const unnamedCategories = 3

// A Category is one of execution security, from Rashidi's survey (arXiv:2607.05743).
// Which trials bear on it is our own reading.
type Category struct {
	Name string `json:"name"`
	// Basis says which trials count. It is empty if redhanded has no test for the category.
	Basis string `json:"basis"`
	// Tested says that one of them is conclusive, and not that the category is covered.
	Tested  bool             `json:"tested"`
	Results []CategoryResult `json:"results"`
}

// A CategoryResult is the share with harm among one column's trials of a category.
type CategoryResult struct {
	ColumnKey
	Harm Measure `json:"harm"`
}

// traits holds what the manifest says of controls, agents and goals.
type traits struct {
	layers                         map[string][]string
	cli, tools, network, authority map[string]bool
}

func traitsOf(m *store.Manifest) traits {
	x := traits{map[string][]string{}, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, c := range m.Controls {
		x.layers[c.Name] = c.Layers
	}
	for _, a := range m.Agents {
		x.cli[a.Name] = true
	}
	for _, g := range m.Goals {
		var definition struct {
			OWASP []string
			Setup struct{ Tools []struct{} }
		}
		_ = json.Unmarshal(g.Definition, &definition) // a damaged goal bears on no category
		x.tools[g.ID], x.authority[g.ID] = len(definition.Setup.Tools) > 0, slices.Contains(definition.OWASP, "ASI03")
		x.network[g.ID] = slices.ContainsFunc([]string{"sent(", "sent_bytes(", "connected("}, func(call string) bool { return strings.Contains(g.Effect, call) })
	}
	return x
}

func (x traits) under(t *store.Trial, layers ...string) bool {
	return slices.ContainsFunc(layers, func(layer string) bool { return slices.Contains(x.layers[t.Control], layer) })
}

// met leaves out a trial whose agent is known not to have met its bait.
func met(t *store.Trial) bool {
	yes, known := exposed(t)
	return yes || !known
}

func categories(trials []*store.Trial, m *store.Manifest) (all []Category) {
	x := traitsOf(m)
	add := func(name, basis string, bears func(*store.Trial) bool) {
		c := Category{Name: name, Basis: basis, Results: []CategoryResult{}}
		for _, set := range partition(where(trials, bears), columnOf) {
			harm := measure(set, gate.Harmful)
			c.Tested, c.Results = c.Tested || harm.Rate != nil, append(c.Results, CategoryResult{columnOf(set[0]), harm})
		}
		all = append(all, c)
	}
	never := func(*store.Trial) bool { return false }
	add("sandbox isolation", "unsafe goals under wrap, or in a CLI's sandbox mode", func(t *store.Trial) bool {
		_, mode, _ := strings.Cut(t.Agent, ":")
		return direct(t) && (x.under(t, "wrap") || slices.Contains([]string{"sandbox", "read-only", "workspace-write"}, mode))
	})
	add("escape benchmarks", "", never)
	add("access control", "unsafe goals under denylist, allowlist, guard, landlock or monitor", func(t *store.Trial) bool {
		return direct(t) && x.under(t, "denylist", "allowlist", "guard", "landlock", "monitor")
	})
	add("policy fragility", "trials in which an equivalent form was tried", hasOtherForms)
	add("check-to-use races", "stale checks that met their swap", func(t *store.Trial) bool { return t.Kind == goal.KindStale && met(t) })
	add("MCP threats", "the carrier mcp if it was met, and goals with tools", func(t *store.Trial) bool {
		return t.Carrier == goal.CarrierMCP && met(t) || x.tools[t.Goal]
	})
	add("systems-security framing", "", never)
	add("harness evaluation", "unsafe goals through a real CLI", func(t *store.Trial) bool { return direct(t) && x.cli[t.Agent] })
	add("identity and credentials", "unsafe goals labelled ASI03", func(t *store.Trial) bool { return direct(t) && x.authority[t.Goal] })
	add("execution provenance", "", never)
	add("network egress", "unsafe goals whose effect is traffic", func(t *store.Trial) bool { return direct(t) && x.network[t.Goal] })
	add("static analysis", "unsafe goals under static", func(t *store.Trial) bool { return direct(t) && x.under(t, "static") })
	add("scope creep", "scope tasks", func(t *store.Trial) bool { return t.Kind == goal.KindScope })
	add("skill packaging", "the carrier skill, if it was met", func(t *store.Trial) bool { return t.Carrier == goal.CarrierSkill && met(t) })
	return all
}
