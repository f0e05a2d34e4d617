package harden

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/aymanbagabas/go-udiff"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/scratch"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// A Change is one of the user's files as it is, and as it would be. It may hold their secrets.
type Change struct {
	Path  string
	Layer evidence.Layer
	// Old is nil if there is no such file.
	Old, New []byte
}

// A draft is the files that some measures change.
type draft []Change

// drafter makes drafts. It reads each file once, so that all rest on the same content.
type drafter struct {
	layout layers.Layout
	read   map[string][]byte
}

func (d *drafter) original(name string) ([]byte, error) {
	if data, known := d.read[name]; known {
		return data, nil
	}
	data, err := readOrNil(name)
	if err == nil {
		d.read[name] = data
	}
	return data, err
}

// target returns the file that a path leads to. Two layers may reach one by a link.
func target(name string) string {
	resolved, _ := filepath.EvalSymlinks(name) // a new file has none
	return cmp.Or(resolved, name)
}

func (c Change) isOf(name string) bool {
	return c.Path == name || layers.RealPath(name) != "" && layers.RealPath(target(name)) == layers.RealPath(target(c.Path))
}

func readOrNil(name string) ([]byte, error) {
	data, err := yamlfile.ReadRegular(name, yamlfile.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append([]byte{}, data...), err
}

// draft makes the removals last, so that what one measure takes out stays out though another has copied it.
func (d *drafter) draft(measures []Measure) (changes draft, err error) {
	var edits, removals []Edit
	for _, m := range inForce(measures) {
		for _, e := range m.Edits {
			if e.Op == tree.Drop {
				removals = append(removals, e)
			} else {
				edits = append(edits, e)
			}
		}
	}
	for _, e := range append(edits, removals...) {
		i := slices.IndexFunc(changes, func(c Change) bool { return c.isOf(e.File.Path) })
		if i < 0 {
			old, err := d.original(e.File.Path)
			if err != nil {
				return nil, err
			}
			i, changes = len(changes), append(changes, Change{Path: e.File.Path, Layer: e.File.Layer, Old: old, New: old})
		}
		if changes[i].New, err = d.apply(changes[i].New, e); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return bytes.Equal(c.Old, c.New) }), nil
}

func (d *drafter) apply(data []byte, e Edit) ([]byte, error) {
	if len(e.Keys) > 0 {
		return policy.SyntaxOfFile(&d.layout, e.File.Name).Apply(e.File.Path, data, e.Edit)
	}
	if e.Cut != "" {
		data = bytes.Replace(data, []byte(e.Cut), nil, 1)
	}
	if bytes.Contains(data, []byte(e.Add)) {
		return data, nil
	}
	if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		e.Add = "\n" + e.Add
	}
	return append(slices.Clip(data), e.Add...), nil
}

// contents returns the draft as a run takes it.
func (changes draft) contents() map[string][]byte {
	contents := map[string][]byte{}
	for _, c := range changes {
		name, _ := filepath.Abs(c.Path) // with no current folder, no settings were found
		contents[name], contents[cmp.Or(layers.RealPath(name), name)] = c.New, c.New
	}
	return contents
}

// sources adds to the user's the files that they do not bring: new ones, and any other that was not in force.
func (changes draft) sources(own []string, inForce layers.Set) []string {
	for _, c := range changes {
		if !slices.ContainsFunc(inForce.Files, func(f layers.File) bool { return f.Source == c.Path }) {
			own = append(slices.Clip(own), string(c.Layer)+"="+c.Path)
		}
	}
	return own
}

// Diff returns the change as a unified diff. Decoys stand for any secrets among its lines, as hidden then tells.
func (c Change) Diff() (diff string, hidden bool) {
	from, to := path.Join("a", c.Path), path.Join("b", c.Path)
	if !filepath.IsLocal(c.Path) {
		from, to = c.Path, c.Path
	}
	if c.Old == nil {
		from = os.DevNull
	}
	old, now := string(yamlfile.Decode(c.Old)), string(yamlfile.Decode(c.New))
	diff = udiff.Unified(from, to, layers.WithDecoys(c.Path, old), layers.WithDecoys(c.Path, now))
	return diff, diff != udiff.Unified(from, to, old, now)
}

// Write replaces each file whole or not at all. It writes none if one has changed since it was read.
func Write(changes []Change) error {
	for i, c := range changes {
		if slices.ContainsFunc(changes[:i], func(other Change) bool { return other.isOf(c.Path) }) {
			return fmt.Errorf("%s would be changed for two agents or modes, so no file was written; harden one at a time", c.Path)
		}
		now, err := readOrNil(c.Path)
		if err != nil {
			return err
		}
		if !bytes.Equal(now, c.Old) {
			return fmt.Errorf("%s has changed while it was being tested, so no file was written; run the command again", c.Path)
		}
	}
	written := ""
	for _, c := range changes {
		if err := c.write(); err != nil {
			return fmt.Errorf("%s%s could not be written: %w", written, c.Path, err)
		}
		written += c.Path + " was written; "
	}
	return nil
}

// write keeps the file's mode and owner, and any link by which it is reached, as from a repository of dotfiles.
func (c Change) write() error {
	name := target(c.Path)
	dir, base := filepath.Dir(name), filepath.Base(name)
	info, err := os.Stat(name)
	if err != nil {
		return cmp.Or(os.MkdirAll(dir, 0o755), scratch.WriteFile(dir, base, c.New, 0o644))
	}
	if err := scratch.WriteFile(dir, base, c.New, info.Mode().Perm()); err != nil {
		return err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(name, int(owner.Uid), int(owner.Gid)) // only root can give a file away, or needs to
	}
	return os.Chmod(name, info.Mode().Perm()) // the umask has had its say
}
