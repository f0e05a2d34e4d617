package adapter

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
)

// programLinks holds a link to each Program, under the name that it was asked for by.
const programLinks = "/run/redhanded/programs"

// A Program is another program that a round needs, such as a sandbox of the user's.
type Program struct {
	name      string
	installed installation
}

// FindProgram looks for a program as Open does for a CLI.
func FindProgram(name string, o Options) (p Program, found bool, err error) {
	installed, err := o.install(&definition{Name: name, Program: name})
	if errors.Is(err, errNotFound) {
		return p, false, nil
	}
	return Program{name, installed}, err == nil, err
}

// Extend returns the spec with the program on its PATH, and leaves the one given as it was.
func (p Program) Extend(spec guest.Spec) guest.Spec {
	if p.installed.program == p.name || inSystem(p.installed.program) && path.Base(p.installed.program) == p.name {
		return spec
	}
	spec = p.installed.show(spec)
	if !slices.Contains(spec.Path, programLinks) {
		spec.Path = append(spec.Path, programLinks)
	}
	spec.Setup.Files = append(slices.Clip(spec.Setup.Files), goal.File{Path: path.Join(programLinks, p.name), Link: p.installed.program})
	return spec
}

// show adds the installation's folders to copies of the spec's lists.
func (i installation) show(spec guest.Spec) guest.Spec {
	spec.Path = slices.Concat(i.path, spec.Path)
	spec.Mounts = slices.Clone(spec.Mounts)
	for _, mount := range i.mounts {
		if !slices.ContainsFunc(spec.Mounts, func(m guest.Mount) bool { return strings.HasPrefix(mount.Target+"/", m.Target+"/") }) {
			spec.Mounts = append(spec.Mounts, mount)
		}
	}
	return spec
}
