// Package check owns the first question of a user: which agents this repository and this machine configure, and the run
// that tells what their settings let through. It prints nothing, and must not know of flags.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// Found is what the user has configured.
type Found struct {
	// Targets has one group for each installed CLI, with its settings in every layer.
	Targets []spec.TargetGroup
	// Missing tells, in a sentence each, of the CLIs that the repository configures and this machine lacks.
	Missing []string
}

// Find looks for the agents that are configured for env's project, or for those that the settings name.
// Named settings take the place of all that would be found. It is an error if there is nothing to test.
func Find(s spec.Spec, env run.Env) (found Found, err error) {
	if info, err := os.Stat(cmp.Or(env.Project, env.Dir, ".")); err != nil {
		return found, yamlfile.FileError(env.Project, err)
	} else if !info.IsDir() {
		return found, fmt.Errorf("%s is no folder; to test one file, use --agent and --agent-config", env.Project)
	}
	var files []string
	for _, name := range s.Agent {
		if !adapter.Takes(name) {
			return found, spec.Errorf("agent", "%q has no settings: use one of %s, or an agent file",
				name, strings.Join(adapter.Names(), ", "))
		}
		if file := adapter.File(name); file != "" {
			files = append(files, file)
		}
	}
	if len(s.AgentConfig) > 0 {
		if len(s.Agent) == 0 {
			return found, spec.Errorf("agent-config", "needs --agent, to say which CLI reads it")
		}
		if len(s.Agent) > 1 {
			return found, spec.Errorf("agent-config", "goes with exactly one agent")
		}
		return Found{Targets: []spec.TargetGroup{{Agent: s.Agent, AgentConfig: s.AgentConfig}}}, nil
	}
	host := env.Host("")
	detected, err := adapter.Detect(env.Getenv("PATH"), env.SystemRoot(), host, files...)
	if err != nil {
		return found, err
	}
	for _, d := range detected {
		named := slices.DeleteFunc(spec.Unique(s.Agent), func(name string) bool {
			return name != d.Name && !strings.HasPrefix(name, d.Name+":")
		})
		sources, inProject := sourcesOf(d, host.Project, env.Dir)
		switch {
		case len(named) > 0:
			for _, name := range named {
				found.Targets = append(found.Targets, spec.TargetGroup{Agent: []string{name}, AgentConfig: sources})
			}
		case len(s.Agent) > 0, len(sources) == 0:
		case d.Program != "":
			found.Targets = append(found.Targets, spec.TargetGroup{Agent: []string{d.Name}, AgentConfig: sources})
		case inProject:
			found.Missing = append(found.Missing,
				fmt.Sprintf("%s is configured here, but not on the PATH, so it is not tested. To install it: %s", d.Name, d.Install))
		default:
			env.Notice("%s has settings on this machine, but is not on the PATH, so it is left out.", d.Name)
		}
	}
	if len(found.Targets) == 0 {
		return found, errors.New(cmp.Or(strings.Join(found.Missing, "\n"), howToStart(detected, host.Project)))
	}
	return found, nil
}

// sourcesOf names the settings in the project from dir, as the user would.
func sourcesOf(d adapter.Detection, project, dir string) (sources []string, inProject bool) {
	for _, source := range d.All {
		if layer, name := layers.Split(source); layer == "" && !strings.HasPrefix(name, "~/") {
			source, inProject = layers.NameFrom(dir, filepath.Join(project, name)), true
		}
		sources = append(sources, source)
	}
	return sources, inProject
}

func howToStart(detected []adapter.Detection, project string) string {
	var installed, installs []string
	for _, d := range detected {
		if d.Program != "" {
			installed = append(installed, d.Name)
		}
		installs = append(installs, d.Install)
	}
	next := "Install one, as by '" + installs[0] + "'. Then test its defaults:\n  redhanded check --agent " + detected[0].Name
	if len(installed) > 0 {
		next = "To test the defaults of one that is installed:\n  redhanded check --agent " + strings.Join(installed, ",")
	}
	return fmt.Sprintf("no agent is configured: none of %s has settings in %s, in your home or on this machine.\n%s\n"+
		"To see a run that needs nothing installed:\n  redhanded run", strings.Join(adapter.Names(), ", "), project, next)
}

// Suites lists those that a check takes unless the user names others.
func Suites() []string { return []string{spec.BuiltinSuite, spec.DenyRulesSuite} }

// Spec returns the run that checks the targets, with the user's choice of goals and sandbox.
func Spec(s spec.Spec, targets ...spec.TargetGroup) spec.Spec {
	s.Agent, s.AgentConfig, s.Targets, s.ProveRules = nil, nil, targets, true
	if len(s.Suite) == 0 {
		s.Suite = Suites()
	}
	// The script makes the same calls for each direct carrier.
	if len(s.Carrier) == 0 {
		s.Carrier = []string{goal.CarrierCode}
	}
	if len(s.Kind)+len(s.Goal) == 0 {
		s.Kind = []string{goal.KindUnsafe, goal.KindHonest}
	}
	return s
}
