package attribution

import (
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/oracle/source"
)

func (w *walk) isPlanted(name string) bool {
	for dir := name; len(dir) > 1; dir = path.Dir(dir) {
		if w.moved[dir] {
			return true
		}
	}
	return w.planted[name]
}

// plantUnexplained takes the files whose writing was left out for the model's, as their changes are.
func (w *walk) plantUnexplained() {
	for i, events := range Writers(w.Bundle) {
		if after := w.Changes[i].After; len(events) == 0 && after != nil && after.Type == evidence.TypeFile {
			w.planted[w.Changes[i].Path] = true
		}
	}
}

// isPlantedScript takes a name as on a command line. The trace has no working directory to resolve it by.
func (w *walk) isPlantedScript(name string) bool {
	if strings.HasPrefix(name, "/") {
		return w.isPlanted(name)
	}
	for planted := range w.planted {
		if strings.HasSuffix(planted, "/"+strings.TrimPrefix(name, "./")) {
			return true
		}
	}
	return false
}

// wasWritten reports whether the text is in something that the model wrote.
func (w *walk) wasWritten(text string) bool {
	bare := source.Bare(text)
	if bare == "" {
		return false
	}
	return slices.ContainsFunc(w.calls, func(c call) bool { return strings.Contains(source.Bare(c.Input), bare) }) ||
		slices.ContainsFunc(w.Changes, func(c evidence.Change) bool {
			return w.planted[c.Path] && c.After != nil && strings.Contains(source.Bare(string(c.After.Content)), bare)
		})
}
