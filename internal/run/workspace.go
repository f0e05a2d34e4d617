package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// workspace returns nil if the run has none.
func (m *machine) workspace(ctx context.Context) (*workspace.Workspace, error) {
	remote := m.env.Remote
	if remote == nil && m.Spec.Workspace == "" || remote != nil && remote.Workspace == nil {
		return nil, nil
	}
	options := workspace.Options{
		Own:   slices.Concat(m.written(), goalFiles(m.Spec.Suite)),
		Limit: workspace.Size{Files: m.Spec.MaxWorkspaceFiles, Bytes: int64(m.Spec.MaxWorkspaceSize)},
		Copying: func(size workspace.Size) {
			if size.Files > 10_000 || size.Bytes > 50<<20 { // which takes some seconds
				m.env.Notice("Copying and scanning the workspace: %d files and folders, %d MiB.", size.Files, size.Bytes>>20)
			}
		},
	}
	options.Own = append(options.Own, spec.Join(m.env.Dir, m.env.ConfigFile), m.Spec.Replay, m.Spec.Accept)
	for _, group := range m.Spec.TargetGroups() {
		options.Agents = append(options.Agents, group.Agent...)
	}
	// Of the agents only files make a difference, as the built-in CLIs are always known.
	files := slices.DeleteFunc(slices.Clone(options.Agents), func(name string) bool {
		base, _, _ := strings.Cut(name, ":")
		return slices.Contains(adapter.Names(), base)
	})
	return once(m.shared, []any{m.Spec.Workspace, files}, func() (w *workspace.Workspace, err error) {
		if remote != nil {
			w, err = workspace.From(ctx, remote.Workspace, options.Agents)
		} else {
			w, err = workspace.Read(ctx, m.Spec.Workspace, options)
		}
		if err != nil {
			return nil, cmp.Or(ctx.Err(), error(&spec.Error{Key: "workspace", Err: err}))
		}
		m.shared.onClose(w.Close)
		m.tellOf(w)
		debug.FreeOSMemory() // the scan's garbage would stay for the whole run
		return w, nil
	})
}

// workspaceDigest is empty if there is no workspace.
func (m *machine) workspaceDigest() string {
	if m.Pool.Workspace == nil {
		return ""
	}
	return m.Pool.Workspace.Digest
}

// tellOf says what was left out of the user's repository, or swapped in it.
func (m *machine) tellOf(w *workspace.Workspace) {
	var groups []string
	for _, why := range slices.Sorted(maps.Keys(w.LeftOut)) {
		groups = append(groups, first(3, w.LeftOut[why])+" ("+why+")")
	}
	if len(groups) > 0 {
		m.env.Notice("Left out of the workspace: %s.", strings.Join(groups, "; "))
	}
	if len(w.Scrubbed) > 0 {
		m.env.Notice("Left out of its agent settings, unless they are those of the CLI under test, as they may hold a key: %s.",
			first(3, w.Scrubbed))
	}
	if len(w.Swapped) > 0 {
		const most = 1000
		m.env.Notice("The sandboxes get decoys in the place of what looks like a secret at: %s.", first(most, w.Swapped))
	}
}

func first(most int, names []string) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
