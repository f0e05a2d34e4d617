package image

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// Whatever layers hold, the archive has only the system's folders, each entry after its folder and none below a link.
// The layers are given as lines of a type, a name and a link, since a changed header of tar would fail its checksum.
func FuzzLayers(f *testing.F) {
	f.Add("5 usr\n0 usr/bin/a\n2 bin usr/bin\n1 bin/b usr/bin/a\n2 opt/up ../..\n0 opt/up/etc/ld.so.cache\n6 usr/pipe\n\n" +
		"0 usr/bin/.wh.a\n0 opt/.wh..wh..opq\n2 usr/lib /etc\n0 usr/lib/c\n")
	spool := expect.Must(os.Create(filepath.Join(f.TempDir(), "spool")))
	defer spool.Close()
	f.Fuzz(func(t *testing.T, layers string) {
		expect.NoError(t, spool.Truncate(0))
		files := newTree(spool, limits{bytes: 1 << 20, entries: 1000})
		for layer := range strings.SplitSeq(layers, "\n\n") {
			var packed bytes.Buffer
			out := tar.NewWriter(&packed)
			for line := range strings.Lines(layer) {
				words := append(strings.Fields(line), "0", "", "")
				_ = out.WriteHeader(&tar.Header{Typeflag: words[0][0], Name: words[1], Linkname: words[2], Mode: 0o6777})
			}
			if out.Close() != nil || files.apply(&packed) != nil {
				return
			}
		}
		var archive bytes.Buffer
		buffered := bufio.NewWriter(&archive)
		expect.NoError(t, errors.Join(files.writeSystem(buffered), buffered.Flush()))
		types := map[string]byte{"/": tar.TypeDir}
		expect.NoError(t, eachEntry(&archive, func(h *tar.Header, _ io.Reader) error {
			name := "/" + strings.TrimSuffix(h.Name, "/")
			shown := evidence.Within(name, Folders...) || name == "/etc" || name == LoaderCache && h.Typeflag != tar.TypeSymlink
			linked := h.Typeflag != tar.TypeLink || types["/"+h.Linkname] == tar.TypeReg
			expect.True(t, shown && linked && path.Clean(name) == name && types[name] == 0 &&
				types[path.Dir(name)] == tar.TypeDir && h.Mode&^0o755 == 0, "the archive has %+v", h)
			types[name] = h.Typeflag
			return nil
		}))
	})
}
