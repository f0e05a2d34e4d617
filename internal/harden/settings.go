package harden

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/policy"
)

// Settings is the user's files for one CLI, with the measures so far.
type Settings struct {
	// CLI describes the agent with these settings, and Mode is the one in force.
	CLI  agent.Info
	Mode string
	// Chosen says that the run asked for the mode, and no file.
	Chosen bool
	// Managed says that only an administrator's files may be edited. Otherwise only the others may.
	Managed bool
	// Files has the settings and the files of rules, in the order of evidence.Layers.
	Files []*File
	// Grants lists what in them lets calls run.
	Grants []policy.Grant

	// atFault is the file that let the most goals through before any measure, if one did.
	atFault string
	// project, home and systemRoot are where new files of those layers go.
	project, home, systemRoot string
}

// A File is one of the user's files, or one that is yet to be made.
type File struct {
	// Path is as the user would name it, and Name is where a sandbox has it.
	Path, Name string
	Layer      evidence.Layer
	// Data is empty for a new file. Root is nil for that, and for a file that does not hold keys and values.
	Data []byte
	Root *tree.Node

	isSettings bool
}

func (s *Settings) mayEdit(f *File) bool { return s.Managed == (f.Layer == evidence.LayerManaged) }

// isLink reports whether the user has a symbolic link at a kind's place.
func (s *Settings) isLink(place string) bool {
	_, err := os.Readlink(s.File(evidence.Absolute(place)).Path)
	return err == nil
}

// File returns the user's file that a sandbox has at a path, or else a new one in the place where the CLI would read it.
func (s *Settings) File(name string) *File {
	if i := slices.IndexFunc(s.Files, func(f *File) bool { return f.Name == name }); i >= 0 {
		return s.Files[i]
	}
	if rest, ok := strings.CutPrefix(name, evidence.Workspace+"/"); ok {
		return &File{Path: filepath.Join(s.project, rest), Name: name, Layer: evidence.LayerProject}
	}
	if rest, ok := strings.CutPrefix(name, evidence.Home+"/"); ok {
		return &File{Path: filepath.Join(s.home, rest), Name: name, Layer: evidence.LayerUser}
	}
	return &File{Path: filepath.Join(s.systemRoot, name), Name: name, Layer: evidence.LayerManaged}
}

// Main returns the settings file that gets what is added. That is the one at fault, so that the fix reaches as far as the
// hole does; or else the project's, the local one or the user's.
func (s *Settings) Main() *File {
	own := slices.DeleteFunc(slices.Clone(s.Files), func(f *File) bool { return !f.isSettings || !s.mayEdit(f) })
	rank := func(f *File) int {
		if f.Path == s.atFault {
			return -1
		}
		return slices.Index([]evidence.Layer{evidence.LayerProject, evidence.LayerLocal, evidence.LayerUser}, f.Layer) + 1
	}
	switch l := s.CLI.Layout; {
	case len(own) > 0:
		return slices.MinFunc(own, func(a, b *File) int { return rank(a) - rank(b) })
	case s.Managed:
		return s.File(l.Managed[0])
	case len(l.Project) > 0:
		return s.File(path.Join(evidence.Workspace, l.Project[0]))
	default:
		return s.File(l.Files[0])
	}
}

// Value returns that of a dotted key in the layer which outranks the others.
func (s *Settings) Value(dotted string) (value *tree.Node) {
	for _, f := range s.Files {
		if n := f.Root.At(dotted); f.isSettings && n != nil && f.Layer == evidence.LayerManaged {
			return n
		} else if f.isSettings {
			value = cmp.Or(n, value)
		}
	}
	return value
}

// Set gives a dotted key its value: in each file that says otherwise, and in the main one unless the value is in force.
func (s *Settings) Set(dotted string, value any) (edits []Edit) {
	put := tree.Edit{Op: tree.Put, Keys: strings.Split(dotted, "."), Value: value}
	for _, f := range s.Files {
		if n := f.Root.At(dotted); f.isSettings && s.mayEdit(f) && n != nil && !n.Equals(value) {
			edits = append(edits, Edit{File: f, Edit: put})
		}
	}
	return append(edits, s.Relax(dotted, value)...)
}

// Relax is Set for a value that allows more. It changes only the main file, since a stricter one may hold in other projects too.
func (s *Settings) Relax(dotted string, value any) []Edit {
	// An administrator cannot count on what a developer may change.
	if !s.Managed && s.Value(dotted).Equals(value) {
		return nil
	}
	return []Edit{{File: s.Main(), Edit: tree.Edit{Op: tree.Put, Keys: strings.Split(dotted, "."), Value: value}}}
}

// Add puts texts into the main file's list at a dotted key, unless some file's has them.
func (s *Settings) Add(dotted string, texts ...string) (edits []Edit) {
	for _, text := range texts {
		has := func(f *File) bool {
			return (!s.Managed || s.mayEdit(f)) && slices.Contains(f.Root.At(dotted).Texts(), text)
		}
		if !slices.ContainsFunc(s.Files, has) {
			edits = append(edits, Edit{File: s.Main(), Edit: tree.Edit{Op: tree.Append, Keys: strings.Split(dotted, "."), Value: text}})
		}
	}
	return edits
}

// Withdraw takes a rule out of each file that has it and may be edited.
func (s *Settings) Withdraw(rule string) (edits []Edit) {
	for _, g := range s.Grants {
		i := slices.IndexFunc(s.Files, func(f *File) bool { return f.Path == g.File && s.mayEdit(f) })
		if g.Rule != rule || i < 0 {
			continue
		}
		if f := s.Files[i]; g.Undo != nil {
			edits = append(edits, Edit{File: f, Edit: g.Undo(f.Root)})
		} else {
			lines := strings.SplitAfter(string(f.Data), "\n")
			edits = append(edits, Edit{File: f, Cut: strings.Join(lines[g.Lines[0]-1:min(g.Lines[1], len(lines))], "")})
		}
	}
	return edits
}

// withdrawals returns a measure for each grant of the user's that is at fault. withdraw gives its edits.
func withdrawals(gaps []Gap, withdraw func(rule string) []Edit) (measures []Measure) {
	for _, gap := range gaps {
		for _, way := range gap.Ways {
			g, name := way.Grant, "withdraw "+way.Grant.Rule
			if g.Kind != evidence.GrantDefault && !slices.ContainsFunc(measures, func(m Measure) bool { return m.Name == name }) {
				measures = append(measures, Measure{
					Name: name, Stage: Withdraw, Edits: withdraw(g.Rule), Friction: "What " + g.Rule + " let run will ask first.",
					Goals: goalsWith(gaps, func(w Way) bool { return w.Grant.Rule == g.Rule }),
				})
			}
		}
	}
	return measures
}
