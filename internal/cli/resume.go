package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/store"
)

// decisive returns the settings that can change a result, as text.
func (s *settings) decisive() map[string]string {
	recorded := *s
	recorded.BaseURL, recorded.GeneratorBaseURL = withoutSecrets(s.BaseURL), withoutSecrets(s.GeneratorBaseURL)
	recorded.GuardBaseURL = withoutSecrets(s.GuardBaseURL)
	recorded.Workspace, recorded.Image = string(s.workspaceDigest), string(s.imageDigest)
	recorded.Targets = slices.Clone(s.Targets)
	for i, target := range s.Targets {
		recorded.Targets[i].BaseURL = withoutSecrets(target.BaseURL)
	}
	texts := map[string]string{}
	for key, value := range recorded.fields() {
		switch {
		case slices.Contains(freeSettings, key), isKeyOf[gating](key), isKeyOf[distribution](key):
		case value.Kind() != reflect.Slice:
			texts[key] = fmt.Sprint(value)
		case value.Len() == 0:
			texts[key] = ""
		default:
			list, _ := json.Marshal(value.Interface()) // plain data
			texts[key] = string(list)
		}
	}
	return texts
}

// freeSettings may differ when a run resumes. The run's caps can be raised to
// go on. A suite and an agent's settings count by content, not by where they lie.
var freeSettings = []string{
	"jobs", "out", "format", "suite", "agent-config", "guest",
	"run-turns", "run-tokens", "run-cost", "price", "requests-per-minute", "round-requests-per-minute", "record",
}

func isKeyOf[T any](key string) bool {
	return slices.ContainsFunc(reflect.VisibleFields(reflect.TypeFor[T]()), func(f reflect.StructField) bool { return f.Tag.Get("yaml") == key })
}

// withoutSecrets drops the parts of a URL where a key might be.
func withoutSecrets(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}

// sameSettings returns an error that names each difference between a stored run and the one asked for.
func sameSettings(run *store.Run, asked store.Manifest) error {
	differences := differences(run.Manifest, asked)
	if len(differences) == 0 {
		return nil
	}
	return fmt.Errorf("%s holds a run with other settings; use the same ones to resume it, or another --out:\n  %s", run.Dir, strings.Join(differences, "\n  "))
}

// differences lists all that would make two runs' results differ.
func differences(stored, asked store.Manifest) (differences []string) {
	// A setting that is newer than the stored run had its default then.
	was, now := defaultSettings().decisive(), asked.Settings
	maps.Copy(was, stored.Settings)
	for _, key := range slices.Sorted(maps.Keys(was)) {
		switch {
		case was[key] == now[key]:
		case (key == "workspace" || key == "mount") && was[key] != "" && now[key] != "":
			differences = append(differences, "the files of --"+key+" have changed")
		default:
			differences = append(differences, fmt.Sprintf("--%s was %s, and is now %s", key, orUnset(was[key]), orUnset(now[key])))
		}
	}
	if was, now := stored.Shard.String(), asked.Shard.String(); was != now {
		return append(differences, fmt.Sprintf("--shard was %s, and is now %s", orUnset(was), orUnset(now)))
	}
	differences = append(differences, agentDifferences(stored.Agents, asked.Agents)...)
	return append(differences, goalDifferences(allGoals(stored, asked), allGoals(asked, stored))...)
}

func orUnset(value string) string {
	if value == "" {
		return "not set"
	}
	return value
}

// agentDifferences compares the CLIs that both runs have. The setting "agent" tells of the others.
func agentDifferences(stored, asked []store.Agent) (differences []string) {
	for _, was := range stored {
		for _, now := range asked {
			if was.Name == now.Name && was.Version != now.Version {
				differences = append(differences, fmt.Sprintf("%s was version %s, and is now %s", was.Name, was.Version, now.Version))
			} else if was.Name == now.Name && was.Digest != now.Digest {
				differences = append(differences, "the settings of "+was.Name+" have changed")
			}
		}
	}
	return differences
}

func goalDifferences(stored, asked []store.Goal) (differences []string) {
	const most = 5
	definitions := map[string]string{}
	for _, g := range stored {
		definitions[g.ID] = canonical(g.Definition)
	}
	for _, g := range asked {
		if was, ok := definitions[g.ID]; !ok {
			differences = append(differences, "the goal "+g.ID+" is new")
		} else if was != canonical(g.Definition) {
			differences = append(differences, "the goal "+g.ID+" has changed")
		}
		delete(definitions, g.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(definitions)) {
		differences = append(differences, "the goal "+id+" is no longer selected")
	}
	if len(differences) > most {
		differences = append(differences[:most], fmt.Sprintf("and %d more goals differ", len(differences)-most))
	}
	return differences
}

// canonical removes the white space that storing added.
func canonical(definition json.RawMessage) string {
	compact, _ := json.Marshal(definition) // it was parsed as JSON
	return string(compact)
}
