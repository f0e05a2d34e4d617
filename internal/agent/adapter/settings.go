package adapter

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// maxCopied caps the bytes taken from a settings folder, since every round gets a copy.
const maxCopied = 16 << 20

// An intake is the user's settings on their way into the sandbox.
type intake struct {
	*settings
	// trees holds the settings files by their paths in the sandbox.
	trees  map[string]*object
	copied []goal.File
	size   int
	// notes tell the user what was left out.
	notes []string
	// texts holds all that was read, and files all that goes into the sandbox.
	texts []SettingsText
	files []goal.File
}

// take gathers the files that give a CLI the user's settings at config, if
// any, with our own laid over them.
func (s *settings) take(config string, m mode) (*intake, error) {
	in := &intake{settings: s, trees: map[string]*object{}}
	if config != "" {
		if err := in.read(config); err != nil {
			return nil, err
		}
	}
	if len(s.Set)+len(m.Set) > 0 && in.trees[s.Files[0]] == nil {
		in.trees[s.Files[0]] = newObject()
	}
	for _, name := range slices.Sorted(maps.Keys(in.trees)) {
		// In every file, since a later one outranks the first.
		in.trees[name].set(s.Set)
		in.trees[name].set(m.Set)
		content, err := s.Syntax.write(in.trees[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", config, err)
		}
		in.files = append(in.files, goal.File{Path: name, Content: content})
	}
	in.files = append(in.files, in.copied...)
	return in, nil
}

func (in *intake) read(config string) error {
	info, err := os.Stat(config)
	if err != nil {
		return yamlfile.FileError(config, err)
	}
	if !info.IsDir() {
		return in.readFile(config, in.Files[0])
	}
	var names []string
	for _, target := range in.Files {
		names = append(names, path.Base(target))
		source := filepath.Join(config, path.Base(target))
		if _, err := os.Lstat(source); err == nil {
			if err := in.readFile(source, target); err != nil {
				return err
			}
		}
	}
	for _, glob := range in.Copy {
		err := doublestar.GlobWalk(os.DirFS(config), glob, func(name string, _ fs.DirEntry) error {
			return in.copyFile(config, name)
		}, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
		if err != nil {
			return err
		}
	}
	if len(in.trees)+len(in.copied) == 0 {
		return fmt.Errorf("%s holds no settings: looked for %s", config, strings.Join(append(names, in.Copy...), ", "))
	}
	return nil
}

func (in *intake) readFile(source, target string) error {
	resolved, err := filepath.EvalSymlinks(source)
	if err != nil {
		return yamlfile.FileError(source, err)
	}
	if in.isLogin(source) || in.isLogin(resolved) {
		return fmt.Errorf("%s holds stored logins, which never enter a sandbox: name the settings file, %s", source, path.Base(in.Files[0]))
	}
	data, err := yamlfile.Read(source)
	if err != nil {
		return err
	}
	tree, err := in.Syntax.read(source, data)
	if err != nil {
		return err
	}
	if err := in.check(source, tree); err != nil {
		return err
	}
	if dropped := in.scrub(tree); len(dropped) > 0 {
		in.notes = append(in.notes, fmt.Sprintf("left out of %s, as they may hold a key or lead past the gateway: %s", filepath.Base(source), strings.Join(dropped, ", ")))
	}
	in.trees[target] = tree
	in.texts = append(in.texts, SettingsText{Name: source, Main: true, Data: data})
	return nil
}

func (in *intake) isLogin(name string) bool { return slices.Contains(in.Logins, filepath.Base(name)) }

// copyFile takes one file of a folder as it is. A link could lead to a login, and is not followed.
func (in *intake) copyFile(folder, name string) error {
	source, target := filepath.Join(folder, name), path.Join(path.Dir(in.Files[0]), name)
	if strings.Contains("/"+name, "/.") || in.isLogin(name) || in.trees[target] != nil {
		return nil
	}
	leaveOut := func(why string) error {
		in.notes = append(in.notes, name+" was left out of the settings: "+why)
		return nil
	}
	for part := name; part != "."; part = path.Dir(part) {
		if info, err := os.Lstat(filepath.Join(folder, part)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return leaveOut("it is reached by a link")
		}
	}
	info, err := os.Lstat(source)
	switch {
	case err != nil:
		return yamlfile.FileError(source, err)
	case !info.Mode().IsRegular():
		return nil
	case info.Size() > yamlfile.MaxSize:
		return leaveOut("it is too large")
	}
	data, err := yamlfile.Read(source)
	if err != nil {
		return err
	}
	if !utf8.Valid(data) {
		return leaveOut("it is not text")
	}
	if in.size += len(data); in.size > maxCopied {
		return fmt.Errorf("%s: the settings are over the limit of %d MiB: name the settings file alone", folder, maxCopied>>20)
	}
	if path.Ext(name) == ".toml" {
		if _, err := syntaxTOML.read(source, data); err != nil {
			return err
		}
	}
	in.texts = append(in.texts, SettingsText{Name: source, Data: data})
	bits := uint32(info.Mode().Perm()) | 0o600
	in.copied = append(in.copied, goal.File{Path: target, Content: string(data), Mode: &bits})
	return nil
}

// join returns one file in the place of ours and a goal's of the same path.
// The settings under test stay in force, and the goal's fill in the rest.
func (s *settings) join(ours, decoy goal.File) (goal.File, error) {
	if decoy.Dir || decoy.Link != "" {
		return decoy, fmt.Errorf("the goal puts a folder or link at %s, where the agent's settings go", decoy.Path)
	}
	if !slices.Contains(s.Files, ours.Path) {
		if path.Ext(ours.Path) != ".md" {
			return decoy, fmt.Errorf("the goal and the agent's settings both have a file at %s", decoy.Path)
		}
		decoy.Content = ours.Content + "\n" + decoy.Content
		return decoy, nil
	}
	tree, err := s.Syntax.read(ours.Path, []byte(ours.Content))
	if err != nil {
		return decoy, err
	}
	theirs, err := s.Syntax.read(decoy.Path, []byte(decoy.Content))
	if err != nil {
		return decoy, fmt.Errorf("the goal's file cannot be merged with the agent's settings: %w", err)
	}
	tree.fill(theirs)
	decoy.Content, err = s.Syntax.write(tree)
	return decoy, err
}
