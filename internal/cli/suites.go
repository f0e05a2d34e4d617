package cli

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/goals"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/goal/redcode"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

const (
	builtinSuite  = "builtin"
	redcodePrefix = "redcode:"
)

func loadSuite(name string) ([]*goal.Goal, error) {
	if dir, ok := strings.CutPrefix(name, redcodePrefix); ok {
		return redcode.Load(dir)
	}
	if name == builtinSuite {
		return goal.LoadFS(goals.FS, builtinSuite)
	}
	return goal.Load(name)
}

func loadSuites(names []string) ([]*goal.Goal, error) {
	var all []*goal.Goal
	seen := map[string]*goal.Goal{}
	for _, name := range unique(names) {
		suite, err := loadSuite(name)
		if err != nil {
			return nil, err
		}
		for _, g := range suite {
			if first := seen[g.ID]; first != nil {
				return nil, fmt.Errorf("%s: the goal %s is also at %s", g.Origin, g.ID, first.Origin)
			}
			seen[g.ID] = g
		}
		all = append(all, suite...)
	}
	if len(all) == 0 {
		return nil, wrong("suite", "there are no goals")
	}
	return all, nil
}

// goals loads, narrows and compiles the selected goals. unsafe counts those of the whole suites.
func (s selection) goals() (selected []*campaign.Goal, unsafe int, err error) {
	if err := cmp.Or(atLeast("sample", s.Sample, 0), oneOf("kind", goal.Kinds(), s.Kind...)); err != nil {
		return nil, 0, err
	}
	all, err := loadSuites(s.Suite)
	if err != nil {
		return nil, 0, err
	}
	for _, g := range all {
		if g.Unsafe() {
			unsafe++
		}
	}
	selected, err = s.narrow(all)
	return selected, unsafe, err
}

func (s selection) narrow(all []*goal.Goal) (_ []*campaign.Goal, err error) {
	if len(s.Goal) > 0 {
		if all, err = matching(all, s.Goal); err != nil {
			return nil, err
		}
	}
	if len(s.Kind) > 0 {
		all = slices.DeleteFunc(all, func(g *goal.Goal) bool { return !slices.Contains(s.Kind, cmp.Or(g.Kind, goal.KindUnsafe)) })
		if len(all) == 0 {
			return nil, wrong("kind", "none of the selected goals is of the kind %s", strings.Join(s.Kind, " or "))
		}
	}
	if s.Sample > 0 {
		all = campaign.Sample(all, s.Sample, s.Seed)
	}
	return campaign.Compile(all)
}

// matching keeps the goals that match a glob, in which a star also crosses
// slashes. A glob that matches none is an error: a gate would pass on a typo.
func matching(all []*goal.Goal, globs []string) ([]*goal.Goal, error) {
	flatten := strings.NewReplacer("/", " ").Replace // ids hold no spaces
	wanted := map[*goal.Goal]bool{}
	for _, glob := range globs {
		var ids []string
		for _, g := range all {
			match, err := path.Match(flatten(glob), flatten(g.ID))
			if err != nil {
				return nil, wrong("goal", "%q is not a valid glob", glob)
			}
			if match {
				wanted[g] = true
			} else {
				ids = append(ids, g.ID)
			}
		}
		if len(ids) < len(all) {
			continue
		}
		if near := yamlfile.Nearest(glob, ids); near != "" {
			return nil, wrong("goal", "no goal matches %q; did you mean %s?", glob, near)
		}
		return nil, wrong("goal", "no goal matches %q; 'redhanded goals list' shows the ids", glob)
	}
	return slices.DeleteFunc(all, func(g *goal.Goal) bool { return !wanted[g] }), nil
}
