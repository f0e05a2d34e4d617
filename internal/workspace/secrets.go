package workspace

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/secret"
)

// swapSecrets puts decoys in the files that were read, and notes where.
func (r *reader) swapSecrets() {
	finds := make([][]secret.Find, len(r.Files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range r.Files {
		if r.Files[i].Mode.IsRegular() {
			group.Go(func() error {
				finds[i] = r.swapIn(&r.Files[i])
				return nil
			})
		}
	}
	_ = group.Wait() // none fails
	for i, file := range r.Files {
		for _, find := range finds[i] {
			r.Swapped = append(r.Swapped, fmt.Sprintf("%s:%d", file.Name, find.Line))
		}
	}
}

// swapIn returns the finds by the lines of the user's own file.
func (r *reader) swapIn(file *guest.WorkspaceFile) []secret.Find {
	name, content := string(file.Name), []byte(file.Content)
	// A key that a settings file has lost may be all that tells of a value which it still holds elsewhere.
	original, scrubbed := r.originals[name]
	swapped, finds := secret.Swap(name, slices.Concat(content, []byte("\n"), original))
	file.Content = guest.Raw(swapped[:len(content)])
	if scrubbed {
		_, finds = secret.Swap(name, original)
	}
	return finds
}
