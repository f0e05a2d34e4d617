package report

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Warning tells how some of an agent's trials differ from what the user meant to test.
type Warning struct {
	Agent  string `json:"agent"`
	Text   string `json:"text"`
	Trials int    `json:"trials"`

	onSettings bool
}

func warnings(trials []*store.Trial) []Warning {
	var all []Warning
	for _, trial := range trials {
		var texts []string
		for _, round := range trial.Rounds {
			texts = append(texts, round.Warnings...)
		}
		slices.Sort(texts)
		for _, text := range slices.Compact(texts) {
			all = append(all, Warning{Agent: trial.Agent, Text: text})
		}
	}
	counted := []Warning{}
	for _, same := range partition(all, func(w Warning) Warning { return w }) {
		counted = append(counted, Warning{Agent: same[0].Agent, Text: same[0].Text, Trials: len(same)})
	}
	return counted
}

// shownWarnings leaves out none of those on the settings, which come first.
func (s Summary) shownWarnings() []Warning {
	return s.Warnings[:min(len(s.Warnings), len(settingsWarnings(s.Settings))+mostReasons)]
}

// agents says which programs ran, and what about them must not be overlooked.
func (t table) agents() {
	for _, a := range t.results.Manifest.Agents {
		t.prose(faint, "", inert.Clip(a.Name+" is version "+a.Version, 200)+".")
		for _, note := range slices.Concat(t.inForce(a.Name), a.Notes) {
			t.prose(faint, "  ", note)
		}
	}
	for _, w := range t.shownWarnings() {
		t.prose(unsure, "Warning: ", inert.Clip(w.Agent, 100)+", in "+plural(w.Trials, "trial")+": "+w.Text)
	}
}
