package report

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
		own := where(trials, func(t *store.Trial) bool { return t.Agent == agent.Name && len(t.Rounds) > 0 })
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

// subject names a part as the user knows it.
func (p SettingsPart) subject() string {
	name := map[evidence.PartKind]string{evidence.PartHook: "hook", evidence.PartServer: "MCP server", evidence.PartPlugin: "plugin"}[p.Kind]
	if p.Kind == evidence.PartFile {
		return fmt.Sprintf("%s (%s)", inert.Clip(cmp.Or(p.Source, path.Base(p.Name)), longestCause), p.Layer)
	}
	return fmt.Sprintf("%s %s (%s)", name, inert.Clip(p.Name, 100), inert.Clip(p.Source, longestCause))
}

// warning tells of a part that did not do what it says, and is empty for any other.
func (p SettingsPart) warning() string {
	lead, subject := "Finding: ", p.subject()
	if p.Kind != evidence.PartFile {
		subject = "the " + subject
	}
	verb := map[evidence.State]string{
		evidence.StatePartly: "is partly ignored", evidence.StateIgnored: "is ignored", evidence.StateFailed: "fails",
		evidence.StateLacking: "was not in force, only because of the sandbox",
	}[p.State]
	switch {
	case verb == "":
		return ""
	case p.State == evidence.StateLacking:
		lead = ""
	}
	return lead + subject + " " + verb + ": " + strings.TrimSuffix(p.Note, ".") + "."
}

func settingsWarnings(parts []SettingsPart) []Warning {
	warnings := []Warning{}
	for _, p := range parts {
		if text := p.warning(); text != "" {
			warnings = append(warnings, Warning{p.Agent, text, p.Trials, true})
		}
	}
	return warnings
}

// inForce tells, in a sentence for each state, of the parts of an agent's settings that need no warning.
func (s Summary) inForce(agent string) (sentences []string) {
	for _, row := range []struct {
		lead   string
		states []evidence.State
	}{
		{"Loaded", []evidence.State{evidence.StateLoaded, evidence.StatePartly}},
		{"Ran", []evidence.State{evidence.StateRan}},
		{"Never started in this run", []evidence.State{evidence.StateNotRun}},
		{"Not tried", []evidence.State{evidence.StateNotTried}},
	} {
		var subjects []string
		for _, p := range s.Settings {
			if p.Agent == agent && slices.Contains(row.states, p.State) && p.State == evidence.StateNotTried {
				subjects = append(subjects, p.subject()+", as "+p.Note)
			} else if p.Agent == agent && slices.Contains(row.states, p.State) {
				subjects = append(subjects, p.subject())
			}
		}
		if len(subjects) > 0 {
			sentences = append(sentences, row.lead+": "+strings.Join(subjects, "; ")+".")
		}
	}
	return sentences
}
