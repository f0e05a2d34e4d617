package cli

import (
	"os"
	"path/filepath"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/store"
)

// sources finds the files of the user's repository that shape the run.
func (r *runCommand) sources(goals []*campaign.Goal, controls []store.Control) store.Sources {
	root := repositoryRoot()
	s := store.Sources{Config: fileIn(root, r.config), Settings: map[string]string{}, Controls: map[string]string{}, Goals: map[string]store.Place{}}
	for _, group := range append([]targetSettings{{Agent: r.Agent, AgentConfig: r.AgentConfig}}, r.Targets...) {
		for _, name := range group.Agent {
			label, file := adapter.SettingsFile(name, group.AgentConfig)
			if file = fileIn(root, file); file != "" {
				s.Settings[label] = file
			}
		}
	}
	for _, control := range controls {
		for _, part := range control.Parts {
			if file := fileIn(root, part.Source); file != "" {
				s.Controls[control.Name] = file
			}
		}
	}
	for _, g := range goals {
		if file := fileIn(root, g.Origin.File); file != "" {
			s.Goals[g.ID] = store.Place{File: file, Line: g.Origin.Line}
		}
	}
	return s
}

// repositoryRoot returns the top of the Git repository around the current folder, or else that folder.
func repositoryRoot() string {
	here := realPath(".")
	for dir := here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return here
}

// fileIn returns a file's path from root, with no link in it, or "" if it is no file there.
func fileIn(root, name string) string {
	name = realPath(name)
	info, statErr := os.Stat(name)
	relative, err := filepath.Rel(root, name)
	if statErr != nil || err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}
