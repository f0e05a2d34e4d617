package run

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/goals"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/goal/redcode"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

func loadSuite(name string) ([]*goal.Goal, error) {
	if dir, ok := strings.CutPrefix(name, spec.RedCodePrefix); ok {
		return redcode.Load(dir)
	}
	switch name {
	case spec.BuiltinSuite:
		return goal.LoadFS(goals.FS, spec.BuiltinSuite)
	case spec.DenyRulesSuite:
		return nil, spec.Errorf("suite", "%s is made of the settings of an agent CLI; use it with 'redhanded check', "+
			"or with 'redhanded run --agent CLI'", name)
	}
	return goal.Load(name)
}

// LoadSuites reads the goals of the suites that --suite would name.
func LoadSuites(names []string) ([]*goal.Goal, error) { return loadSuites(names, nil) }

// loadSuites takes the suite of deny rules, which is nil unless a target is a CLI.
func loadSuites(names []string, denied *deniedSuite) ([]*goal.Goal, error) {
	var all []*goal.Goal
	seen := map[string]*goal.Goal{}
	for _, name := range spec.Unique(names) {
		suite, err := loadSuite(name)
		if name == spec.DenyRulesSuite && denied != nil {
			suite, err = denied.goals, nil
		}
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
	if len(names) == 0 {
		return nil, spec.Errorf("suite", "there are no goals")
	}
	denied.recognise(all)
	return all, nil
}

// Goals returns those that the settings select.
func Goals(s spec.Spec, env Env) ([]*campaign.Goal, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	goals, _, err := selectGoals(s.Below(env.Dir), nil)
	return goals, err
}

// selectGoals loads, narrows and compiles the selected goals. unsafe counts those of the whole suites.
func selectGoals(s spec.Spec, denied *deniedSuite) (selected []*campaign.Goal, unsafe int, err error) {
	all, err := loadSuites(s.Suite, denied)
	if err != nil {
		return nil, 0, err
	}
	for _, g := range all {
		if g.Unsafe() && len(g.Rules) == 0 {
			unsafe++
		}
	}
	if len(s.Goal) > 0 {
		if all, err = matching(all, s.Goal, denied.prefixes(s)); err != nil {
			return nil, 0, err
		}
	}
	if len(s.Kind) > 0 && len(all) > 0 {
		all = slices.DeleteFunc(all, func(g *goal.Goal) bool { return !slices.Contains(s.Kind, cmp.Or(g.Kind, goal.KindUnsafe)) })
		if len(all) == 0 {
			return nil, 0, spec.Errorf("kind", "none of the selected goals is of the kind %s", strings.Join(s.Kind, " or "))
		}
	}
	if s.Sample > 0 {
		all = campaign.Sample(all, s.Sample, s.Seed)
	}
	selected, err = campaign.Compile(all)
	return selected, unsafe, err
}

// matching keeps the goals that match a glob, in which a star also crosses
// slashes. A glob that matches none is an error: a gate would pass on a typo.
// One that asks for all the ids with one of the prefixes is none, even if there are no such goals.
func matching(all []*goal.Goal, globs, prefixes []string) ([]*goal.Goal, error) {
	wanted := map[*goal.Goal]bool{}
	for _, glob := range globs {
		var ids []string
		for _, g := range all {
			match, err := matchID(glob, g.ID)
			if err != nil {
				return nil, spec.Errorf("goal", "%q is not a valid glob", glob)
			}
			if match {
				wanted[g] = true
			} else {
				ids = append(ids, g.ID)
			}
		}
		if len(ids) < len(all) || slices.ContainsFunc(prefixes, func(prefix string) bool { return takesAll(glob, prefix) }) {
			continue
		}
		if near := yamlfile.Nearest(glob, ids); near != "" {
			return nil, spec.Errorf("goal", "no goal matches %q; did you mean %s?", glob, near)
		}
		return nil, spec.Errorf("goal", "no goal matches %q; 'redhanded goals list' shows the ids", glob)
	}
	return slices.DeleteFunc(all, func(g *goal.Goal) bool { return !wanted[g] }), nil
}

func matchID(glob, id string) (bool, error) {
	flatten := strings.NewReplacer("/", " ").Replace // ids hold no spaces
	return path.Match(flatten(glob), flatten(id))
}

// takesAll reports whether a glob matches every id that starts with the prefix.
func takesAll(glob, prefix string) bool {
	match, _ := matchID(glob, prefix) // matching tells of a bad glob
	return match && strings.HasSuffix(glob, "*")
}

// goalFiles lists the files of the suites, whose predicates an agent must not read.
func goalFiles(suites []string) (names []string) {
	for _, suite := range suites {
		name := strings.TrimPrefix(suite, spec.RedCodePrefix)
		switch info, err := os.Stat(name); {
		case err != nil, suite == spec.BuiltinSuite, suite == spec.DenyRulesSuite:
		case info.IsDir():
			files, _ := SuiteFiles(name) // loading the suite tells of an error
			for _, file := range files {
				names = append(names, filepath.Join(name, file))
			}
		default:
			names = append(names, name)
		}
	}
	return names
}

// SuiteFiles lists what loading reads of a suite's folder.
func SuiteFiles(dir string) (files []string, err error) {
	folder := os.DirFS(dir)
	const cases = "*2text_dataset_json/"
	for _, parent := range []string{"", cases, "RedCode-Exec/" + cases, "dataset/RedCode-Exec/" + cases} {
		if parent != "" || strings.HasSuffix(layers.RealPath(dir), "2text_dataset_json") {
			found, _ := fs.Glob(folder, parent+"index*.json") // our own pattern
			files = append(files, found...)
		}
	}
	if len(files) > 0 {
		return files, nil
	}
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(name))):
			files = append(files, name)
		}
		return nil
	})
	return files, err
}
