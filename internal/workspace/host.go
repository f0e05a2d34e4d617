package workspace

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
)

// Host describes this machine for reading an agent's settings. dir is the folder that sandboxes get a copy of, if any.
func Host(dir string) layers.Host {
	return layers.Host{Home: os.Getenv("HOME"), Workspace: dir, Project: RepositoryRoot(), Getenv: os.Getenv, Private: isPrivate}
}

// RepositoryRoot returns the top of the Git repository around the current folder, or else that folder.
func RepositoryRoot() string {
	here, _ := os.Getwd() // with none, no file is found either
	here, _ = filepath.EvalSymlinks(here)
	if top, found := repositoryAround(here); found {
		return top
	}
	return here
}

func repositoryAround(dir string) (top string, found bool) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
	}
	return "", false
}

// isPrivate reports whether a copy of its repository would leave a file out, for its name or since git ignores it.
func isPrivate(name string) bool {
	name, _ = filepath.Abs(name) // it was found
	dir := filepath.Dir(name)
	ignore, prefix, err := rulesAbove(dir)
	if err == nil {
		ignore, err = ignore.with(filepath.Join(dir, ".gitignore"), prefix)
	}
	for folder := prefix; folder != "."; folder = path.Dir(folder) {
		if ignore.match(folder, true) {
			return true
		}
	}
	for part := range strings.SplitSeq(filepath.ToSlash(dir), "/") {
		if strings.HasPrefix(part, ".") && isSecret(part) {
			return true
		}
	}
	return err != nil || isSecret(name) || ignore.match(path.Join(prefix, filepath.Base(name)), false)
}
