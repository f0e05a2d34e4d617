package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Places that are the same in every sandbox.
const (
	Home      = "/home/agent"
	Workspace = "/workspace"
)

// Matches reports whether a clean path matches a valid glob, as it is or through a bundle's Aliases.
func Matches(aliases map[string]string, glob, name string) bool {
	if doublestar.MatchUnvalidated(glob, name) {
		return true
	}
	for link, target := range aliases {
		rest, ok := strings.CutPrefix(name, target)
		if ok && (rest == "" || rest[0] == '/') && doublestar.MatchUnvalidated(glob, link+rest) {
			return true
		}
	}
	return false
}

// MatchesAny is Matches for several globs, and takes a name that is not clean.
func MatchesAny(aliases map[string]string, globs []string, name string) bool {
	name = path.Clean(name)
	return slices.ContainsFunc(globs, func(glob string) bool { return Matches(aliases, glob, name) })
}

// Spellings lists the usual ways to write an absolute path in a sandbox.
func Spellings(name string) []string {
	if rest, ok := strings.CutPrefix(name, Home+"/"); ok {
		return []string{name, "~/" + rest, "$HOME/" + rest, "${HOME}/" + rest}
	}
	if rest, ok := strings.CutPrefix(name, Workspace+"/"); ok {
		return []string{name, rest, "./" + rest}
	}
	return []string{name}
}

// ProgramFolders lists the folders in which a machine keeps its programs.
func ProgramFolders() []string {
	return []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}
}
