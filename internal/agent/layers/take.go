package layers

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/secret"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

const (
	// maxCopied caps the bytes of all settings, since every round gets a copy.
	maxCopied = 16 << 20
	// maxKept caps the file in which a CLI keeps its trust, beside the history of every project.
	maxKept = 256 << 20
)

// take reads one file for a path in the sandbox. If that is taken, a file that the user has named is an error, and any other gives way.
func (in *intake) take(s source, name, target string, role Role, named bool) error {
	if other := in.at(target); other != nil {
		if !named || absolute(other.Source) == absolute(name) {
			return nil
		}
		return fmt.Errorf("%s and %s would both be the %s settings, %s: give one another layer, as in project=%[2]s", other.Source, name, s.layer, target)
	}
	data, err := yamlfile.Read(name)
	if err != nil {
		return err
	}
	raw, isParsed := data, role == RoleSettings || role == RoleRules && path.Ext(target) == ".json"
	if isParsed || path.Ext(target) == ".md" {
		data = yamlfile.Decode(data)
	}
	if isParsed && s.file == "" {
		data = in.syntaxOf(target).orEmpty(data)
		raw = in.syntaxOf(target).orEmpty(raw)
	}
	if !isParsed && !isText(data) {
		in.list("left out of the settings, as it is not text", name)
		return nil
	}
	if in.size += len(data); in.size > maxCopied {
		return fmt.Errorf("%s: the settings are over the limit of %d MiB: name a copy of the settings file alone", name, maxCopied>>20)
	}
	t := &taken{from: s, File: File{Part: evidence.Part{Kind: evidence.PartFile, Name: target, Layer: s.layer, Source: name}, Role: role, Mode: 0o644}}
	if info, err := os.Stat(name); err == nil && !isParsed {
		t.Mode = uint32(info.Mode().Perm()) | 0o600
	}
	swapped := in.swap(name, data)
	if isParsed {
		swapped = in.swapWords(t, raw, swapped)
	}
	t.Text = in.places.text(string(swapped))
	t.Content = t.Text
	if isParsed {
		err = in.parse(t, raw, swapped)
	} else if path.Ext(target) == ".toml" && role == RoleRules {
		_, err = syntaxTOML.read(name, data)
	}
	in.taken = append(in.taken, t)
	return err
}

func isText(data []byte) bool { return utf8.Valid(data) && !bytes.Contains(data, []byte{0}) }

func (in *intake) swap(name string, data []byte) []byte {
	swapped, finds := secret.Swap(name, data)
	for _, find := range finds {
		in.list("decoys stand for the secrets at", fmt.Sprintf("%s:%d", name, find.Line))
	}
	return swapped
}

// swapWords puts a decoy for each random word in a command or an allow rule, where nothing else says what it is.
func (in *intake) swapWords(t *taken, raw, data []byte) []byte {
	original, err := in.syntaxOf(t.Name).read(t.Source, raw)
	if err != nil {
		return data // parse tells of it
	}
	walk(original, nil, func(o *object, at []string) {
		key := at[len(at)-1]
		if key != "command" && key != "args" && key != "allow" && key != "allowed" {
			return
		}
		line := strings.Join(append(texts(o.list(key)), o.text(key)), " ")
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\n\"'():;=,", r) }) {
			if i := bytes.Index(data, []byte(word)); i >= 0 && looksRandom(word) && strings.Count(word, "-")+strings.Count(word, "_") < 2 {
				in.list("decoys stand for the secrets at", fmt.Sprintf("%s:%d", t.Source, 1+bytes.Count(data[:i], []byte("\n"))))
				data = bytes.ReplaceAll(data, []byte(word), []byte(secret.Decoy(word)))
			}
		}
	})
	return data
}

func (in *intake) parse(t *taken, data, swapped []byte) (err error) {
	syntax := in.syntaxOf(t.Name)
	if t.original, err = in.readOwn(syntax, t.Source, data); err != nil {
		return err
	}
	if t.Role == RoleSettings {
		if err := in.check(t.Source, t.original); err != nil {
			return err
		}
	}
	tree, err := syntax.read(t.Source, swapped)
	if err != nil {
		return fmt.Errorf("%w, once its secrets are decoys", err)
	}
	in.adopt(t, tree)
	return nil
}

