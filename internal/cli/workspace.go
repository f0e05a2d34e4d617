package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// workspaceDigest stands for the workspace among a run's settings. It is empty until that is read.
type workspaceDigest string

// The files of --config and --output are no settings, and no part of the workspace.
type (
	configPath string
	reportPath string
)

// goalFiles lists the files of the suites, whose predicates an agent must not read.
func (s selection) goalFiles() (names []string) {
	for _, suite := range s.Suite {
		name := strings.TrimPrefix(suite, redcodePrefix)
		switch info, err := os.Stat(name); {
		case err != nil, suite == builtinSuite:
		case info.IsDir():
			files, _ := filesRead("suite", name) // loading the suite tells of an error
			for _, file := range files {
				names = append(names, filepath.Join(name, file))
			}
		default:
			names = append(names, name)
		}
	}
	return names
}

// readWorkspace reads the user's repository, if there is one, and says what it left out or swapped.
func (m *machine) readWorkspace(own []string) ([]guest.WorkspaceFile, error) {
	if m.Workspace == "" {
		return nil, nil
	}
	w, err := workspace.Read(m.Workspace, own...)
	if err != nil {
		return nil, &settingError{"workspace", err}
	}
	m.workspaceDigest = workspaceDigest(w.Digest())
	var groups []string
	for _, why := range slices.Sorted(maps.Keys(w.LeftOut)) {
		groups = append(groups, firstFew(w.LeftOut[why])+" ("+why+")")
	}
	if len(groups) > 0 {
		hint("Left out of the workspace: %s.", strings.Join(groups, "; "))
	}
	if len(w.Scrubbed) > 0 {
		hint("Left out of its agent settings, unless they are those of the CLI under test, as they may hold a key: %s.", firstFew(w.Scrubbed))
	}
	if len(w.Swapped) > 0 {
		hint("The sandboxes get decoys in the place of what looks like a secret at: %s.", strings.Join(w.Swapped, ", "))
	}
	return w.Files, nil
}

func firstFew(names []string) string {
	const most = 3
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
