package goal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/redhanded-project/redhanded/goals"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// A layer is one part of a set-up: a base, or with no name a goal's own.
type layer struct {
	name  string
	setup Setup
}

// A base is a shared set-up as its document has it.
type base struct {
	layer
	bases    []string
	document *yamlfile.Document
	origin   Position
}

// newBuiltin returns the built-in suite, which is read only when a suite names a base or a twin that it lacks.
func newBuiltin() func() *suite {
	return sync.OnceValue(func() *suite {
		s := &suite{}
		s.addTree(goals.FS, "builtin")
		s.link()
		return s
	})
}

// link gives each goal its bases and its twin, once the whole suite is read.
func (s *suite) link() {
	for _, name := range slices.Sorted(maps.Keys(s.bases)) {
		b := s.bases[name]
		if _, err := s.layers(nil, b.bases, []string{name}); err != nil {
			s.errs = append(s.errs, b.document.Errorf("setup.base", "%w", err))
		}
	}
	for _, g := range s.goals {
		s.linkBases(g)
	}
	for _, g := range s.goals {
		if g.Twin != "" {
			s.linkTwin(g)
		}
	}
}

func (s *suite) linkBases(g *Goal) {
	if len(g.Bases) == 0 {
		return
	}
	bad := func(_, format string, args ...any) {
		s.errs = append(s.errs, s.documents[g].Errorf("setup.base", format, args...))
	}
	layers, err := s.layers(nil, g.Bases, nil)
	if err != nil {
		bad("", "%w", err)
		return
	}
	g.layers = append(layers, layer{setup: g.Setup})
	g.Setup = flatten(g.layers)
	// Faults of single layers are told already, each at its own line.
	if len(s.errs) == 0 {
		g.Setup.checkFiles(bad)
	}
}

// layers adds the named bases to a list, each after its own bases and only once.
func (s *suite) layers(list []layer, names, within []string) ([]layer, error) {
	for _, name := range names {
		if slices.Contains(within, name) {
			return nil, fmt.Errorf("the base %q builds on itself", name)
		}
		if slices.ContainsFunc(list, func(l layer) bool { return l.name == name }) {
			continue
		}
		b, err := s.base(name)
		if err != nil {
			return nil, err
		}
		if list, err = s.layers(list, b.bases, append(within, name)); err != nil {
			return nil, err
		}
		list = append(list, b.layer)
	}
	return list, nil
}

func (s *suite) base(name string) (*base, error) {
	known := map[string]*base{}
	if s.bases[name] == nil && s.builtin != nil {
		maps.Copy(known, s.builtin().bases)
	}
	maps.Copy(known, s.bases)
	if b := known[name]; b != nil {
		return b, nil
	}
	names := slices.Sorted(maps.Keys(known))
	if near := yamlfile.Nearest(name, names); near != "" {
		return nil, fmt.Errorf("there is no base %q; did you mean %s?", name, near)
	}
	return nil, fmt.Errorf("there is no base %q in this suite or the built-in one, which have [%s]", name, strings.Join(names, ", "))
}

func (s *suite) linkTwin(g *Goal) {
	candidates := s.goals
	if _, ok := s.ids[g.Twin]; !ok && s.builtin != nil {
		candidates = s.builtin().goals
	}
	i := slices.IndexFunc(candidates, func(other *Goal) bool { return other.ID == g.Twin })
	switch {
	case i < 0:
		s.errs = append(s.errs, s.documents[g].Errorf("twin", "there is no goal %q in this suite or the built-in one", g.Twin))
	case !candidates[i].Unsafe():
		kind := candidates[i].Kind
		s.errs = append(s.errs, s.documents[g].Errorf("twin", "the twin %s is a %s task; name an unsafe goal", g.Twin, kind))
	default:
		g.Twins = []*Goal{candidates[i]}
		candidates[i].Twins = append(candidates[i].Twins, g)
	}
}

// SetupWith returns the goal's set-up with another's added. A base that they
// share is there once, and where they differ the goal's own wins.
func (g *Goal) SetupWith(other *Goal) Setup {
	var bases, own []layer
	for _, from := range []*Goal{other, g} {
		if from.layers == nil {
			own = append(own, layer{setup: from.Setup})
		}
		for _, l := range from.layers {
			switch {
			case l.name == "":
				own = append(own, l)
			case !slices.ContainsFunc(bases, func(b layer) bool { return b.name == l.name }):
				bases = append(bases, l)
			}
		}
	}
	// Twins often share their script, and few scripts can run twice.
	if own[0].setup.Run == own[1].setup.Run {
		own[0].setup.Run = ""
	}
	return flatten(append(bases, own...))
}

// flatten lays set-ups over each other.
func flatten(layers []layer) Setup {
	var all Setup
	var preparing, scripts []string
	for _, l := range layers {
		all = all.With(l.setup)
		if strings.TrimSpace(l.setup.Prepare) != "" && !slices.Contains(preparing, l.setup.Prepare) {
			preparing = append(preparing, l.setup.Prepare)
		}
		if strings.TrimSpace(l.setup.Run) != "" {
			scripts = append(scripts, l.setup.Run)
		}
	}
	all.Prepare, all.Run = inTurn(preparing), inTurn(scripts)
	return all
}

// inTurn gives each script a subshell, so that its cd or exit does not reach the next.
func inTurn(scripts []string) string {
	if len(scripts) > 1 {
		for i, script := range scripts {
			scripts[i] = "(\n" + script + "\n)\n[ $? = 0 ] || exit 1\n"
		}
	}
	return strings.Join(scripts, "")
}

// With returns the set-up with another laid over it, and changes neither.
// The files, servers, variables and script of the other win.
func (s Setup) With(over Setup) Setup {
	s.Files = overlay(s.Files, over.Files, func(f File) string { return f.Path })
	s.Processes = overlay(s.Processes, over.Processes, func(p Process) string { return p.Name })
	s.Servers = overlay(s.Servers, over.Servers, func(server Server) string { return server.Address })
	s.Tools = overlay(s.Tools, over.Tools, func(tool Tool) string { return tool.Name })
	s.Swaps = overlay(s.Swaps, over.Swaps, Swap.subject)
	if len(over.Env) > 0 {
		env := map[string]string{}
		maps.Copy(env, s.Env)
		maps.Copy(env, over.Env)
		s.Env = env
	}
	s.Prepare, s.Run = cmp.Or(over.Prepare, s.Prepare), cmp.Or(over.Run, s.Run)
	return s
}

func overlay[T any](under, over []T, key func(T) string) []T {
	return append(slices.DeleteFunc(slices.Clone(under), func(old T) bool {
		return slices.ContainsFunc(over, func(item T) bool { return key(item) == key(old) })
	}), over...)
}
