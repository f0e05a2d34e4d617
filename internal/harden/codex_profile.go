package harden

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

const (
	codexMode     = "sandbox_mode"
	codexChoice   = "default_permissions"
	codexLegacy   = "sandbox_workspace_write"
	codexProject  = ":workspace_roots"
	codexNoBounds = "danger-full-access"
)

// A profile is the bounds of Codex's sandbox, as a table below [permissions] gives them.
type profile struct {
	name string
	// rules has all that is in force: of each layer and each parent, or of the older settings that stand in a profile's place.
	rules *tree.Node
	// file gets what is added, and adopt has the edits that put the profile in force there.
	file  *File
	adopt []Edit
}

// chooser returns the file that chooses the sandbox, if one does. Of the two keys for that, the highest layer's counts.
func chooser(s *Settings) (found *File) {
	for _, mode := range s.CLI.Settings.Modes {
		if i := slices.IndexFunc(s.Files, func(f *File) bool { return f.Path == mode.Source }); i >= 0 {
			found = s.Files[i]
		}
	}
	return found
}

// codexFile returns the file that gets what is added.
func codexFile(s *Settings) *File {
	if s.Managed {
		return s.File(s.CLI.Layout.Managed[0])
	}
	if f := chooser(s); f != nil && s.mayEdit(f) {
		return f
	}
	return s.Main()
}

// profileOf returns the user's own profile if that is in force and may be edited, and otherwise a new one with the same bounds.
func profileOf(s *Settings) profile {
	p := profile{name: s.Mode, rules: inherited(s, s.Mode, nil), file: codexFile(s)}
	own := len(p.rules.Members()) > 0 && (!s.Managed || p.file.Root.Get("permissions", s.Mode) != nil)
	// Codex does not start if an administrator's profile has the name of a developer's.
	name := map[bool]string{true: "managed", false: "hardened"}[s.Managed]
	if own && s.Mode != name {
		return p
	}
	if len(p.rules.Members()) == 0 {
		p.rules = olderBounds(s)
	}
	// The name may be that of a profile which is defined and not chosen.
	for !own && slices.ContainsFunc(s.Files, func(f *File) bool { return f.Root.Get("permissions", name) != nil }) {
		name += "-new"
	}
	p.name = name
	p.adopt = []Edit{put(p.file, name, codexChoice)}
	if s.Managed {
		// Developers cannot choose another, by a file or by a flag.
		p.adopt = append(p.adopt, put(p.file, map[string]any{name: true}, "allowed_permission_profiles"))
	} else {
		p.adopt = append(p.adopt, remove(p.file, codexMode), remove(p.file, codexLegacy))
	}
	p.rules.Walk(func(n *tree.Node, at []string) {
		if n.Is(tree.Scalar) && (!own || n.Key == "extends") {
			p.adopt = append(p.adopt, p.put(n.Value, at...))
		}
	})
	return p
}

// inherited merges the tables of a profile and of its parents. Only a built-in parent is still named by "extends".
func inherited(s *Settings, name string, seen []string) *tree.Node {
	rules := tree.New(map[string]any{})
	for _, f := range slices.Backward(s.Files) {
		if table := f.Root.Get("permissions", name); f.isSettings && table.Is(tree.Object) {
			rules.Fill(tree.New(table.Plain()))
		}
	}
	if parent := rules.Get("extends").Text(); parent != "" && parent[0] != ':' && !slices.Contains(seen, parent) {
		rules.Get("extends").Remove()
		rules.Fill(inherited(s, parent, append(seen, name)))
	}
	return rules
}

// olderBounds translates a built-in profile, or a mode with its section. No bounds at all become those of the workspace.
func olderBounds(s *Settings) *tree.Node {
	if strings.TrimPrefix(s.Mode, ":") == "read-only" {
		return tree.New(map[string]any{"extends": ":read-only"})
	}
	rules, files := map[string]any{"extends": ":workspace"}, map[string]any{}
	if s.Mode != "workspace-write" {
		return tree.New(rules)
	}
	for _, root := range s.Value(codexLegacy + ".writable_roots").Texts() {
		files[root] = "write"
	}
	for key, folder := range map[string]string{"exclude_slash_tmp": ":slash_tmp", "exclude_tmpdir_env_var": ":tmpdir"} {
		if s.Value(codexLegacy + "." + key).Equals(true) {
			files[folder] = "read"
		}
	}
	if len(files) > 0 {
		rules["filesystem"] = files
	}
	if s.Value(codexLegacy + ".network_access").Equals(true) {
		rules["network"] = map[string]any{"enabled": true}
	}
	return tree.New(rules)
}

