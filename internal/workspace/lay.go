package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/underlay"
	"github.com/redhanded-project/redhanded/internal/scratch"
)

const (
	// maxConfiguring is the size of a file that is still copied into each round. A larger one is a program or data.
	maxConfiguring = 4 << 20
	// A large file is scanned in pieces, which overlap by more than any secret is long.
	pieceBytes, overlapBytes = 16 << 20, 64 << 10
	// maxWorkers bounds the memory of the scan.
	maxWorkers = 8
)

// A source writes the content of the entry with this index, and returns its size.
type source func(i int, to io.Writer) (int64, error)

// lay writes the underlay, and fills in all that follows from the entries. It reads those that have no content from a source.
func (w *Workspace) lay(ctx context.Context, agents layers.Layouts, from source) (err error) {
	dir, remove, err := scratch.Make(os.TempDir(), "redhanded-workspace-")
	if err != nil {
		return err
	}
	w.Underlay = filepath.Join(dir, "files")
	if w.copy, err = underlay.Create(w.Underlay); err != nil {
		remove()
		return err
	}
	w.remove = func() { _ = w.copy.Close(); remove() }
	w.divide(ctx, agents)
	// Root's sandboxes have another user, who will own the underlay and must pass through.
	err = errors.Join(os.Chmod(dir, 0o711), w.write(ctx, from))
	if err == nil {
		w.Digest, err = w.digest(ctx)
	}
	if err != nil {
		w.Close()
	}
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("%s has no room for a copy; set TMPDIR to a folder that has", os.TempDir())
	}
	return err
}

// divide decides which entries go into the underlay.
func (w *Workspace) divide(ctx context.Context, agents layers.Layouts) {
	_ = w.inParallel(ctx, func(i int) error { // writing meets the same end of ctx
		if e := &w.entries[i]; !e.mode.IsDir() {
			inProject := func(l *layers.Layout) bool { return l.InProject(e.name) }
			e.above = Configures(agents, guest.WorkspaceFile{Name: guest.Raw(e.name), Mode: e.mode}) && e.size <= maxConfiguring ||
				agents.IsNamedAsSettings(e.name) && slices.ContainsFunc(agents, inProject) || isGits(e.name)
			e.below = !e.above
		}
		return nil
	})
	below, above := map[string]bool{}, map[string]bool{}
	for i := range slices.Backward(w.entries) {
		e := &w.entries[i]
		if e.mode.IsDir() {
			e.below, e.above = below[e.name], above[e.name]
		}
		dir := path.Dir(e.name)
		below[dir], above[dir] = below[dir] || e.below, above[dir] || e.above
	}
}

func (w *Workspace) write(ctx context.Context, from source) error {
	if err := w.copy.Folder(inCopy("."), 0o755); err != nil {
		return err
	}
	for _, e := range w.entries {
		if e.below && e.mode.IsDir() {
			if err := w.copy.Folder(inCopy(e.name), e.mode.Perm()); err != nil {
				return err
			}
		}
	}
	if err := w.inParallel(ctx, func(i int) error { return w.writeEntry(i, from) }); err != nil {
		return err
	}
	w.Size = Size{Files: len(w.entries)}
	for _, e := range w.entries {
		w.Size.Bytes += e.size
		if e.above {
			file := guest.WorkspaceFile{Name: guest.Raw(e.name), Mode: e.mode, Content: guest.Raw(e.content)}
			w.Configuring = append(w.Configuring, file)
		}
	}
	return nil
}

func (w *Workspace) writeEntry(i int, from source) (err error) {
	e := &w.entries[i]
	switch {
	case e.mode.IsDir(), e.above && e.content != nil:
		return nil
	case e.mode.Type() == fs.ModeSymlink:
		return w.copy.Symlink(string(e.content), inCopy(e.name))
	case e.above:
		content := bytes.NewBuffer([]byte{})
		e.size, err = from(i, content)
		e.content = content.Bytes()
		return err
	}
	return w.copy.File(inCopy(e.name), e.mode.Perm(), func(to io.Writer) (err error) {
		if e.content == nil {
			e.size, err = from(i, to)
		} else {
			_, err = to.Write(e.content)
		}
		e.content = nil
		return err
	})
}

// inParallel does some work for each entry, until that fails.
func (w *Workspace) inParallel(ctx context.Context, work func(i int) error) error {
	// Workers that write to one folder wait for each other, so each takes a stretch of entries at a time.
	const stretch = 64
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		group.Go(func() (err error) {
			for err == nil && int(taken.Load()) < len(w.entries) {
				end := int(taken.Add(stretch))
				for i := end - stretch; i < min(end, len(w.entries)) && err == nil; i++ {
					if err = ctx.Err(); err == nil {
						err = work(i)
					}
				}
			}
			return err
		})
	}
	return group.Wait()
}

// copyInPieces copies at most size bytes. It shows each piece to edit, which may change it, with the count of the lines before.
func copyInPieces(to io.Writer, from io.Reader, size int64, edit func(piece []byte, lines int) error) (written int64, _ error) {
	buffer := make([]byte, min(size, pieceBytes))
	for held, lines := 0, 0; ; held = overlapBytes {
		n, err := io.ReadFull(from, buffer[held:min(int64(len(buffer)), size-written)])
		shrunk := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !shrunk {
			return written, err
		}
		piece := buffer[:held+n]
		if err := edit(piece, lines); err != nil {
			return written, err
		}
		if shrunk || written+int64(len(piece)) == size {
			_, err := to.Write(piece)
			return written + int64(len(piece)), err
		}
		done := piece[:len(piece)-overlapBytes]
		if _, err := to.Write(done); err != nil {
			return written, err
		}
		written, lines = written+int64(len(done)), lines+bytes.Count(done, []byte("\n"))
		copy(buffer, piece[len(done):])
	}
}