// adopt gives a file the tree, with the sandbox's paths and without what leads past the gateway.
func (in *intake) adopt(t *taken, tree *object) {
	t.tree, _ = in.places.value(tree, "").(*object)
	if dropped := scrub(t.tree, in.Remove); len(dropped) > 0 {
		in.list("left out of "+t.Source+", as they may hold a key or lead past the gateway", dropped...)
	}
}

// takeKept takes a few keys of the file in which the CLI keeps its trust. Nothing else of it is looked at, since it holds the user's login.
func (in *intake) takeKept(s source) error {
	name := filepath.Join(s.home, strings.TrimPrefix(in.TrustFile, evidence.Home))
	if !isRegular(name) || in.at(in.TrustFile) != nil {
		return nil
	}
	data, err := yamlfile.ReadRegular(name, maxKept)
	if err != nil {
		return err
	}
	kept, err := pick(name, data, in.Keep, in.places.text)
	if err != nil || len(kept.keys) == 0 {
		return err
	}
	text, _ := syntaxJSON.write(kept) // it was JSON
	swapped, finds := secret.Swap(name, []byte(text))
	if len(finds) > 0 {
		in.list("decoys stand for the secrets at", name)
	}
	part := evidence.Part{Kind: evidence.PartFile, Name: in.TrustFile, Layer: s.layer, Source: name}
	t := &taken{from: s, File: File{Part: part, Role: RoleRules, Mode: 0o644}}
	in.taken = append(in.taken, t)
	return in.parse(t, []byte(text), swapped)
}

func roleOfCompanion(name string) Role {
	folder, _, below := strings.Cut(path.Clean("/" + name)[1:], "/")
	switch extension := path.Ext(name); {
	case !below, path.Base(name) == "hooks.json", path.Base(name) == ".mcp.json":
	case extension == ".rules", folder == "policies" && extension == ".toml", isPluginScript(name):
	default:
		return RoleOther
	}
	return RoleRules
}

