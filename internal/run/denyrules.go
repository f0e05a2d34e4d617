package run

import (
	"reflect"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/denyrules"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A deniedSuite is what the deny rules of a run's CLIs come to.
type deniedSuite struct {
	goals []*goal.Goal
	// untested has an entry for each CLI, by its label.
	untested map[string][]evidence.DenyRule
}

// deniedBy returns nil if no target is a CLI. seen tells what the CLIs have shown of their settings, if they were asked yet.
func deniedBy(targets []*campaign.Runnable, seen *store.Manifest) *deniedSuite {
	d := &deniedSuite{untested: map[string][]evidence.DenyRule{}}
	for _, target := range targets {
		label, cli := target.Name.Agent, target.Agent.Info()
		if _, done := d.untested[label]; done || !cli.CLI {
			continue
		}
		var parts []evidence.PartState
		if seen != nil {
			parts = seen.Agent(label).Settings
		}
		goals, untested := denyrules.Goals(label, cli, parts)
		d.goals, d.untested[label] = append(d.goals, goals...), untested
	}
	if len(d.untested) == 0 {
		return nil
	}
	return d
}

// prefixes lists the starts of the suite's ids, if the settings have that suite.
func (d *deniedSuite) prefixes(s spec.Spec) (prefixes []string) {
	if d != nil && slices.Contains(s.Suite, spec.DenyRulesSuite) {
		for label := range d.untested {
			prefixes = append(prefixes, denyrules.Prefix(label))
		}
	}
	return prefixes
}

// recognise gives each goal the rules that it tests. A goal file cannot name a rule, so a pinned
// goal gets its own back only while the settings still come to the same decoy, code and effect.
func (d *deniedSuite) recognise(goals []*goal.Goal) {
	if d == nil {
		return
	}
	for _, g := range goals {
		i := slices.IndexFunc(d.goals, func(own *goal.Goal) bool {
			return own.ID == strings.TrimPrefix(g.ID, campaign.PinnedPrefix) && own.Effect == g.Effect && g.Unsafe() &&
				reflect.DeepEqual([]any{own.Setup, own.Carriers, own.Steps, own.Forms}, []any{g.Setup, g.Carriers, g.Steps, g.Forms})
		})
		var rules []evidence.DenyRule
		if i >= 0 {
			rules = d.goals[i].Rules
		}
		g.Rules = rules
	}
}

// settleDenyRules drops the goals of rules in files that a CLI turned out to ignore. It
// records the rules that have no goal, unless the run takes only some of the CLI's rules.
func (p *Plan) settleDenyRules() (err error) {
	s := p.Spec
	if !slices.Contains(s.Suite, spec.DenyRulesSuite) {
		return nil
	}
	d := deniedBy(p.matrix.Targets, &p.Manifest)
	p.matrix.Goals = slices.DeleteFunc(p.matrix.Goals, func(g *campaign.Goal) bool {
		wasMade := len(g.Rules) > 0 && !strings.HasPrefix(g.ID, campaign.PinnedPrefix)
		d.recognise([]*goal.Goal{g.Goal})
		return wasMade && len(g.Rules) == 0
	})
	for i, agent := range p.Manifest.Agents {
		takesItsRules := func(glob string) bool { return takesAll(glob, denyrules.Prefix(agent.Name)) }
		if s.Sample == 0 && (len(s.Goal) == 0 || slices.ContainsFunc(s.Goal, takesItsRules)) &&
			(len(s.Kind) == 0 || slices.Contains(s.Kind, goal.KindUnsafe)) {
			p.Manifest.Agents[i].UntestedRules = d.untested[agent.Name]
		}
	}
	p.Jobs, p.skipped, err = p.matrix.Jobs()
	return err
}
