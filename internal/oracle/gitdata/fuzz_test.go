package gitdata

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

func deflated(data string) []byte {
	var out bytes.Buffer
	packer := expect.Must(zlib.NewWriterLevel(&out, zlib.HuffmanOnly))
	expect.Must(packer.Write([]byte(data)))
	expect.Must(0, packer.Close())
	return out.Bytes()
}

// A store's excerpt gives the same commits and files as the store.
// A loose object may lie about its name, so a tree may hold itself.
func FuzzStore(f *testing.F) {
	named := func(c string) string { return strings.Repeat(c, 20) }
	tree, blob := named("61"), "some text"
	// The pack holds a blob, and a delta that adds a letter to it.
	sum := plumbing.ComputeHash(plumbing.BlobObject, []byte(blob))
	pack := slices.Concat([]byte("PACK\x00\x00\x00\x02\x00\x00\x00\x02\x39"), deflated(blob),
		[]byte{0x76}, sum[:], deflated("\x09\x0a\x90\x09\x01s"))
	f.Add("objects/63/"+named("63")[2:], "tree "+tree+"\nparent "+named("64")+"\nauthor a <b> 1\n\nWords",
		"100644 a\x00"+string(sum[:])+"40000 b\x00"+named("b")+"160000 c\x00"+named("c"), pack)
	f.Fuzz(func(t *testing.T, name, commit, entries string, pack []byte) {
		if name != path.Clean(name) || !evidence.Matches(nil, evidence.GitLooseFiles, "/r/"+name) {
			return
		}
		loose := func(name, kind, data string) evidence.GitFile {
			return evidence.GitFile{Path: name, Content: deflated(fmt.Sprintf("%s %d\x00%s", kind, len(data), data))}
		}
		read := func(files ...evidence.GitFile) (s *Store, seen []string) {
			s = &Store{}
			var names []string
			for _, file := range files {
				commits, _ := s.Add(file)
				names = append(names, commits...)
			}
			for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
				if c, whole := s.Commit(name); whole {
					added, all := s.Added(c.Tree, nil)
					seen = append(seen, fmt.Sprint(c, all, len(added)))
					for _, entry := range added {
						data, whole := s.Blob(entry.Blob)
						seen = append(seen, fmt.Sprint(string(data), whole))
					}
				}
			}
			return s, seen
		}
		s, seen := read(loose("objects/61/"+tree[2:], "tree", entries), loose(name, "commit", commit),
			evidence.GitFile{Path: "a.pack", Content: pack})
		excerpt, _ := s.Excerpt(s)
		_, again := read(excerpt...)
		expect.Equal(t, "the excerpt", again, seen)
	})
}
