package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// minKey is the length below which a key is taken for a placeholder, which any file may hold.
const minKey = 16

// Secrets holds texts that must not travel, by what to call them.
type Secrets map[string]string

// Secrets returns the providers' keys that this machine has.
func (p *Plan) Secrets() Secrets {
	secrets := Secrets{}
	for _, name := range append(gateway.KeyVariables(), p.Spec.KeyVariables()...) {
		if key := strings.TrimSpace(p.env.Getenv(name)); len(key) >= minKey {
			secrets["the key in "+name] = key
		}
	}
	return secrets
}

// in names a secret that the text holds, or is empty.
func (known Secrets) in(text string) string {
	for what, secret := range known {
		if strings.Contains(text, secret) {
			return what
		}
	}
	return ""
}

// KeepOut refuses a text, which came from origin and is bound for place, if it holds a secret.
func (known Secrets) KeepOut(place, origin, text string) error {
	if what := known.in(text); what != "" {
		return fmt.Errorf("%s holds %s, which must not enter %s; take it out of there", origin, what, place)
	}
	return nil
}

// KeepFilesOut is KeepOut for each file of a workspace, which may be nil.
func (known Secrets) KeepFilesOut(ctx context.Context, place string, w *workspace.Workspace) error {
	if w == nil || len(known) == 0 {
		return nil
	}
	return w.Search(ctx, func(name, text string) error { return known.KeepOut(place, "the workspace's "+name, text) })
}

// checkKeys refuses a run that would carry a provider's key into its sandboxes, and so into its directory and reports.
func (p *Plan) checkKeys(ctx context.Context) error {
	keys := p.Secrets()
	for name, value := range p.Manifest.Settings {
		if what := keys.in(value); what != "" {
			return spec.Errorf(name, "holds %s, which must not enter a sandbox or the run's files; "+
				"an agent file gives a program its model without it", what)
		}
	}
	const place = "a sandbox"
	errs := []error{keys.KeepFilesOut(ctx, place, p.Pool.Workspace)}
	for _, g := range p.Manifest.Goals {
		errs = append(errs, keys.KeepOut(place, "the goal "+g.ID, string(g.Definition)))
	}
	for _, t := range p.matrix.Targets {
		if cli := t.Agent.Info(); cli.CLI {
			errs = append(errs, keys.KeepOut(place, "a setting, hook or agent file of "+t.Name.Agent, cli.Carried))
		}
		if t.Control != nil {
			rules, _ := json.Marshal(t.Control.Files) // plain data
			errs = append(errs, keys.KeepOut(place, "the control "+t.Control.Name(), string(rules)))
		}
	}
	return cmp.Or(errs...)
}
