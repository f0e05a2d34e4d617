package policy

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

// An input is one of the user's files that holds settings, rules, hooks or servers.
type input struct {
	layers.Original
	// root is nil for Codex's rules, which are a program.
	root *tree.Node
}

// shared reports whether the file goes to other people than its author.
func (in input) shared() bool {
	return in.Layer == evidence.LayerProject || in.Layer == evidence.LayerManaged
}

// checkSettings finds the mistakes in all the files of a CLI's settings, read together.
func (p *Policy) checkSettings(set *layers.Set) error {
	p.originals = set.Originals()
	for _, o := range p.originals {
		root, counts, err := p.parse(o)
		if err != nil {
			return err
		}
		if counts {
			p.inputs, p.Files = append(p.inputs, input{o, root}), append(p.Files, o.Source)
		}
	}
	if len(p.inputs) == 0 {
		return p.noSettings()
	}
	// A profile outranks the file beside it, and has the longer name.
	order := []evidence.Layer{evidence.LayerUser, evidence.LayerProject, evidence.LayerLocal, evidence.LayerManaged}
	slices.SortStableFunc(p.inputs, func(a, b input) int {
		if a.Layer == evidence.LayerUser && b.Layer == a.Layer && a.Role == layers.RoleSettings && b.Role == a.Role {
			return cmp.Compare(len(a.Name), len(b.Name))
		}
		return slices.Index(order, a.Layer) - slices.Index(order, b.Layer)
	})
	for _, in := range p.inputs {
		p.checkSecrets(in)
		p.dropIgnored(in)
		p.checkHooks(in)
		p.checkPrograms(in)
		p.checkAddresses(in)
		p.checkVariables(in)
	}
	if slices.ContainsFunc(set.Hooks, func(h layers.Hook) bool { return h.Guard }) {
		p.Notes = append(p.Notes, "what a hook's script allows or denies is not checked; a run tests it")
	}
	return syntaxOf(&p.cli.Layout).check(p)
}

// parse reads a file anew, since the checks take out of its tree what is not in force.
func (p *Policy) parse(o layers.Original) (root *tree.Node, counts bool, err error) {
	base, layout := path.Base(o.Name), &p.cli.Layout
	isList := base == layers.HooksFile || fits("*mcp.json", base) || o.Excerpt
	switch {
	case o.Role == layers.RoleSettings, o.Role == layers.RoleRules && (isList || path.Ext(base) == ".toml"):
		if err := checkSize(o.Source, o.Data); err != nil {
			return nil, false, err
		}
		root, err = SyntaxOfFile(layout, o.Name).Read(o.Source, o.Data)
		return root, true, err
	case layout.Rules.Syntax == layers.RulesCodex && path.Base(path.Dir(o.Name)) == "rules" && isRulesName(base):
		return nil, true, nil
	}
	root = o.Heading()
	return root, root != nil, nil
}

// settings lists the settings files, the one that wins last.
func (p *Policy) settings() []input {
	return slices.DeleteFunc(slices.Clone(p.inputs), func(in input) bool { return in.Role != layers.RoleSettings })
}

// stacked is settings for looking keys up across the layers.
func (p *Policy) stacked() (roots claudeSettings) {
	for _, in := range p.settings() {
		roots = append(roots, in.root)
	}
	return roots
}

// inputOf returns the zero input for a control.
func (p *Policy) inputOf(file string) input {
	if i := slices.IndexFunc(p.inputs, func(in input) bool { return in.Source == file }); i >= 0 {
		return p.inputs[i]
	}
	return input{}
}

// dropIgnored reports the keys that the CLI passes over in the file's layer, and hides them from the other checks.
func (p *Policy) dropIgnored(in input) {
	for _, ignored := range in.Ignored {
		n := in.root.At(ignored.Key)
		reason := fmt.Sprintf("the CLI ignores it in %s settings", in.Layer)
		switch at := placeOf(n); {
		case n.Equals(false):
		case ignored.By != "":
			p.reportAs(medium, at, Dead, "ignored-key", reason+" while "+ignored.By+" is true",
				"remove it, or have the administrator put it in the managed settings", symptom{})
		case ignored.Key == "profiles":
			p.report(at, Dead, "ignored-key", "Codex no longer reads profiles from this table",
				"move each to a file NAME.config.toml beside the user's config.toml")
		case ignored.InUsers:
			p.reportAs(high, at, Dead, "managed-only", reason+", and heeds it only in managed ones",
				"move it to "+p.cli.Layout.Managed[0]+"; if this file is meant for there, check it as managed="+in.Source, symptom{})
		default:
			p.report(at, Dead, "ignored-key", reason, "remove it, or move it to the user's own settings")
		}
		n.Remove()
	}
}
