package image

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"path"
	"time"
)

// kept reports whether the Archive holds a node.
func kept(name string, n *node) bool {
	switch {
	case name == "/etc", name == "/opt":
		return n.children != nil
	case name == LoaderCache:
		// The guest reads it while still in the host's root, where a link would lead to the host's files.
		return n.file != nil
	case path.Dir(name) == "/":
		return shown(name) && n.file == nil
	}
	return shown(name)
}

// writeSystem writes what Archive promises.
func (t *tree) writeSystem(w *bufio.Writer) error {
	out, written := tar.NewWriter(w), map[*file]string{}
	err := t.root.walk("", func(name string, n *node) error {
		if !kept(name, n) {
			return nil
		}
		header := &tar.Header{Name: name[1:], Mode: 0o755, ModTime: time.Unix(0, 0)}
		switch {
		case n.children != nil:
			header.Typeflag, header.Name = tar.TypeDir, header.Name+"/"
		case n.link != "":
			header.Typeflag, header.Linkname = tar.TypeSymlink, n.link
		case written[n.file] != "":
			header.Typeflag, header.Linkname = tar.TypeLink, written[n.file]
		default:
			header.Typeflag, header.Size, written[n.file] = tar.TypeReg, n.file.size, header.Name
		}
		if n.file != nil {
			if header.ModTime = n.file.modified; !n.file.executable {
				header.Mode = 0o644
			}
		}
		if err := out.WriteHeader(header); err != nil || header.Size == 0 {
			return err
		}
		_, err := io.Copy(out, io.NewSectionReader(t.spool, n.file.offset, n.file.size))
		return err
	})
	return errors.Join(err, out.Close())
}
