package diff

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// The kinds of file that hold git's objects. A loose object starts with its kind's first four letters.
const (
	gitCommit = "comm"
	gitTree   = "tree"
	gitBlob   = "blob"
	gitPack   = "pack"
)

// maxPackStart is what is kept of a pack of the baseline. Git puts the commits first.
const maxPackStart = 256 << 10

// A pack whose name starts so is kept up to maxTreePack. In it a set-up can put all the trees of a large workspace.
const (
	gitTreePack = "pack-trees-"
	maxTreePack = 64 << 20
)

// MayHoldCommit reports whether a change leaves a file in which git may keep a commit.
func MayHoldCommit(change evidence.Change) bool {
	kind := gitKind(change.Path, change.After)
	return kind == gitCommit || kind == gitPack
}

// GitObjects returns the baseline's, with the smallest first where there is no room for all.
func (b *Baseline) GitObjects() *evidence.GitObjects {
	room := map[string]int{gitCommit: 2 << 20, gitPack: 2 << 20, gitTree: 1 << 20, gitBlob: 128 << 10, gitTreePack: maxTreePack}
	files := b.mayHoldObjects()
	names := slices.SortedFunc(maps.Keys(files), func(x, y string) int {
		return cmp.Or(cmp.Compare(files[x].Size, files[y].Size), cmp.Compare(x, y))
	})
	objects, seen := &evidence.GitObjects{}, map[string]bool{}
	for _, name := range names {
		file := files[name]
		kind, inRepository := gitKind(name, file), name[strings.LastIndex(name, "/objects/"):]
		if kind == "" || seen[inRepository] {
			continue
		}
		seen[inRepository] = true
		content := file.Content
		switch {
		case kind == gitPack && strings.HasPrefix(path.Base(name), gitTreePack):
			kind, content = gitTreePack, b.first(name, maxTreePack).Content
		case kind == gitPack:
			content = content[:min(len(content), maxPackStart)]
		}
		room[kind] -= len(content)
		if room[kind] < 0 {
			objects.Partial = objects.Partial || kind == gitCommit || kind == gitPack
			continue
		}
		cut := int64(len(content)) < file.Size
		objects.Files = append(objects.Files, evidence.GitFile{Path: name, Content: content, Truncated: cut})
	}
	return objects
}

// mayHoldObjects returns the files of the start whose names are like those of git's objects.
func (b *Baseline) mayHoldObjects() map[string]*evidence.File {
	files := map[string]*evidence.File{}
	for name, s := range b.files {
		if s.file != nil && strings.Contains(name, "/objects/") {
			files[name] = s.file
		}
	}
	for _, index := range b.under.indexes {
		for name := range index.Containing("/objects/") {
			if !evidence.Matches(nil, evidence.GitPackFiles, name) && !evidence.Matches(nil, evidence.GitLooseFiles, name) {
				continue
			}
			if file := b.first(name, maxPackStart); file != nil {
				files[name] = file
			}
		}
	}
	return files
}

// gitKind returns "" for a file that holds no object.
func gitKind(name string, file *evidence.File) string {
	switch {
	case file == nil || file.Type != evidence.TypeFile || !strings.Contains(name, "/objects/"):
		return ""
	case evidence.Matches(nil, evidence.GitPackFiles, name):
		return gitPack
	case !evidence.Matches(nil, evidence.GitLooseFiles, name):
		return ""
	}
	inflated, err := zlib.NewReader(bytes.NewReader(file.Content))
	if err != nil {
		return ""
	}
	kind, _ := io.ReadAll(io.LimitReader(inflated, int64(len(gitCommit)))) // what is cut short is of no kind
	return string(kind)
}
