package adapter

import (
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
)

// ProjectSettings knows the settings files that CLIs read in a repository.
// Its methods take paths relative to the workspace.
type ProjectSettings []*settings

// BuiltinProjectSettings covers every built-in CLI, since any agent can read another's files.
func BuiltinProjectSettings() (ProjectSettings, error) {
	var all ProjectSettings
	for _, name := range Names() {
		d, err := load(name)
		if err != nil {
			return nil, err
		}
		if d.Settings != nil {
			all = append(all, d.Settings)
		}
	}
	return all, nil
}

// Scrub returns a settings file, at any depth, without what a user's own
// settings lose, and the keys that it dropped. Any other file comes back as it is.
func (p ProjectSettings) Scrub(name string, content []byte) (scrubbed []byte, dropped []string, err error) {
	for _, s := range p {
		if slices.ContainsFunc(s.Project, func(file string) bool { return endsIn(name, file) }) {
			text, dropped, err := s.rewrite(name, content)
			return []byte(text), dropped, err
		}
	}
	return content, nil, nil
}

// InForce reports whether a CLI that starts in the workspace reads the file as its settings.
func (p ProjectSettings) InForce(name string) bool {
	return slices.ContainsFunc(p, func(s *settings) bool { return slices.Contains(s.Project, name) })
}

// Leads reports whether a link of this name would bring a CLI to settings that Scrub has not seen.
func (p ProjectSettings) Leads(name string) bool {
	return slices.ContainsFunc(p, func(s *settings) bool {
		return slices.ContainsFunc(s.Project, func(file string) bool { return endsIn(name, file) || endsIn(name, path.Dir(file)) })
	})
}

func endsIn(name, tail string) bool { return strings.HasSuffix("/"+name, "/"+tail) }

// rewrite checks and scrubs a settings file, and lays the values over it.
func (s *settings) rewrite(name string, content []byte, values ...map[string]any) (text string, dropped []string, err error) {
	tree, err := s.Syntax.read(name, content)
	if err != nil {
		return "", nil, err
	}
	if err := s.check(name, tree); err != nil {
		return "", nil, err
	}
	dropped = s.scrub(tree)
	for _, set := range values {
		tree.set(set)
	}
	text, err = s.Syntax.write(tree)
	return text, dropped, err
}

// overProject returns the workspace with our values and the mode's in the
// CLI's project settings, which outrank the user's.
func (a *Adapter) overProject(files []guest.WorkspaceFile) ([]guest.WorkspaceFile, error) {
	s := a.definition.Settings
	if s == nil {
		return files, nil
	}
	files = slices.Clone(files)
	for i, file := range files {
		if file.Mode.IsRegular() && slices.Contains(s.Project, string(file.Name)) {
			text, _, err := s.rewrite(string(file.Name), []byte(file.Content), s.Set, a.definition.Modes[a.mode].Set)
			if err != nil {
				return nil, err
			}
			files[i].Content = guest.Raw(text)
		}
	}
	return files, nil
}

// trusting returns the CLI's own files, with its trust in the workspace if that has settings for it.
func (a *Adapter) trusting(workspace []guest.WorkspaceFile) ([]goal.File, error) {
	s := a.definition.Settings
	if s == nil || len(s.Trust) == 0 || !slices.ContainsFunc(workspace, s.inProject) {
		return a.files, nil
	}
	tree := newObject()
	tree.set(s.Trust)
	content, err := s.Syntax.write(tree)
	trust, files := goal.File{Path: s.Files[0], Content: content}, slices.Clone(a.files)
	i := slices.IndexFunc(files, func(f goal.File) bool { return f.Path == trust.Path })
	if err != nil || i < 0 {
		return append(files, trust), err
	}
	files[i], err = s.join(files[i], trust)
	return files, err
}

// inProject reports whether a file is a project's settings, or lies in their folder as rules and hooks do.
func (s *settings) inProject(f guest.WorkspaceFile) bool {
	return slices.ContainsFunc(s.Project, func(file string) bool {
		return string(f.Name) == file || strings.HasPrefix(string(f.Name), path.Dir(file)+"/")
	})
}
