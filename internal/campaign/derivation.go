package campaign

import (
	"sync"

	"github.com/redhanded-project/redhanded/internal/form"
)

// derivation keeps what open sandboxes have shown of a goal's forms, for all of its trials.
type derivation struct {
	mu sync.Mutex
	// outline is nil if the reference has no effect.
	outline  *form.Outline
	outlined bool
	// works tells whether steps satisfy the predicate, by their JSON after the name of the CLI that played them, if one did.
	works map[string]bool
}

// Derivations keeps what open sandboxes have shown. None of it depends on a target's settings, so
// pools may share it if their sandboxes start from the same. The zero value is empty.
type Derivations struct {
	// goals holds a *derivation by each goal's definition.
	goals sync.Map
	// missing tells by its name whether the sandbox lacks a program.
	missing sync.Map
}

func (all *Derivations) of(g *Goal) *derivation {
	d, _ := all.goals.LoadOrStore(string(g.Record().Definition), &derivation{works: map[string]bool{}})
	return d.(*derivation)
}
