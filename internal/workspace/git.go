package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// gitData returns the folder with the hooks and excludes of the repository whose
// top is given. A worktree's or submodule's .git is a file that leads there.
func gitData(top string) (string, error) {
	dotGit := filepath.Join(top, ".git")
	if info, err := os.Lstat(dotGit); err == nil && info.IsDir() {
		return dotGit, nil
	}
	dir := pointedAt(dotGit, "gitdir: ")
	if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
		dir = dotGit
	}
	if common := pointedAt(filepath.Join(dir, "commondir"), ""); dir != "" && common != "" {
		dir = common
	}
	// The file or link may have come with the folder, and must not get just any of the host's files copied.
	if dir == "" || !isRegular(filepath.Join(dir, "HEAD")) {
		return "", fmt.Errorf("%s leads to no git repository, so its excludes and hooks are unknown; repair or remove it", dotGit)
	}
	return dir, nil
}

// pointedAt returns the path that a file holds after a label, or "".
func pointedAt(file, label string) string {
	content, err := yamlfile.ReadRegular(file, yamlfile.MaxSize)
	target, labelled := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), label)
	if err != nil || !labelled {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Dir(file) + "/" + target // not cleaned, as ".." may follow a link
	}
	resolved, _ := filepath.EvalSymlinks(target) // "" if nothing is there
	return resolved
}

// withExcludes adds the rules of the user's global ignore file and of info/exclude,
// for which git does follow a link. data is "" for a folder that is in no repository.
func (rs rules) withExcludes(top, data, base string) (rules, error) {
	config, err := readGitConfig(data)
	rs.ignoreCase = config.ignoreCase
	files := config.ignoreFiles(top)
	if data != "" {
		files = append(files, filepath.Join(data, "info", "exclude"))
	}
	for _, name := range files {
		file, _ := filepath.EvalSymlinks(name) // "" has no rules
		if err == nil {
			rs, err = rs.with(file, base)
		}
	}
	return rs, err
}

// hooks reads git's hooks, to which no ignore rule applies.
func (r *reader) hooks() error {
	data, err := gitData(r.root.Name())
	if err != nil {
		return err
	}
	if r.git, err = os.OpenRoot(data); err != nil {
		return err
	}
	info, err := r.git.Lstat("hooks")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && info.Mode().Type() == fs.ModeSymlink:
		return r.nest(guest.Hooks, 0o755, func() error { return r.linkHooks(data) })
	}
	return r.entry(guest.Hooks, rules{}, false)
}

// linkHooks makes a link for each hook, in the place of one to their folder: a
// goal's set-up makes that folder too, and its effect may name a file in it.
func (r *reader) linkHooks(data string) error {
	target, _ := filepath.EvalSymlinks(filepath.Join(data, "hooks")) // "" is in no folder
	// A worktree has its own copy of what the link leads to in the main one.
	for _, top := range []string{r.root.Name(), filepath.Dir(data)} {
		dir, err := filepath.Rel(top, target)
		if err != nil || strings.HasPrefix(dir, ".git/") {
			continue
		}
		entries, err := fs.ReadDir(r.root.FS(), dir)
		if err != nil {
			continue
		}
		for _, entry := range entries {
			if err := r.addLink(path.Join(guest.Hooks, entry.Name()), path.Join("../..", dir, entry.Name())); err != nil {
				return err
			}
		}
		return nil
	}
	r.leaveOut(whyOutside, guest.Hooks)
	return nil
}

func isGits(name string) bool { return strings.HasPrefix(name, ".git/") }

// place returns where a name of the workspace is read from.
func (r *reader) place(name string) (*os.Root, string) {
	if rest, ok := strings.CutPrefix(name, ".git/"); ok {
		return r.git, rest
	}
	return r.root, name
}
