package layers

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Found is the set-up that a machine has for a CLI. A source is [LAYER=]PATH, as Gather takes it,
// and a path in the project is relative to that.
type Found struct {
	// All holds the sources of every layer, and Committed those of what a fresh clone of the project has.
	All, Committed []string
	// Uncommitted names the files and folders that only All brings.
	Uncommitted []string
}

// Find looks in every layer. Instructions alone, which several CLIs share, are no set-up.
func (l *Layout) Find(systemRoot string, host Host) Found {
	var found Found
	outside := func(layer evidence.Layer, dir, lead, shown string) {
		globs := slices.Clone(l.Copy)
		for _, target := range l.targets(layer) {
			globs = append(globs, strings.TrimPrefix(target, l.folder(layer)+"/"))
		}
		if len(settingsIn(dir, globs)) > 0 {
			found.All, found.Uncommitted = append(found.All, lead+shown), append(found.Uncommitted, shown)
		}
	}
	if len(l.Managed) > 0 {
		dir := absolute(filepath.Join(systemRoot, l.folder(evidence.LayerManaged)))
		outside(evidence.LayerManaged, dir, string(evidence.LayerManaged)+"=", dir)
	}
	if host.Home != "" {
		outside(evidence.LayerUser, filepath.Join(host.Home, l.userFolder()), "", "~/"+l.userFolder())
	}
	// A home that is itself a repository has the user's settings where a project has its own.
	if host.Project != "" && (host.Home == "" || !slices.Contains(spellings(host.Home), absolute(host.Project))) {
		l.findInProject(&found, host)
	}
	return found
}

func (l *Layout) findInProject(found *Found, host Host) {
	folder := l.projectFolder()
	var globs []string
	for _, glob := range l.Copy {
		globs = append(globs, path.Join(folder, glob))
	}
	settings, others := settingsIn(host.Project, l.InRepository()), settingsIn(host.Project, slices.Concat(globs, l.Root))
	if len(settings)+len(others) == 0 {
		return
	}
	// sources names a lone file where the folder is missing, or would bring too much. Such a file brings what belongs to it.
	sources := func(settings, others []string, folderFits bool) []string {
		inFolder := func(name string) bool { return folder != "" && strings.HasPrefix(name, folder+"/") }
		// A file that lies deeper than a rule does not tell which folder it is of.
		shallow := slices.IndexFunc(others, func(name string) bool { return strings.Count(name, "/") <= 2 })
		switch {
		case folderFits && slices.ContainsFunc(slices.Concat(settings, others), inFolder):
			return []string{folder}
		case slices.ContainsFunc(settings, func(name string) bool { return slices.Contains(l.Project, name) }), len(others) == 0:
			return settings
		case shallow >= 0:
			return append(settings, others[shallow])
		}
		return []string{folder}
	}
	found.All = append(found.All, sources(settings, others, true)...)

	ignored := func(name string) bool { return host.Private != nil && host.Private(filepath.Join(host.Project, name)) }
	committed := func(names []string) []string { return slices.DeleteFunc(slices.Clone(names), ignored) }
	left := slices.DeleteFunc(slices.Concat(settings, others), func(name string) bool { return !ignored(name) })
	// Local settings come and go with each developer, so the folder is named only for want of a settings file.
	found.Committed = sources(committed(settings), committed(others), len(settings) == 0)
	if len(found.Committed) == 0 {
		left = sources(settings, others, true)
	}
	found.Uncommitted = append(found.Uncommitted, left...)
}

// settingsIn lists the files in a folder that the globs match, but for instructions, whose globs name them in full.
func settingsIn(dir string, globs []string) (names []string) {
	for _, glob := range globs {
		if path.Ext(glob) != ".md" {
			matched, _ := doublestar.Glob(os.DirFS(dir), glob, doublestar.WithNoFollow()) // the layout's globs are valid
			names = append(names, slices.DeleteFunc(matched, func(name string) bool { return !isRegular(filepath.Join(dir, name)) })...)
		}
	}
	return names
}
