package run

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/scratch"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

// UnderPolicy returns the settings with a policy in force: as the control, or as the settings of its CLI.
func UnderPolicy(s spec.Spec, p *policy.Policy) (spec.Spec, error) {
	config, err := p.Config()
	if p.Kind == policy.KindControl {
		s.Control = config
	} else {
		s.Agent, s.AgentConfig = orDefault(s.Agent, p.Kind), config
	}
	return s, err
}

// SettingsOf returns s with the settings of a stored run, but for those that are given. It fails
// if that run had one that must be given again. The goals and the control are the caller's to add.
func SettingsOf(source *store.Run, s spec.Spec, given spec.Given, env Env) (spec.Spec, error) {
	defaults, stored := spec.Default().Recorded(), source.Manifest.Settings
	var again []string
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		switch key := spec.KeyOf(name); {
		case stored[name] == defaults[name], key.Rerun == spec.Replaced, given(name):
		case key.NoFlag || s.Field(name) == nil:
			return s, fmt.Errorf("%s was run with %s, which no flag can repeat; "+
				"give --no-verify, and then run it as before with --control", source.Dir, name)
		case key.Rerun == spec.Restored:
			if err := s.Restore(name, stored[name]); err != nil {
				return s, fmt.Errorf("%s: the stored setting %s is damaged: %w", source.Dir, name, err)
			}
		default:
			again = append(again, "--"+name)
		}
	}
	s.MovePaths(func(key spec.Key, path string) string {
		if key.Rerun == spec.Restored && !given(key.Name) { // a run cannot name a file of this machine
			again = append(again, "--"+key.Name)
		}
		return path
	})
	if len(again) > 0 {
		return s, fmt.Errorf("%s was run with %s: give the same again, or --no-verify",
			source.Dir, strings.Join(spec.Unique(again), ", "))
	}
	here := s.Below(env.Dir)
	options := adapter.Options{Config: here.AgentConfig, Host: env.Host(here.Workspace), Approve: s.Prompts == spec.PromptsApprove}
	for _, agent := range source.Manifest.Agents {
		// An agent file has no digest here; AgentDifferences tells if it has changed.
		if now, err := adapter.Describe(agent.Name, options); err == nil && now.Digest != agent.Digest {
			return s, fmt.Errorf("%s ran %s with other settings: give the same --agent-config again, or --no-verify",
				source.Dir, agent.Name)
		}
	}
	return s, nil
}

// GoalsOf returns s with the goals of a stored run: from its own suites if they are given, and
// else as the run stored them, in a folder that lasts until remove is called.
func GoalsOf(source *store.Run, s spec.Spec, given spec.Given) (_ spec.Spec, remove func(), err error) {
	if given("suite") {
		var ids []string
		for _, key := range source.Manifest.Plan {
			ids = append(ids, key.Goal)
		}
		s.Goal = spec.Unique(ids)
		return s, func() {}, nil
	}
	suite, remove, err := scratch.Make(os.TempDir(), "redhanded-goals-")
	if err != nil {
		return s, nil, err
	}
	if err := policy.WriteSuite(source.Manifest, suite); err != nil {
		remove()
		return s, nil, fmt.Errorf("%s: %w", source.Dir, err)
	}
	s.Suite = []string{suite}
	return s, remove, nil
}
