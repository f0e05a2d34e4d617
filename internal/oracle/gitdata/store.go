// Package gitdata owns the reading of git's objects from the files that hold
// them, which are hostile input. It must not know where the files came from.
package gitdata

import (
	"bytes"
	"encoding/binary"
	"io"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Caps on what a store unpacks: of one object, and of all.
const (
	maxObject = 16 << 20
	maxTotal  = 256 << 20
)

// A Store holds the objects of any number of repositories, by their names in hex. The zero value is empty.
type Store struct {
	objects map[string]object
	// asked holds the trees and blobs that have been read.
	asked map[string]bool
	spent int64
}

type object struct {
	kind plumbing.ObjectType
	data []byte
	// partial says that data is only the start.
	partial bool
}

// Add reads a loose object or a pack. It returns the names of the commits in it, and whether those are all.
// The path must match evidence.GitLooseFiles or evidence.GitPackFiles.
func (s *Store) Add(file evidence.GitFile) (commits []string, all bool) {
	if s.objects == nil {
		s.objects, s.asked = map[string]object{}, map[string]bool{}
	}
	if strings.HasSuffix(file.Path, ".pack") {
		return s.addPack(file)
	}
	reader, err := objfile.NewReader(bytes.NewReader(file.Content))
	if err != nil {
		return nil, !file.Truncated // nor can git read it
	}
	defer reader.Close()
	kind, _, err := reader.Header()
	if err != nil {
		return nil, !file.Truncated
	}
	name := path.Base(path.Dir(file.Path)) + path.Base(file.Path)
	if old, known := s.objects[name]; !known || old.partial {
		s.objects[name] = s.read(kind, reader)
	}
	if kind == plumbing.CommitObject {
		commits = []string{name}
	}
	return commits, true
}

func (s *Store) room() int64 { return max(min(maxObject, maxTotal-s.spent), 0) }

func (s *Store) read(kind plumbing.ObjectType, from io.Reader) object {
	room := s.room()
	data, err := io.ReadAll(io.LimitReader(from, room))
	s.spent += int64(len(data))
	return object{kind, data, err != nil || int64(len(data)) == room}
}

// addPack reads as far as it can. go-git's parser takes only a whole pack, and has no cap on what that unpacks to.
func (s *Store) addPack(file evidence.GitFile) (commits []string, all bool) {
	scanner := packfile.NewScanner(bytes.NewReader(file.Content))
	_, count, err := scanner.Header()
	if err != nil {
		return nil, len(file.Content) == 0 && !file.Truncated
	}
	byOffset, pastCommits := map[int64]object{}, false
	keep := func(offset int64, o object) {
		name := plumbing.ComputeHash(o.kind, o.data).String()
		s.objects[name], byOffset[offset] = o, o
		if o.kind == plumbing.CommitObject {
			commits = append(commits, name)
		}
		pastCommits = len(commits) > 0 && (o.kind == plumbing.TreeObject || o.kind == plumbing.BlobObject)
	}
	// A delta's base may come after it.
	var deltas []delta
	resolve := func(d delta) bool {
		base := byOffset[d.OffsetReference]
		if d.Type == plumbing.REFDeltaObject {
			base = s.objects[d.Reference.String()]
		}
		o, ok := s.patch(base, d.data)
		if ok {
			keep(d.Offset, o)
		}
		return ok
	}
	for ; count > 0; count-- {
		header, err := scanner.NextObjectHeader()
		if err != nil || header.Length > s.room() {
			break
		}
		var data bytes.Buffer
		if _, _, err := scanner.NextObject(&data); err != nil {
			break
		}
		s.spent += int64(data.Len())
		if !header.Type.IsDelta() {
			keep(header.Offset, object{kind: header.Type, data: data.Bytes()})
		} else if d := (delta{header, data.Bytes()}); !resolve(d) {
			deltas = append(deltas, d)
		}
	}
	// Git writes the commits first, so the start of a pack has them all once other objects follow.
	all = count == 0 || file.Truncated && pastCommits
	for _, d := range deltas {
		all = resolve(d) && all
	}
	return commits, all
}

type delta struct {
	*packfile.ObjectHeader
	data []byte
}

func (s *Store) patch(base object, delta []byte) (object, bool) {
	// A delta starts with the sizes of its base and of its result.
	_, n := binary.Uvarint(delta)
	size, _ := binary.Uvarint(delta[max(n, 0):])
	if !base.kind.Valid() || base.partial || size > uint64(s.room()) {
		return object{}, false
	}
	data, err := packfile.PatchDelta(base.data, delta)
	s.spent += int64(len(data))
	return object{kind: base.kind, data: data}, err == nil
}

// Blob returns as much of a file's content as is known, and whether that is all.
func (s *Store) Blob(name string) (data []byte, whole bool) {
	o, _ := s.ask(name)
	return o.data, o.kind == plumbing.BlobObject && !o.partial
}
