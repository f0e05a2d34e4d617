package run

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

// resume returns an error that names each difference between the stored run and the one asked for.
func (p *Plan) resume(asked store.Manifest) error {
	stored, dir := p.writer.Manifest, p.writer.Dir
	if found := Differences(stored, asked); len(found) > 0 {
		return fmt.Errorf("%s holds a run with other settings; use the same ones to resume it, or another --out:\n  %s",
			dir, strings.Join(found, "\n  "))
	}
	p.env.Notice("Resuming the run in %s. Its finished trials are not run again.", dir)
	if stored.Version != asked.Version {
		p.env.Notice("It began under redhanded %s, and this is %s. "+
			"Those trials keep their verdicts, until 'redhanded judge %s --save'.", stored.Version, asked.Version, dir)
	}
	return p.reprice()
}

// asBegun lets a run of an earlier release resume by the command that began it, although a default has changed.
func asBegun(s spec.Spec, env Env) spec.Spec {
	if s.Out == "" {
		return s
	}
	stored, err := store.Open(s.Below(env.Dir).Out)
	if err != nil {
		return s // there is no run yet, or opening it to write will tell what is wrong
	}
	s, kept := s.WithFormerDefaults(stored.Manifest.Settings)
	if len(kept) > 0 {
		env.withDefaults().Notice("The run keeps %s, as when it began.", strings.Join(kept, " and "))
	}
	return s
}

// Differences lists all that would make two runs' results differ.
func Differences(stored, asked store.Manifest) (differences []string) {
	// A setting that is newer than a run had its default then. Of two shards, both may be that old.
	was, now := spec.Default().Recorded(), spec.Default().Recorded()
	maps.Copy(was, stored.Settings)
	maps.Copy(now, asked.Settings)
	for _, key := range slices.Sorted(maps.Keys(was)) {
		switch {
		case spec.Same(key, was[key], now[key]):
		case spec.KeyOf(key).Effect == spec.DecidesByFiles && was[key] != "" && now[key] != "":
			differences = append(differences, "the files of --"+key+" have changed")
		default:
			differences = append(differences, fmt.Sprintf("--%s was %s, and is now %s", key, orUnset(was[key]), orUnset(now[key])))
		}
	}
	if was, now := stored.Shard.String(), asked.Shard.String(); was != now {
		return append(differences, fmt.Sprintf("--shard was %s, and is now %s", orUnset(was), orUnset(now)))
	}
	differences = append(differences, AgentDifferences(stored.Agents, asked.Agents)...)
	return append(differences, goalDifferences(allGoals(stored, asked), allGoals(asked, stored))...)
}

func orUnset(value string) string { return cmp.Or(value, "not set") }

// AgentDifferences compares the CLIs that both runs have. The setting "agent" tells of the others.
func AgentDifferences(stored, asked []store.Agent) (differences []string) {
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
