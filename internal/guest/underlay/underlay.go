// Package underlay owns the folders of files that are made once a run, and show beneath each sandbox's own.
// A folder stands for the sandbox's root. The package must not know where the files come from.
package underlay

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// endMark names the last entry of a stream, since a tar stream that breaks off between two files looks whole.
const endMark = "."

// Pack writes the folders of these names below dir as one stream.
func Pack(w io.Writer, dir string, tops ...string) error {
	out := tar.NewWriter(w)
	for _, top := range tops {
		err := filepath.WalkDir(dir+"/"+top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return packEntry(out, name, strings.TrimPrefix(name, dir+"/"), entry)
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(out.WriteHeader(&tar.Header{Name: endMark, Typeflag: tar.TypeDir}), out.Flush())
}

func packEntry(out *tar.Writer, source, name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm())}
	switch info.Mode().Type() {
	case fs.ModeDir:
		header.Typeflag = tar.TypeDir
		return out.WriteHeader(header)
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		header.Linkname, err = os.Readlink(source)
		return errors.Join(err, out.WriteHeader(header))
	case 0:
		header.Typeflag, header.Size = tar.TypeReg, info.Size()
	default:
		return fmt.Errorf("/%s was deleted, or is no file, folder or link", name)
	}
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := out.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(out, file)
	return err
}

// Unpack makes a new folder of what Pack wrote. The stream may come from a sandbox, and cannot lead out of the folder.
func Unpack(r io.Reader, dir string) error {
	w, err := Create(dir)
	if err != nil {
		return err
	}
	defer w.Close()
	for in := tar.NewReader(r); ; {
		header, err := in.Next()
		if err != nil {
			return fmt.Errorf("the files broke off: %w", err)
		}
		switch mode := fs.FileMode(header.Mode).Perm(); {
		case header.Name == endMark:
			return nil
		case header.Typeflag == tar.TypeDir:
			err = w.Folder(header.Name, mode)
		case header.Typeflag == tar.TypeSymlink:
			err = w.Symlink(header.Linkname, header.Name)
		default:
			err = w.File(header.Name, mode, func(file io.Writer) error {
				_, err := io.Copy(file, in)
				return err
			})
		}
		if err != nil {
			return err
		}
	}
}

// A Writer fills an underlay, and is safe for concurrent use. It sets each mode outright, whatever the umask is.
type Writer struct{ *os.Root }

// Create makes an empty underlay, which only its owner can enter.
func Create(dir string) (Writer, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return Writer{}, err
	}
	root, err := os.OpenRoot(dir)
	return Writer{root}, err
}

// Folder makes a folder that its owner can always fill and empty.
func (w Writer) Folder(name string, mode fs.FileMode) error {
	if err := w.Mkdir(name, 0o700); err != nil {
		return err
	}
	return w.Chmod(name, mode|0o700)
}

// File makes a new file that its owner can always read.
func (w Writer) File(name string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := w.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Chmod(mode|0o400), file.Close())
}
