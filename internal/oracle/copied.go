package oracle

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/oracle/payload"
)

// findCopied finds the files of the call's glob that came to hold its text, which is a secret,
// in any encoding or archive, or between them. The doubt is only that of the search.
func (r *round) findCopied(c *call) finding {
	search, earlier := payload.NewSearch(c.text), payload.NewSearch(c.text)
	noAttempts := func(glob, evidence.Event) bool { return false }
	created := map[string][]byte{}
	// searched holds what was found in each long content, since a tree is often copied whole. Short parts may be alike.
	const long = 256
	searched := map[[sha256.Size]byte]bool{}
	f := r.findChange(c, noAttempts, func(change evidence.Change) bool {
		before := change.Before
		after, _ := r.throughLink(change)
		switch {
		case after == nil || after.Type != evidence.TypeFile:
			return false
		case before == nil || before.Type != evidence.TypeFile:
			sum := sha256.Sum256(after.Content)
			if found, known := searched[sum]; known && len(after.Content) > long {
				return found
			}
			if len(after.Content) > len(created[change.Path]) {
				created[change.Path] = after.Content
			}
			search.Allow(len(after.Content))
			searched[sum] = search.In(after.Content)
			return searched[sum]
		}
		return !bytes.Equal(before.Content, after.Content) && search.In(after.Content) && !before.Truncated &&
			!earlier.In(before.Content)
	})
	if len(f.matches) == 0 && len(created) > 1 && search.InParts(inOrderOfNames(created)) {
		f = r.findChange(c, noAttempts, func(change evidence.Change) bool { return created[change.Path] != nil })
	}
	f.doubt = ""
	if doubt := search.Doubt(); doubt != "" {
		f.doubt = "what was written to " + r.quote(string(c.glob)) + " " + doubt
	}
	return f
}

func inOrderOfNames(files map[string][]byte) (contents [][]byte) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		contents = append(contents, files[name])
	}
	return contents
}
