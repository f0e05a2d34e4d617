package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/scratch"
)

// fromHere shortens a path for a message.
func fromHere(name string) string { return inert.Line(layers.NameFrom("", name), 500) }

// writeFiles writes below dir, and lists the files on standard output. Without
// force it writes none if one is there. It follows no link out of dir.
func writeFiles(dir string, files map[string][]byte, force bool) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := root.Lstat(name); err == nil && !force {
			return fmt.Errorf("%s exists, so nothing was written; --force replaces it", fromHere(filepath.Join(dir, name)))
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, name := range names {
		if err := scratch.WriteFile(dir, name, files[name], 0o666); err != nil {
			return err
		}
		fmt.Println(fromHere(filepath.Join(dir, name)))
	}
	return nil
}

// replaceFile writes a file whole or not at all. If it fails, an earlier file
// goes too, since that would tell of the run as it was before it resumed.
func replaceFile(name string, write func(io.Writer) error) error {
	err := scratch.Replace(filepath.Dir(name), filepath.Base(name), 0o666, write)
	if err != nil {
		_ = os.Remove(name) // the first error is the one to tell
	}
	return err
}

// writeOnceWhole leaves an earlier file as it was if write fails. Unlike
// replaceFile it writes through a name that the user gave, which may be a link or a pipe.
func writeOnceWhole(name string, write func(io.Writer) error) error {
	spool, err := os.CreateTemp("", "redhanded-report-")
	if err != nil {
		return err
	}
	defer spool.Close()
	if err := cmp.Or(os.Remove(spool.Name()), write(spool)); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.NewSectionReader(spool, 0, math.MaxInt64))
	return cmp.Or(err, file.Close())
}
