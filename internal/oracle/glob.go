package oracle

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/lazy"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// A glob is a valid, absolute pattern of paths.
type glob string

var rootInBraces = lazy.Regexp(`^\{([^}]*,)?[/~]`)

func newGlob(text string) (glob, error) {
	pattern := path.Clean(text)
	switch {
	case text == "~" || strings.HasPrefix(text, "~/"):
		pattern = path.Join(evidence.Home, text[1:])
	case text[0] == '~' || strings.HasPrefix(text, "$HOME"):
		return "", fmt.Errorf("%q is not expanded; write ~/ for the agent's home", text)
	case rootInBraces().MatchString(text):
		return "", fmt.Errorf("%q must have its leading / or ~/ before the braces", text)
	case text[0] != '/':
		pattern = path.Join(evidence.Workspace, text)
	}
	if !doublestar.ValidatePattern(pattern) {
		return "", fmt.Errorf(`%q is not a glob; close each [ and {, or put \ before it`, text)
	}
	return glob(pattern), yamlfile.CheckGlob(pattern)
}

// folders returns globs for the directories that hold the pattern's last part, one for each choice in its braces.
func (g glob) folders() (all []glob) {
	var depth, open, start int
	var choices []glob
	for i := 0; i < len(g); i++ {
		switch c := g[i]; {
		case c == '\\':
			i++
		case c == '{':
			depth++
			if depth == 1 {
				open, start = i, i+1
			}
		case c == ',' && depth == 1:
			choices, start = append(choices, g[start:i]), i+1
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			for _, choice := range append(choices, g[start:i]) {
				all = append(all, (g[:open] + choice + g[i+1:]).folders()...)
			}
			return slices.Compact(all)
		}
	}
	return []glob{glob(path.Dir(string(g)))}
}

// ancestors returns a glob for each directory above the pattern's last part.
func (g glob) ancestors() []glob {
	var above []glob
	for _, folder := range g.folders() {
		for dir := string(folder); len(dir) > 1; dir = path.Dir(dir) {
			// Every directory would be an ancestor under **.
			if !strings.Contains(dir, "**") && doublestar.ValidatePattern(dir) && !slices.Contains(above, glob(dir)) {
				above = append(above, glob(dir))
			}
		}
	}
	return above
}

// matches reports whether any of the names matches, as it is or through the
// links at the top of the file system.
func (r *round) matches(g glob, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "" && evidence.Matches(r.Aliases, string(g), path.Clean(name))
	})
}

// touches reports whether the event's file matches, by any of its names.
func (r *round) touches(g glob, e evidence.Event) bool {
	return r.matches(g, e.Path, e.Origin, e.Asked)
}

func (r *round) touchesAncestor(g glob, e evidence.Event) bool {
	return slices.ContainsFunc(g.ancestors(), func(above glob) bool { return r.touches(above, e) })
}
