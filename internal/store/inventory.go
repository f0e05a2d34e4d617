package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
)

// An Inventory holds the SHA-256 of the manifest and of each file under
// trials/, by path. It is "" for what is no regular file, such as a link.
type Inventory map[string]string

// Inventory reads all of the run's files.
func (r *Run) Inventory() (Inventory, error) {
	files, root := Inventory{}, os.DirFS(r.Dir)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch top := path.Dir(name) == "."; {
		case err != nil || name == ".":
		case top && name != ManifestFile && name != "trials":
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			files[name], err = digestFile(root, name)
		case !entry.IsDir():
			files[name] = ""
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Dir, err)
	}
	return files, nil
}

func digestFile(root fs.FS, name string) (string, error) {
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), errors.Join(err, file.Close())
}

// Digest stands for the whole run. It is the SHA-256 of what sha256sum prints
// for the files in the order of their paths, so it can be checked without us.
func (files Inventory) Digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%s  %s\n", files[name], name)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