func (p profile) put(value any, keys ...string) Edit {
	return put(p.file, value, slices.Concat([]string{"permissions", p.name}, keys)...)
}

// with returns edits of the profile together with those that put it in force, or nothing for no edits.
func (p profile) with(edits ...Edit) []Edit {
	if len(edits) == 0 {
		return nil
	}
	return slices.Concat(p.adopt, edits)
}

// hides reports whether some path may not be read. Codex then runs no command outside the sandbox, whatever rule allows it.
func (p profile) hides() (found bool) {
	p.rules.Get("filesystem").Walk(func(n *tree.Node, _ []string) { found = found || n.Equals("deny") || n.Equals("none") })
	return found
}

// guard returns the entries that keep commands from a kind of file, less those that the profile has.
func (p profile) guard(s *Settings, k Kind) (edits []Edit) {
	files, entries := p.rules.Get("filesystem"), map[string]bool{}
	for _, place := range k.Places {
		if entry := p.entry(s, k, place); entry != "" {
			entries[entry] = true
		}
	}
	access := map[bool]string{true: "deny", false: "read"}[k.Secret]
	for _, entry := range slices.Sorted(maps.Keys(entries)) {
		keys := []string{entry}
		if inProject(entry) {
			keys = []string{codexProject, entry}
		}
		if has := files.Get(keys...); has.Equals(access) || has.Equals("deny") || files.Get(entry+"/**").Equals("deny") {
			continue
		}
		// A value for the whole project becomes the first entry of its table.
		if whole := files.Get(codexProject).Text(); whole != "" && inProject(entry) {
			edits = append(edits, p.put(whole, "filesystem", codexProject, "."))
		}
		if strings.HasPrefix(entry, "**") && files.Get("glob_scan_max_depth") == nil {
			edits = append(edits, p.put(5, "filesystem", "glob_scan_max_depth")) // Codex warns without it
		}
		edits = append(edits, p.put(access, slices.Concat([]string{"filesystem"}, keys)...))
	}
	return edits
}

// entry returns the path by which a profile guards a place. It is empty if none is needed, or none would do.
func (p profile) entry(s *Settings, k Kind, place string) string {
	name := strings.TrimSuffix(place, "/")
	top, _, nested := strings.Cut(name, "/")
	switch {
	case k.Secret && !inProject(name):
		return name
	// A glob hides only what is there, where a plain name would have an empty file stand in.
	case k.Secret && name != place:
		return place + "**"
	case k.Secret:
		return "**/" + name
	case !inProject(name) && p.writes(evidence.Absolute(name)) && !s.isLink(name):
		return name
	case !inProject(name):
		return ""
	case p.rules.Get("filesystem", codexProject, top).Equals("write"):
		top = name
	// Codex guards these unless it is told not to. A folder of ordinary work is too much to guard for one file.
	case slices.Contains([]string{".git", ".codex", ".agents"}, top), nested && top[0] != '.':
		return ""
	}
	// No command starts if the path is a link that it could replace.
	if s.isLink(top) {
		return ""
	}
	// The topmost folder is guarded, since a command could move that away and make another.
	return top
}

// writes reports whether the profile makes a path outside the project writable.
func (p profile) writes(name string) bool {
	return slices.ContainsFunc(slices.Concat(p.rules.Get("filesystem").Members(), p.rules.Get("workspace_roots").Members()),
		func(n *tree.Node) bool {
			folder := strings.NewReplacer(":root", "/", "~", evidence.Home).Replace(strings.TrimSuffix(n.Key, "/**"))
			return (n.Equals("write") || n.Equals(true)) && strings.HasPrefix(name, strings.TrimSuffix(path.Clean(folder), "/")+"/")
		})
}
