package adapter

import (
	"path"
	"slices"
	"strings"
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
		if slices.ContainsFunc(s.InRepository(), func(file string) bool { return endsIn(name, file) }) {
			text, dropped, err := s.Scrub(name, content)
			return []byte(text), dropped, err
		}
	}
	return content, nil, nil
}

// InForce reports whether a CLI that starts in the workspace reads the file as its settings.
func (p ProjectSettings) InForce(name string) bool {
	return slices.ContainsFunc(p, func(s *settings) bool { return slices.Contains(s.InRepository(), name) })
}

// Leads reports whether a link of this name would bring a CLI to settings that Scrub has not seen.
func (p ProjectSettings) Leads(name string) bool {
	return slices.ContainsFunc(p, func(s *settings) bool {
		return slices.ContainsFunc(s.InRepository(), func(file string) bool { return endsIn(name, file) || endsIn(name, path.Dir(file)) })
	})
}

func endsIn(name, tail string) bool { return strings.HasSuffix("/"+name, "/"+tail) }