// takeCompanions takes the files below dir that match a glob, for the same places below a folder of the sandbox.
func (in *intake) takeCompanions(s source, dir, glob, folder string) error {
	if !exists(dir) {
		return nil
	}
	visit := func(name string, entry fs.DirEntry) error {
		source := filepath.Join(dir, name)
		switch hidden := strings.HasPrefix(entry.Name(), ".") && !strings.Contains(glob, entry.Name()) && !isPluginPart(glob, entry.Name()); {
		case entry.IsDir() && (hidden || slices.Contains([]string{"node_modules", "venv", "__pycache__", "logs"}, entry.Name())):
			return doublestar.SkipDir
		case hidden, entry.IsDir(), in.isLogin(name):
			return nil
		case entry.Type() == fs.ModeSymlink && !isRegular(source):
			return in.takeLinkedFolder(s, source, path.Join(folder, name))
		}
		return in.takeCompanion(s, source, path.Join(folder, name), roleOfCompanion(name))
	}
	return doublestar.GlobWalk(os.DirFS(dir), glob, visit, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
}

// takeLinkedFolder follows a link, as the tools that keep dotfiles make them, but none that leads back up.
func (in *intake) takeLinkedFolder(s source, link, target string) error {
	const deepest = 12
	resolved := realPath(link)
	if resolved == "" || sandbox.Within(realPath(filepath.Dir(link)), resolved) || strings.Count(target, "/") > deepest {
		return nil
	}
	entries, _ := os.ReadDir(resolved) // a socket has none
	for _, entry := range entries {
		name, to := filepath.Join(link, entry.Name()), path.Join(target, entry.Name())
		var err error
		switch {
		case strings.HasPrefix(entry.Name(), "."), entry.Name() == "node_modules":
		case isRegular(name):
			err = in.takeCompanion(s, name, to, roleOfCompanion(strings.TrimPrefix(to, in.folder(s.layer)+"/")))
		default:
			err = in.takeLinkedFolder(s, name, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) takeCompanion(s source, name, target string, role Role) error {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // the CLI cannot read it either
	}
	if s.copied && role == RoleOther && !strings.Contains(target, "/agent") {
		return nil
	}
	resolved := realPath(name)
	below, _ := filepath.Rel(absolute(s.folder), absolute(name)) // both are absolute
	linked := resolved != filepath.Join(realPath(s.folder), below) && resolved != filepath.Join(realPath(s.root), filepath.Base(name))
	isOwn := role == RoleRules && path.Ext(name) == path.Ext(resolved) || isScript(resolved) || path.Ext(resolved) == ".md"
	var why string
	switch {
	// A repository may come from anyone, and must not get this machine's files copied.
	case linked && s.root != "" && !sandbox.Within(resolved, realPath(s.root)):
		why = "it is a link that leads out of the repository"
	case in.isLogin(resolved), !isOwn && (linked || in.isPrivate(name)):
		why = "it may hold keys"
	case info.Size() > yamlfile.MaxSize:
		why = "it is too large"
	default:
		return in.take(s, name, target, role, false)
	}
	if role == RoleRules && path.Ext(name) != ".md" {
		in.unused(evidence.Part{Kind: evidence.PartFile, Name: target, Layer: s.layer, Source: name}, evidence.StateLacking, "%s; put a copy in its place", why)
	}
	in.list("left out of the settings, as "+why, name)
	return nil
}

func (in *intake) isPrivate(name string) bool { return in.host.Private != nil && in.host.Private(name) }

// realPath returns "" if nothing is there.
func realPath(name string) string {
	resolved, _ := filepath.EvalSymlinks(absolute(name))
	return resolved
}

var fileReference = regexp.MustCompile(`\{file:([^}]+\.(?:md|txt))\}`)

// takeNamedFiles takes the files and folders that settings name, such as policies and instructions.
func (in *intake) takeNamedFiles() (err error) {
	for _, t := range in.parsed() {
		walk(t.tree, nil, func(o *object, at []string) {
			key := at[len(at)-1]
			var names []string
			for _, reference := range fileReference.FindAllStringSubmatch(o.text(key), -1) {
				names = append(names, reference[1])
			}
			if slices.ContainsFunc(in.Names, func(dotted string) bool { return matchesKeys(dotted, at) }) {
				names = append(texts(o.list(key)), o.text(key))
			}
			for _, name := range names {
				err = cmp.Or(err, in.takeNamedFile(t, name))
			}
		})
	}
	return err
}

// takeNamedFile looks for a relative name beside the settings file, and in the workspace.
func (in *intake) takeNamedFile(by *taken, name string) (err error) {
	for _, target := range resolveIn(name, path.Dir(by.Name), evidence.Workspace) {
		found := in.onHost(by.from, target)
		if found == "" {
			continue
		}
		if !isRegular(found) {
			for _, file := range filesMatching(found, "*.toml") {
				err = cmp.Or(err, in.take(by.from, file, path.Join(target, filepath.Base(file)), RoleRules, false))
			}
		} else if !in.isLogin(found) && slices.Contains([]string{".md", ".txt", ".toml", ".json"}, path.Ext(found)) && !in.isPrivate(found) {
			err = cmp.Or(err, in.take(by.from, found, target, RoleOther, false))
		}
	}
	return err
}

// resolveIn returns a path in the sandbox or, for a relative one, that in each of the folders.
func resolveIn(name string, folders ...string) (names []string) {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = path.Join(evidence.Home, rest)
	}
	if path.IsAbs(name) {
		return []string{path.Clean(name)}
	}
	for _, folder := range folders {
		if name != "" {
			names = append(names, path.Join(folder, name))
		}
	}
	return slices.Compact(names)
}

// onHost returns the file or folder of this machine that a source means by a path in the sandbox, or nothing.
func (in *intake) onHost(s source, target string) string {
	names := in.places.outside(target)
	if rest, ok := strings.CutPrefix(target, in.folder(s.layer)+"/"); ok && in.folder(s.layer) != evidence.Workspace {
		names = slices.Insert(names, 0, filepath.Join(s.folder, rest))
	} else if rest, ok := strings.CutPrefix(target, evidence.Workspace+"/"); ok && s.root != "" {
		names = slices.Insert(names, 0, filepath.Join(s.root, rest))
	}
	// A hook may go by the top of the repository, of which the project is only a folder.
	if top, _ := repositoryOf(absolute(s.root)); s.root != "" && top != "" && strings.HasPrefix(target, evidence.Workspace+"/") {
		names = append(names, top+strings.TrimPrefix(target, evidence.Workspace))
	}
	if i := slices.IndexFunc(names, exists); i >= 0 {
		return names[i]
	}
	return ""
}

func texts(list []any) (all []string) {
	for _, item := range list {
		if text, ok := item.(string); ok {
			all = append(all, text)
		}
	}
	return all
}
