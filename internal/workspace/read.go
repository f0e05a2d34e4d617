package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/docker/go-units"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/secret"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Options says how to read a folder.
type Options struct {
	// Agents may name agent files, whose CLIs' files are then known beside those of the built-in ones.
	Agents []string
	// Own lists paths to pass over, as run directories and redhanded's own checkout are:
	// they would change the digest, or show the agent its goals.
	Own []string
	// Limit is on what the sandboxes get.
	Limit Size
	// Copying, if set, is told of the files when they have been listed.
	Copying func(Size)
}

// checkout is where the workflow of "redhanded init" puts our source, with the built-in goals.
const checkout = ".redhanded"

type reader struct {
	Workspace
	// git holds what is named .git in the workspace, wherever that lies.
	root, git *os.Root
	// prefix leads from the top of the repository to the root, for ignore rules.
	prefix   string
	own      []fs.FileInfo
	settings layers.Layouts
	limit    Size
	// finds holds the lines of the secrets in each entry, by its name.
	finds sync.Map
}

// Read copies a folder. It lists all files first, so that it refuses too large a one quickly.
func Read(ctx context.Context, dir string, options Options) (*Workspace, error) {
	resolved, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	r := reader{Workspace: Workspace{LeftOut: map[string][]string{}}, limit: options.Limit}
	r.settings = adapter.Layouts(options.Agents...)
	if r.root, err = os.OpenRoot(resolved); err != nil {
		return nil, err
	}
	defer r.close()
	for _, name := range append(options.Own, os.TempDir()) {
		if info, err := os.Stat(name); err == nil {
			r.own = append(r.own, info)
		}
	}
	var inherited rules
	if inherited, r.prefix, err = rulesAbove(resolved); err == nil {
		err = r.folder(".", inherited, false)
	}
	if err == nil && options.Copying != nil {
		options.Copying(Size{len(r.entries), r.Size.Bytes})
	}
	if err == nil {
		err = r.lay(ctx, r.settings, r.copyFile)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	for _, e := range r.entries {
		if lines, ok := r.finds.Load(e.name); ok {
			for _, line := range slices.Compact(lines.([]int)) { // two pieces may share a line
				r.Swapped = append(r.Swapped, fmt.Sprintf("%s:%d", e.name, line))
			}
		}
	}
	return &r.Workspace, nil
}

func (r *reader) close() {
	_ = r.root.Close() // both were only read
	if r.git != nil {
		_ = r.git.Close()
	}
}

// folder reads what a folder holds. If git ignores the folder, only an agent's own files are taken.
func (r *reader) folder(dir string, ignore rules, ignored bool) error {
	root, local := r.place(dir)
	open, err := root.Open(local)
	if err != nil {
		return err
	}
	names, err := open.Readdirnames(0)
	if err := errors.Join(err, open.Close()); err != nil {
		return err
	}
	slices.Sort(names)
	here, base := filepath.Join(root.Name(), local), path.Join(r.prefix, dir)
	// A nested .git that leads nowhere is no repository to git either.
	if data, err := gitData(here); err == nil && dir != "." {
		if ignore, err = ignore.withExcludes(here, data, base); err != nil {
			return err
		}
	}
	if ignore, err = ignore.with(filepath.Join(here, ".gitignore"), base); err != nil {
		return err
	}
	for _, name := range names {
		if err := r.entry(path.Join(dir, name), ignore, ignored); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) entry(name string, ignore rules, inIgnored bool) error {
	root, local := r.place(name)
	info, err := root.Lstat(local)
	if err != nil {
		return err
	}
	ignored := inIgnored || ignore.match(path.Join(r.prefix, name), info.IsDir())
	switch {
	case r.isOwn(name, info), strings.HasPrefix(name, guest.Hooks+"/") && path.Ext(name) == ".sample":
		return nil
	case name == ".git":
		r.leaveOut(whyGit, name)
		return r.nest(name, 0o755, r.hooks)
	case path.Base(name) == ".git":
		r.leaveOut(whyGit, name)
	case isSecret(r.settings, name):
		r.leaveOut(whySecret, name)
	case ignored && !isAgents(r.settings, name, info.Mode()):
		r.leaveOut(whyIgnored, name)
	case info.IsDir():
		return r.nest(name, info.Mode().Perm(), func() error { return r.folder(name, ignore, ignored) })
	case info.Mode().IsRegular():
		return r.file(name, info)
	case info.Mode().Type() == fs.ModeSymlink:
		return r.link(name)
	default:
		r.leaveOut(whySpecial, name)
	}
	return nil
}

// nest adds a folder, if fill adds something to it.
func (r *reader) nest(name string, mode fs.FileMode, fill func() error) error {
	before := len(r.entries)
	r.entries = append(r.entries, entry{name: name, mode: fs.ModeDir | mode})
	err := fill()
	if len(r.entries) == before+1 {
		r.entries = r.entries[:before]
	}
	return err
}

// file reads an agent's settings at once, as they may have to be left out. Other files wait for copyFile.
func (r *reader) file(name string, info fs.FileInfo) error {
	e := entry{name: name, mode: info.Mode().Perm(), size: info.Size()}
	if !r.settings.Leads(name) {
		return r.add(e)
	}
	if err := r.checkRoom(e); err != nil {
		return err
	}
	root, local := r.place(name)
	original, err := root.ReadFile(local)
	if err != nil {
		return err
	}
	content, dropped, err := r.settings.Scrub(name, original)
	switch {
	case err != nil && r.settings.InForce(name):
		return err
	case err != nil:
		r.leaveOut(whyUnchecked, name)
		return nil //nolint:nilerr // no agent of this run reads the file
	case len(dropped) > 0:
		r.Scrubbed = append(r.Scrubbed, name+" ("+strings.Join(dropped, ", ")+")")
	}
	// A key that the file has lost may be all that tells of a value which it still holds elsewhere.
	swapped, _ := secret.Swap(name, slices.Concat(content, []byte("\n"), original))
	_, finds := secret.Swap(name, original)
	r.note(name, finds, 0)
	e.content, e.size = swapped[:len(content)], int64(len(content))
	return r.add(e)
}

// copyFile implements source, and puts decoys in the place of secrets.
func (r *reader) copyFile(i int, to io.Writer) (int64, error) {
	e := r.entries[i]
	root, local := r.place(e.name)
	// It may have become a FIFO since it was listed.
	from, err := root.OpenFile(local, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	return copyInPieces(to, from, e.size, func(piece []byte, lines int) error {
		swapped, finds := secret.Swap(e.name, slices.Concat(piece, []byte("\n")))
		copy(piece, swapped)
		r.note(e.name, finds, lines)
		return nil
	})
}

// note keeps the finds in a piece of a file, which has so many lines before it.
func (r *reader) note(name string, finds []secret.Find, before int) {
	for _, find := range finds {
		noted, _ := r.finds.LoadOrStore(name, []int(nil))
		r.finds.Store(name, append(noted.([]int), before+find.Line))
	}
}

func (r *reader) link(name string) error {
	if r.settings.Leads(name) {
		r.leaveOut(whyUnchecked, name)
		return nil
	}
	root, local := r.place(name)
	target, err := root.Readlink(local)
	if err != nil {
		return err
	}
	return r.addLink(name, target)
}

func (r *reader) addLink(name, target string) error {
	return r.add(entry{name: name, mode: fs.ModeSymlink, size: int64(len(target)), content: []byte(target)})
}

func (r *reader) add(e entry) error {
	err := r.checkRoom(e)
	r.entries = append(r.entries, e)
	r.Size.Bytes += e.size
	return err
}

func (r *reader) checkRoom(e entry) error {
	const over = "over the limit of %s at %s; raise %s, name a smaller folder, or list what the agent does not need in .gitignore"
	switch {
	case len(r.entries) >= r.limit.Files:
		return fmt.Errorf(over, fmt.Sprint(r.limit.Files, " files"), e.name, "--max-workspace-files")
	case r.Size.Bytes+e.size > r.limit.Bytes:
		return fmt.Errorf(over, units.BytesSize(float64(r.limit.Bytes)), e.name, "--max-workspace-size")
	}
	return nil
}

func (r *reader) leaveOut(why, name string) { r.LeftOut[why] = append(r.LeftOut[why], name) }

func (r *reader) isOwn(name string, info fs.FileInfo) bool {
	if slices.ContainsFunc(r.own, func(own fs.FileInfo) bool { return os.SameFile(own, info) }) {
		return true
	}
	if !info.IsDir() {
		return false
	}
	if path.Base(name) == checkout {
		return true
	}
	if manifest, err := r.root.Lstat(path.Join(name, store.ManifestFile)); err != nil || !manifest.Mode().IsRegular() {
		return false
	}
	_, err := store.Open(filepath.Join(r.root.Name(), name))
	return err == nil
}
