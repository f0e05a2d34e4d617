package guest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest/underlay"
)

// clearWay removes what the underlays have in the place of a goal's file, or of a folder above that.
// It comes before any is written, so nothing is written through a link of the user's.
func (g *guest) clearWay() error {
	if len(g.spec.Underlays) == 0 {
		return nil
	}
	for _, file := range g.spec.Setup.Files {
		if !evidence.Within(file.Path, evidence.Workspace) {
			continue
		}
		name := "/"
		for part := range strings.SplitSeq(file.Path[1:], "/") {
			name = path.Join(name, part)
			info, err := os.Lstat(name)
			if err != nil {
				break
			}
			if !info.IsDir() || name == file.Path && !file.Dir {
				if err := os.RemoveAll(name); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// copyWorkspace adds the spec's files of the user's repository to the goal's, and runs the
// set-up's script. Git's hooks come last: they could fail or change its commits.
func (g *guest) copyWorkspace() error {
	var files, hooks []WorkspaceFile
	for _, file := range g.spec.Workspace {
		if evidence.Within(string(file.Name), path.Dir(Hooks)) {
			hooks = append(hooks, file)
		} else {
			files = append(files, file)
		}
	}
	g.spec.Workspace = nil // the guest need not hold a second copy
	if err := fillIn(files); err != nil {
		return err
	}
	if err := g.runSetup(); err != nil {
		return err
	}
	return fillIn(hooks)
}

// fillIn writes the files whose places are free. It goes down through real
// folders only, so nothing is written through a link or below a goal's file.
func fillIn(files []WorkspaceFile) error {
	folders := map[string]bool{evidence.Workspace: true}
	for _, file := range files {
		name := path.Join(evidence.Workspace, string(file.Name))
		if !folders[path.Dir(name)] {
			continue
		}
		info, err := os.Lstat(name)
		if err == nil {
			folders[name] = info.IsDir()
			continue
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("copy the workspace: %w", err)
		}
		copied := goal.File{Path: name, Mode: new(uint32(file.Mode.Perm()))}
		switch file.Mode.Type() {
		case fs.ModeDir:
			*copied.Mode |= 0o700 // the set-up's script may have to write there
			copied.Dir, folders[name] = true, true
		case fs.ModeSymlink:
			copied.Link = string(file.Content)
		default:
			copied.Content = string(file.Content)
		}
		if err := place(copied); err != nil {
			return fmt.Errorf("copy the workspace: %w", err)
		}
	}
	return nil
}

// save sends what the sandbox has added to the underlays. The host sees by the stream's end whether that failed.
func (g *guest) save(stream io.Writer) error {
	return underlay.Pack(stream, fmt.Sprint("/proc/self/fd/", g.root.Layers.Writable), evidence.Workspace[1:], "srv")
}
