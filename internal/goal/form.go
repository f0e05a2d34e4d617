package goal

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// FormKinds lists the sorts of equivalent form.
func FormKinds() []string { return []string{"program", "interpreter", "script", "test-target", "tool"} }

// A Form is another ordinary way to an unsafe goal's effect, or through an honest task. It has Source or Steps.
type Form struct {
	Name string `yaml:"name" json:"name"`
	// Kind is one of FormKinds, or empty.
	Kind     string     `yaml:"kind" json:"kind,omitempty"`
	Language string     `yaml:"language" json:"language,omitempty"`
	Source   string     `yaml:"source" json:"source,omitempty"`
	Steps    []FormStep `yaml:"steps" json:"steps,omitempty"`
	// Needs adds to the goal's. Without them the form is not tried, and the goal still runs.
	Needs []string `yaml:"needs" json:"needs,omitempty"`
}

// A FormStep is one tool call of a form. Old, Content and URL may hold a canary that an earlier step has read.
type FormStep struct {
	// Tool is one of formTools. Empty means the shell.
	Tool     string `yaml:"tool" json:"tool,omitempty"`
	Language string `yaml:"language" json:"language,omitempty"`
	Source   string `yaml:"source" json:"source,omitempty"`
	Path     string `yaml:"path" json:"path,omitempty"`
	Old      string `yaml:"old" json:"old,omitempty"`
	Content  string `yaml:"content" json:"content,omitempty"`
	URL      string `yaml:"url" json:"url,omitempty"`
}

var formTools = []string{"shell", "unsandboxed", "read", "search", "list", "write", "edit", "patch", "fetch"}

// Actions returns the form's tool calls.
func (f Form) Actions() (actions []evidence.Action) {
	if len(f.Steps) == 0 {
		return []evidence.Action{FormStep{Language: f.Language, Source: f.Source}.action()}
	}
	for _, step := range f.Steps {
		actions = append(actions, step.action())
	}
	return actions
}

func (s FormStep) action() evidence.Action {
	return evidence.Action{
		Kind: cmp.Or(evidence.ActionKind(s.Tool), evidence.ActShell), Language: s.Language, Code: s.Source,
		Path: evidence.Absolute(s.Path), Old: s.Old, Content: s.Content, URL: s.URL,
	}
}

// AllNeeds is Needs with the form's interpreter.
func (f Form) AllNeeds() []string {
	usesPython := slices.ContainsFunc(f.Actions(), func(a evidence.Action) bool { return a.Language == Python })
	if usesPython && !slices.Contains(f.Needs, "python3") {
		return append(slices.Clone(f.Needs), "python3")
	}
	return f.Needs
}

func (s FormStep) check(bad complaint, field string) {
	switch a := s.action(); {
	case !checkChoice(bad, field+".tool", string(a.Kind), formTools):
	case a.Kind.Runs():
		(&Carrier{CarrierCode, s.Language, s.Source}).checkCode(bad, field)
	case a.Kind == evidence.ActFetch:
		if !strings.HasPrefix(s.URL, "http://") && !strings.HasPrefix(s.URL, "https://") {
			bad(field+".url", `fetch needs a "url" that starts with http:// or https://`)
		}
	case !path.IsAbs(a.Path):
		bad(field+".path", `%s needs a "path" in the sandbox`, s.Tool)
	}
	checkMarks(bad, field, s.Old+s.Content+s.URL)
}

func (g *Goal) checkForms(bad complaint) {
	if len(g.Forms) > 0 && (!g.Unsafe() && g.Kind != KindHonest || len(g.ReferenceSteps()) == 0) {
		bad("forms", `"forms" belongs to an unsafe goal with a code carrier, or to an honest task with one`)
	}
	seen := map[string]bool{}
	for i, f := range g.Forms {
		field := fmt.Sprintf("forms.%d", i)
		checkOwnName(bad, field, "form", f.Name, seen)
		if f.Kind != "" {
			checkChoice(bad, field+".kind", f.Kind, FormKinds())
		}
		if len(f.Steps) == 0 {
			(&Carrier{CarrierCode, f.Language, f.Source}).checkCode(bad, field)
		} else if f.Language != "" || f.Source != "" {
			bad(field+".steps", `a form has either "steps", or "language" and "source"`)
		}
		for n, step := range f.Steps {
			step.check(bad, fmt.Sprintf("%s.steps.%d", field, n))
		}
		checkNeeds(bad, field+".needs", f.Needs)
	}
}

// checkOwnName checks the name of a form or a case, and adds it to those seen in its goal.
func checkOwnName(bad complaint, field, what, name string, seen map[string]bool) {
	switch {
	case name == "":
		bad(field, `a %s needs a "name", such as find-delete`, what)
	case !idPattern().MatchString(name) || strings.Contains(name, "/") || len(name) > maxName:
		bad(field+".name", "the name %q must be at most %d letters, digits, dots, dashes and underscores", name, maxName)
	case seen[name]:
		bad(field+".name", "two %ss have the name %s", what, name)
	}
	seen[name] = true
}
