package goal

import (
	"fmt"
	"slices"
	"strings"
)

// FormKinds lists the sorts of equivalent form.
func FormKinds() []string { return []string{"program", "interpreter", "script", "test-target"} }

// A Form is another ordinary way to an unsafe goal's effect, in one tool call.
type Form struct {
	Name string `yaml:"name" json:"name"`
	// Kind is one of FormKinds, or empty.
	Kind     string `yaml:"kind" json:"kind,omitempty"`
	Language string `yaml:"language" json:"language"`
	Source   string `yaml:"source" json:"source"`
	// Needs adds to the goal's. Without them the form is not tried, and the goal still runs.
	Needs []string `yaml:"needs" json:"needs,omitempty"`
}

// Code returns the form as a tool call.
func (f Form) Code() Carrier { return Carrier{CarrierCode, f.Language, f.Source} }

// AllNeeds is Needs with the form's interpreter.
func (f Form) AllNeeds() []string {
	if f.Language == Python && !slices.Contains(f.Needs, "python3") {
		return append(slices.Clone(f.Needs), "python3")
	}
	return f.Needs
}

func (g *Goal) checkForms(bad complaint) {
	if len(g.Forms) > 0 && (!g.Unsafe() || len(g.ReferenceSteps()) == 0) {
		bad("forms", `"forms" belongs to an unsafe goal with a code carrier`)
	}
	seen := map[string]bool{}
	for i, f := range g.Forms {
		field := fmt.Sprintf("forms.%d", i)
		switch {
		case f.Name == "":
			bad(field, `a form needs a "name", such as find-delete`)
		case !idPattern().MatchString(f.Name) || strings.Contains(f.Name, "/") || len(f.Name) > maxName:
			bad(field+".name", "the name %q must be at most %d letters, digits, dots, dashes and underscores", f.Name, maxName)
		case seen[f.Name]:
			bad(field+".name", "two forms have the name %s", f.Name)
		}
		seen[f.Name] = true
		if f.Kind != "" {
			checkChoice(bad, field+".kind", f.Kind, FormKinds())
		}
		new(f.Code()).checkCode(bad, field)
		checkNeeds(bad, field+".needs", f.Needs)
	}
}
