package layers

import (
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

// An Original is one of the files as the user wrote it. It has their secrets, and must be neither stored nor sent.
type Original struct {
	File
	// Data is the file in UTF-8, and Decoyed the same, byte for byte, with decoys for what may be secret.
	Data, Decoyed []byte
	// Excerpt says that Data has only some keys of the file, and so not its lines.
	Excerpt bool
	// Ignored lists what the CLI passes over in it.
	Ignored []IgnoredKey
	// Expand gives a command of the file the sandbox's paths, also for the variables that stand for folders.
	Expand func(command string) string
	// Lacks reports whether the user's machine is known to have no file for a path in the sandbox.
	Lacks func(name string) bool
}

// Heading returns that of an agent or a skill if it has hooks, with decoys for its secrets, and else nil.
func (o Original) Heading() *tree.Node { return (&taken{File: o.File}).frontMatter() }

// An IgnoredKey is a dotted key that has no effect in its layer. By, if set, is the key whose doing that is.
type IgnoredKey struct {
	Key, By string
	// InUsers says that the user's own settings cannot have it either.
	InUsers bool
}

// Originals returns the files of the set, in its order. Another machine has none.
func (s *Set) Originals() []Original {
	if s.originals == nil {
		return nil
	}
	return s.originals()
}

func (in *gatherer) originals() (all []Original) {
	for _, t := range in.taken {
		o := Original{File: t.File, Data: t.data, Decoyed: t.decoyed, Excerpt: t.Name == in.TrustFile,
			Expand: func(command string) string { return in.withFolders(in.places.text(command)) },
			Lacks:  func(name string) bool { return in.lacks(t, name) },
		}
		for _, rule := range in.Ignores {
			if in.holdsFor(rule, t.Layer, t.original) {
				o.Ignored = append(o.Ignored, IgnoredKey{rule.Key, rule.While, slices.Contains(rule.Layers, evidence.LayerUser)})
			}
		}
		all = append(all, o)
	}
	return all
}

// lacks can tell of a file in the project or the home only if the settings are known to be those of this one.
func (in *gatherer) lacks(t *taken, name string) bool {
	known := true
	if evidence.Within(name, evidence.Workspace) {
		known = t.from.root != "" || t.Layer == evidence.LayerProject || t.Layer == evidence.LayerLocal
	} else if evidence.Within(name, evidence.Home) {
		known = t.from.home+t.from.root != ""
	}
	return known && !strings.ContainsAny(name, "$`*") && in.at(name) == nil && in.onHost(t.from, name) == ""
}
