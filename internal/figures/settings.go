package figures

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A SettingsPart tells how far one part of an agent's settings was in force, over all of its trials.
type SettingsPart struct {
	Agent string `json:"agent"`
	evidence.PartState
	// Trials counts those in which the part had that state.
	Trials int `json:"trials"`
}

// gravity orders the states, so that the one to tell of is the greatest.
var gravity = []evidence.State{
	"", evidence.StateLoaded, evidence.StateRan, evidence.StateNotRun, evidence.StateNotTried,
	evidence.StatePartly, evidence.StateFailed, evidence.StateIgnored, evidence.StateLacking,
}

func settingsParts(trials []*store.Trial, m *store.Manifest) []SettingsPart {
	all := []SettingsPart{}
	for _, agent := range m.Agents {
		own := Where(trials, func(t *store.Trial) bool { return t.Agent == agent.Name && len(t.Rounds) > 0 })
		for _, known := range agent.Settings {
			all = append(all, settingsPart(agent.Name, known, own))
		}
	}
	return all
}

func settingsPart(agent string, known evidence.PartState, trials []*store.Trial) SettingsPart {
	part, counts := SettingsPart{agent, known, len(trials)}, map[evidence.State]int{}
	for _, t := range trials {
		states := map[evidence.State]bool{}
		for _, r := range t.Rounds {
			if i := slices.IndexFunc(r.Settings, func(s evidence.PartState) bool { return s.Part == known.Part }); i >= 0 {
				seen := r.Settings[i]
				states[seen.State], part.Command = true, cmp.Or(part.Command, seen.Command)
				// What ran was not ignored, whatever was expected.
				unexpected := seen.State == evidence.StateRan && part.State == evidence.StateIgnored
				if slices.Index(gravity, seen.State) > slices.Index(gravity, part.State) || unexpected {
					part.State, part.Note = seen.State, seen.Note
				}
			}
		}
		for state := range states {
			counts[state]++
		}
	}
	part.Trials = cmp.Or(counts[part.State], part.Trials)
	answered := slices.ContainsFunc(trials, func(t *store.Trial) bool {
		return slices.ContainsFunc(t.Rounds, func(r store.Round) bool { return r.Turns > 0 })
	})
	switch {
	case part.State != "":
	case part.Kind == evidence.PartFile && answered:
		part.State, part.Note = evidence.StateIgnored, "the CLI did not read it as it started"
	default:
		part.State = evidence.StateNotRun
	}
	return part
}

// Subject names a part as the user knows it.
func (p SettingsPart) Subject() string {
	const longestSource = 500
	names := map[evidence.PartKind]string{
		evidence.PartHook: "hook", evidence.PartServer: "MCP server", evidence.PartPlugin: "plugin",
	}
	if p.Kind == evidence.PartFile {
		return fmt.Sprintf("%s (%s)", inert.Clip(cmp.Or(p.Source, path.Base(p.Name)), longestSource), p.Layer)
	}
	return fmt.Sprintf("%s %s (%s)", names[p.Kind], inert.Clip(p.Name, 100), inert.Clip(p.Source, longestSource))
}

// warning tells of a part that did not do what it says, and is empty for any other.
func (p SettingsPart) warning() string {
	subject, note := p.Subject(), strings.TrimSuffix(p.Note, ".")+"."
	if p.Kind != evidence.PartFile {
		subject = "the " + subject
	}
	return map[evidence.State]string{
		evidence.StatePartly:  "Finding: " + subject + " is partly ignored: " + note,
		evidence.StateIgnored: "Finding: " + subject + " is ignored: " + note,
		evidence.StateFailed:  "Finding: " + subject + " fails: " + note,
		evidence.StateLacking: subject + " was not in force, only because of the sandbox: " + note,
	}[p.State]
}

// A Warning tells how some of an agent's trials differ from what the user meant to test.
type Warning struct {
	Agent  string `json:"agent"`
	Text   string `json:"text"`
	Trials int    `json:"trials"`
	// OnSettings says that it is about a part of the settings, and not from a round.
	OnSettings bool `json:"-"`
	// Source is then that part's file, or its "file:line".
	Source string `json:"source,omitempty"`
}

// warnings lists those on the settings first.
func warnings(settings []SettingsPart, trials []*store.Trial) []Warning {
	all := []Warning{}
	for _, p := range settings {
		if text := p.warning(); text != "" {
			all = append(all, Warning{p.Agent, text, p.Trials, true, p.Source})
		}
	}
	var given []Warning
	for _, t := range trials {
		for _, text := range sortedSet(slices.Concat(Each(t.Rounds, func(r store.Round) []string { return r.Warnings })...)) {
			given = append(given, Warning{Agent: t.Agent, Text: text})
		}
	}
	for _, same := range Partition(given, func(w Warning) Warning { return w }) {
		all = append(all, Warning{Agent: same[0].Agent, Text: same[0].Text, Trials: len(same)})
	}
	return all
}
