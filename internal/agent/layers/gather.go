package layers

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A gatherer takes the user's settings into a Set.
type gatherer struct {
	*Layout
	host   Host
	places *places
	// taken holds the files so far, and size their bytes.
	taken []*taken
	size  int
	// variables holds the names of the variables that hooks and servers read.
	variables map[string]bool
	// credentials holds the names of those that a server may take for one, whatever they are called.
	credentials map[string]bool
	// serverVariables holds the variables of each of the set's servers.
	serverVariables []*tree.Node
	// lists holds what each of the set's notes goes on to name.
	lists map[string][]string
	set   Set
}

// A taken file still has what must not leave the machine.
type taken struct {
	File
	// from is the source that brought it.
	from source
	// root is what the sandbox gets of a file that is parsed, and original what the user wrote.
	root, original *tree.Node
	// data is what the user wrote, and decoyed the same with decoys for its secrets.
	data, decoyed []byte
	// hooks holds those of root, in its order.
	hooks []evidence.Part
}

// Gather reads the files and folders that the user has named, each as [LAYER=]PATH, and the settings of the workspace.
func (l *Layout) Gather(given []string, host Host) (*Set, error) {
	if host.Getenv == nil {
		host.Getenv = func(string) string { return "" }
	}
	var sources []source
	for _, text := range given {
		s, err := l.resolve(text, host)
		if err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	in := &gatherer{Layout: l, host: host, places: l.placesOf(sources, host), variables: map[string]bool{},
		credentials: map[string]bool{}, lists: map[string][]string{}}
	if err := in.read(sources); err != nil {
		return nil, err
	}
	for _, step := range []func() error{in.takePlugins, in.takeNamedFiles, in.findHooks, in.findServers} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	in.findBranch()
	in.set.onHost = func(name string) bool { return slices.ContainsFunc(in.places.outside(name), IsRegular) }
	in.set.originals = in.originals
	in.settleVariables()
	in.keepHooksTrusted()
	in.findIgnored()
	in.findUnusable()
	in.findMode()
	in.findTrust()
	return in.finish()
}

func (l *Layout) placesOf(sources []source, host Host) *places {
	homes, projects := []string{}, []string{host.Workspace}
	for _, s := range sources {
		homes, projects = append(homes, s.home), append(projects, s.root)
	}
	if cmp.Or(projects...) == "" && !isHome(host.Project, host) {
		projects = []string{host.Project}
	}
	return newPlaces(append(homes, host.Home), projects, l.Rooted)
}

// read takes what was named before what only belongs to it, which gives way.
func (in *gatherer) read(sources []source) error {
	for _, s := range sources {
		if err := in.takeNamed(s); err != nil {
			return err
		}
	}
	for _, s := range sources {
		if err := in.takeBelongings(s); err != nil {
			return err
		}
		if s.file == "" && !slices.ContainsFunc(in.taken,
			func(t *taken) bool { return absolute(t.from.folder) == absolute(s.folder) }) {
			for _, name := range in.lists[notText] {
				if strings.HasPrefix(absolute(name), absolute(s.folder)+string(filepath.Separator)) {
					return fmt.Errorf("%s holds no settings, and %s is not UTF-8 text: save it as UTF-8", s.folder, name)
				}
			}
			return fmt.Errorf("%s holds no settings: looked for %s", s.folder, strings.Join(in.lookedFor(s.layer), ", "))
		}
	}
	if in.host.Workspace == "" || len(in.Project) == 0 {
		return nil
	}
	s := source{layer: evidence.LayerProject, root: in.host.Workspace, folder: filepath.Join(in.host.Workspace, in.ProjectFolder()),
		copied: true}
	err := cmp.Or(in.takeSettingsFiles(s, false), in.takeBelongings(s))
	if top, _ := RepositoryOf(absolute(s.root)); err == nil && in.Inherits && top != "" && top != absolute(s.root) &&
		!isHome(top, in.host) {
		return in.takeInherited(source{layer: s.layer, root: top, folder: filepath.Join(top, in.ProjectFolder())})
	}
	return err
}

// takeInherited takes the settings at the top of a repository, of which the workspace is a part.
// The sandbox has one place for both.
func (in *gatherer) takeInherited(top source) error {
	for _, name := range in.Project {
		own, file := in.at(path.Join(evidence.Workspace, name)), filepath.Join(top.root, name)
		if own != nil && exists(file) && absolute(own.Source) != file {
			part := evidence.Part{Kind: evidence.PartFile, Name: own.Name, Layer: top.layer, Source: file}
			in.unused(part, evidence.StateLacking,
				"the workspace has a file of its own at that place; name the top of the repository as the workspace")
		}
	}
	return cmp.Or(in.takeSettingsFiles(top, false), in.takeBelongings(top))
}

func (in *gatherer) lookedFor(layer evidence.Layer) (names []string) {
	for _, target := range in.targets(layer) {
		names = append(names, path.Base(target))
	}
	return append(names, in.Copy...)
}

func (in *gatherer) takeNamed(s source) error {
	if s.file == "" {
		return in.takeSettingsFiles(s, true)
	}
	if exists(s.file + "/.") { // a folder of rules, which are among the belongings
		return nil
	}
	if slices.ContainsFunc(spellings(s.file), in.isLogin) {
		return fmt.Errorf("%s holds stored logins, which never enter a sandbox: name the settings file, %s", s.file,
			path.Base(in.Files[0]))
	}
	target, role := in.targetOf(s)
	if profile, ok := in.profileOf(s); ok {
		if in.set.Profile != "" && in.set.Profile != profile {
			return fmt.Errorf("%s: the profile %s is chosen already, and only one can be", s.file, in.set.Profile)
		}
		in.set.Profile = profile
	}
	return in.take(s, s.file, target, role, true)
}

// profileOf returns the name of the profile that a source's file is.
func (l *Layout) profileOf(s source) (string, bool) {
	if l.Profiles == "" || s.layer != evidence.LayerUser {
		return "", false
	}
	return strings.CutSuffix(filepath.Base(s.file), l.Profiles[1:])
}

// targetOf returns where in the sandbox a lone file goes. One with a name that the CLI does not know becomes its layer's first.
func (l *Layout) targetOf(s source) (string, Role) {
	targets, beside := l.targets(s.layer), path.Join(l.folder(s.layer), s.below())
	_, isProfile := l.profileOf(s)
	switch {
	case isProfile, slices.ContainsFunc(targets, func(target string) bool { return matches(target, beside) }):
		return beside, RoleSettings
	case l.isCompanion(s.below()), s.root != "" && slices.Contains(l.Root, filepath.Base(s.file)) &&
		path.Dir(beside) == evidence.Workspace:
		return beside, l.roleOfCompanion(s.below())
	case s.root != "" && l.rootAbove(beside) == evidence.Workspace:
		return beside, l.roleOfCompanion(strings.TrimPrefix(beside, evidence.Workspace+"/"))
	}
	if folder := l.folderFor(filepath.Base(s.file)); folder != "" {
		return path.Join(l.folder(s.layer), folder, filepath.Base(s.file)), RoleRules
	}
	i := slices.IndexFunc(targets, func(target string) bool { return path.Base(target) == filepath.Base(s.file) })
	return targets[max(i, 0)], RoleSettings
}

// takeSettingsFiles takes those that lie in a folder, each in the layer that its name gives it.
func (in *gatherer) takeSettingsFiles(s source, named bool) error {
	layers := []evidence.Layer{s.layer}
	switch {
	case s.layer == evidence.LayerProject:
		layers = append(layers, evidence.LayerLocal)
	// In a home, the CLI reads neither of the others.
	case s.layer == evidence.LayerUser && s.home == "":
		layers = append(layers, evidence.LayerLocal, evidence.LayerManaged)
	}
	for _, layer := range layers {
		own := s
		own.layer = layer
		for _, target := range in.targets(layer) {
			if layer != s.layer && layer == evidence.LayerManaged && !in.onlyManaged(strings.TrimPrefix(target, in.folder(layer)+"/")) {
				continue
			}
			if err := in.takeTarget(own, target, named); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeTarget takes the files of a source's folder that go to a target, if there are any.
func (in *gatherer) takeTarget(s source, target string, named bool) error {
	found := []string{filepath.Join(s.folder, path.Base(target))}
	if isDropIn(target) {
		found = filesMatching(filepath.Join(s.folder, path.Base(path.Dir(target))), path.Base(target))
	} else if s.root != "" && path.Dir(target) == evidence.Workspace {
		found[0] = filepath.Join(s.root, path.Base(target))
	}
	for _, name := range found {
		if !exists(name) {
			continue
		}
		if slices.ContainsFunc(spellings(name), in.isLogin) {
			return fmt.Errorf("%s holds stored logins, which never enter a sandbox", name)
		}
		if err := in.take(s, name, path.Join(path.Dir(target), filepath.Base(name)), RoleSettings, named); err != nil {
			return err
		}
	}
	return nil
}

func filesMatching(dir, glob string) (names []string) {
	entries, _ := os.ReadDir(dir) // most have no such folder
	for _, entry := range entries {
		if matches(glob, entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	return names
}

// takeBelongings takes what lies beside a source and belongs to it. A file with a name of the user's own
// has nothing beside it, unless it lies where the CLI looks, since it may be one of many in any folder.
func (in *gatherer) takeBelongings(s source) error {
	_, isProfile := in.profileOf(s)
	inPlace := s.home != "" || s.root != ""
	if s.layer == evidence.LayerLocal || s.file != "" && !inPlace && !isProfile && !in.isSettings(filepath.Base(s.file)) {
		return nil
	}
	var err error
	switch {
	case isProfile:
		err = in.takeTarget(s, in.Files[0], false)
	case s.layer == evidence.LayerManaged && s.file != "":
		for _, target := range slices.DeleteFunc(in.targets(s.layer), func(t string) bool { return !isDropIn(t) }) {
			err = cmp.Or(err, in.takeTarget(s, target, false))
		}
		// The rest is the user's, if their settings lie there too.
		if in.onlyManaged(s.below()) && exists(filepath.Join(s.folder, path.Base(in.Files[0]))) && !in.inManagedFolder(s) {
			return err
		}
	case s.home != "":
		in.noteUnread(s)
	}
	in.noteUntried(s)
	for _, glob := range in.Copy {
		err = cmp.Or(err, in.takeCompanions(s, s.folder, glob, in.folder(s.layer)))
	}
	for _, name := range slices.Concat(in.Root, in.Shared) {
		if s.root != "" && s.layer == evidence.LayerProject && (s.file == "" || !strings.Contains(name, ".local.")) {
			err = cmp.Or(err, in.takeCompanions(s, s.root, name, evidence.Workspace))
		}
	}
	if s.home != "" && s.layer == evidence.LayerUser && len(in.Keep) > 0 {
		err = cmp.Or(err, in.takeKept(s))
	}
	return err
}

// noteUnread tells of local settings in a home, where the CLI does not look for them.
func (in *gatherer) noteUnread(s source) {
	for _, local := range in.Local {
		if name := filepath.Join(s.home, local); s.file == "" && exists(name) {
			part := evidence.Part{Kind: evidence.PartFile, Name: path.Join(evidence.Home, local), Layer: evidence.LayerUser, Source: name}
			in.unused(part, evidence.StateIgnored, "the CLI reads local settings only in a project")
		}
	}
}

func (in *gatherer) unused(part evidence.Part, state evidence.State, format string, args ...any) {
	in.set.Unused = append(in.set.Unused, evidence.PartState{Part: part, State: state, Note: fmt.Sprintf(format, args...)})
}

// list adds to the note that starts with these words.
func (in *gatherer) list(words string, items ...string) {
	if in.lists[words] == nil {
		in.set.Notes = append(in.set.Notes, words)
	}
	in.lists[words] = slices.Compact(append(in.lists[words], items...))
}

// at returns the file that goes to a path in the sandbox, or nil.
func (in *gatherer) at(name string) *taken {
	if i := slices.IndexFunc(in.taken, func(t *taken) bool { return t.Name == name }); i >= 0 {
		return in.taken[i]
	}
	return nil
}

// parsed lists the files that have a tree.
func (in *gatherer) parsed() []*taken {
	return slices.DeleteFunc(slices.Clone(in.taken), func(t *taken) bool { return t.root == nil })
}

func (in *gatherer) finish() (*Set, error) {
	slices.SortStableFunc(in.taken, func(a, b *taken) int {
		return slices.Index(evidence.Layers(), a.Layer) - slices.Index(evidence.Layers(), b.Layer)
	})
	for _, t := range in.taken {
		if t.root != nil {
			var err error
			if t.Content, err = in.SyntaxOf(t.Name).Write(t.root); err != nil {
				return nil, fmt.Errorf("%s: %w", t.Source, err)
			}
		}
		in.set.Files = append(in.set.Files, t.File)
	}
	for i, words := range in.set.Notes {
		in.set.Notes[i] += ": " + strings.Join(in.lists[words], ", ")
	}
	return &in.set, nil
}
