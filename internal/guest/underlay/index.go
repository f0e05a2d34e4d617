package underlay

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"syscall"
)

// IndexName is the file at the top of a sealed underlay that holds its Index.
const IndexName = ".underlay"

// An Index names an underlay's files by their inodes, so that a sandbox need not visit them to know each under any name.
// It holds the count of the files, then the inode of each and the place of its name, by inode, and then the names,
// each of which ends with a zero.
type Index []byte

const word, record = 8, 16

// Seal makes an underlay ready for sandboxes, unless it is. It gives the files to an owner, or to nobody new if that is -1:
// an overlay lets a sandbox change only files of its own user.
func Seal(dir string, owner int) error {
	indexFile := filepath.Join(dir, IndexName)
	if _, err := os.Lstat(indexFile); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	give := func(name string) error {
		if owner < 0 {
			return nil
		}
		return os.Lchown(name, owner, owner)
	}
	var files [][2]uint64
	var names []byte
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return cmp.Or(err, give(name))
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		files = append(files, [2]uint64{info.Sys().(*syscall.Stat_t).Ino, uint64(len(names))})
		names = append(append(names, strings.TrimPrefix(name, dir)...), 0)
		return give(name)
	})
	if err != nil {
		return err
	}
	slices.SortFunc(files, func(a, b [2]uint64) int { return cmp.Compare(a[0], b[0]) })
	index := binary.LittleEndian.AppendUint64(nil, uint64(len(files)))
	for _, file := range files {
		index = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(index, file[0]), file[1])
	}
	return errors.Join(os.WriteFile(indexFile, append(index, names...), 0o600), give(indexFile))
}

func (x Index) number(at int) uint64 { return binary.LittleEndian.Uint64(x[at:]) }

func (x Index) names() []byte { return x[word+record*x.number(0):] }

// Name returns the path that a file has in a sandbox, or "".
func (x Index) Name(ino uint64) string {
	i, found := sort.Find(int(x.number(0)), func(i int) int { return cmp.Compare(ino, x.number(word+record*i)) })
	if !found {
		return ""
	}
	name, _, _ := bytes.Cut(x.names()[x.number(word+record*i+word):], []byte{0})
	return string(name)
}

// Containing lists the paths that hold a text.
func (x Index) Containing(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range bytes.SplitSeq(x.names(), []byte{0}) {
			if bytes.Contains(name, []byte(text)) && !yield(string(name)) {
				return
			}
		}
	}
}
