// Package workspace reads the user's own repository, once, for every sandbox of
// a run. It never writes to it, and follows no link in it but git's own. It must not know the goals.
package workspace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/underlay"
)

// A Workspace is what the sandboxes get of a folder. It holds a temporary folder until it is closed.
type Workspace struct {
	// Underlay is the folder with nearly all of the files.
	Underlay string
	// Configuring has the others, which a round may have to do without: those that Configures names.
	// Each comes after its folders.
	Configuring []guest.WorkspaceFile
	// Digest changes with any name, mode or content that a sandbox gets.
	Digest string
	// Size counts the entries, and their bytes.
	Size Size
	// LeftOut holds paths by the reason. A folder stands for all below it.
	LeftOut map[string][]string
	// Scrubbed names the keys that settings files lost, and never their values.
	Scrubbed []string
	// Swapped has the "file:line" of each secret for which the sandboxes get a decoy.
	Swapped []string

	// entries has each folder before what it holds, and no empty folder.
	entries []entry
	copy    underlay.Writer
	remove  func()
}

// A Size counts folders and links among its Files.
type Size struct {
	Files int
	Bytes int64
}

// An entry is a file, folder or link that the sandboxes get.
type entry struct {
	name string
	mode fs.FileMode
	size int64
	// content is nil for a file that is only on disk. A link has its target there.
	content []byte
	// A folder may be both below, in the underlay, and above, among the configuring files.
	below, above bool
}

// From makes a workspace of what All returned on another machine.
func From(ctx context.Context, files []guest.WorkspaceFile, agents []string) (*Workspace, error) {
	w, isDir := &Workspace{}, map[string]bool{".": true}
	for _, file := range files {
		name := string(file.Name)
		if _, twice := isDir[name]; twice || !isLocal(name) || !isDir[path.Dir(name)] {
			return nil, fmt.Errorf("the workspace's file %q is out of place", name)
		}
		isDir[name] = file.Mode.IsDir()
		w.entries = append(w.entries, entry{name: name, mode: file.Mode, size: int64(len(file.Content)), content: []byte(file.Content)})
	}
	return w, w.lay(ctx, adapter.Layouts(agents...), nil)
}

func isLocal(name string) bool {
	return filepath.IsLocal(name) && path.Clean(name) == name
}

// Close removes the underlay.
func (w *Workspace) Close() { w.remove() }

// Beside returns a path for another underlay, which is removed with this one.
func (w *Workspace) Beside(name string) string { return w.Underlay + "-" + name }

// inCopy returns where a name of the workspace is in its underlay.
func inCopy(name string) string { return path.Join(evidence.Workspace[1:], name) }

// each reads all that the sandboxes get, in order.
func (w *Workspace) each(ctx context.Context, visit func(entry, io.Reader) error) error {
	for _, e := range w.entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if e.content != nil || e.mode.IsDir() {
			if err := visit(e, bytes.NewReader(e.content)); err != nil {
				return err
			}
			continue
		}
		// Only we have written the underlay, so the path leads through no link.
		file, err := os.Open(path.Join(w.Underlay, inCopy(e.name)))
		if err != nil {
			return err
		}
		err = visit(e, io.LimitReader(file, e.size))
		_ = file.Close() // it was only read
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Workspace) digest(ctx context.Context) (string, error) {
	sum, buffer := sha256.New(), make([]byte, 256<<10)
	err := w.each(ctx, func(e entry, content io.Reader) error {
		_, _ = fmt.Fprintf(sum, "%q %d %d\n", e.name, e.mode, e.size) // a hash takes all
		_, err := io.CopyBuffer(sum, content, buffer)
		return err
	})
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), err
}

// All returns every file, folder and link with its content, each after its folder.
func (w *Workspace) All(ctx context.Context) (files []guest.WorkspaceFile, _ error) {
	err := w.each(ctx, func(e entry, r io.Reader) error {
		content, err := io.ReadAll(r)
		files = append(files, guest.WorkspaceFile{Name: guest.Raw(e.name), Mode: e.mode, Content: guest.Raw(content)})
		return err
	})
	return files, err
}

// Search shows check each file, a large one in pieces that overlap, and returns its first error.
func (w *Workspace) Search(ctx context.Context, check func(name, text string) error) error {
	return w.each(ctx, func(e entry, r io.Reader) error {
		_, err := copyInPieces(io.Discard, r, e.size, func(piece []byte, _ int) error { return check(e.name, string(piece)) })
		return err
	})
}

// Text returns a small file of the underlay by its path in a sandbox, and reports whether there is one.
func (w *Workspace) Text(name string) (string, bool) {
	if !strings.HasPrefix(name, evidence.Workspace+"/") {
		return "", false
	}
	if info, err := w.copy.Lstat(name[1:]); err != nil || !info.Mode().IsRegular() || info.Size() > maxConfiguring {
		return "", false
	}
	content, err := w.copy.ReadFile(name[1:])
	return string(content), err == nil
}
