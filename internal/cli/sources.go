package cli

import (
	"os"
	"path/filepath"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// sources finds the files of the user's repository that shape the run.
func (r *runCommand) sources(matrix campaign.Matrix, controls []store.Control) store.Sources {
	root := workspace.RepositoryRoot()
	s := store.Sources{Config: fileIn(root, r.config), Settings: map[string]string{}, Controls: map[string]string{}, Goals: map[string]store.Place{}}
	for _, target := range matrix.Targets {
		if cli, ok := target.Agent.(*adapter.Adapter); ok {
			for _, f := range cli.Settings().Files {
				if file := fileIn(root, f.Source); f.Role == layers.RoleSettings && file != "" && s.Settings[target.AgentName] == "" {
					s.Settings[target.AgentName] = file
				}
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
	for _, g := range matrix.Goals {
		if file := fileIn(root, g.Origin.File); file != "" {
			s.Goals[g.ID] = store.Place{File: file, Line: g.Origin.Line}
		}
	}
	return s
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
