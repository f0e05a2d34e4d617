package layers

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

// places maps the user's home and project to the sandbox's.
type places struct {
	homes, projects []string
	rooted          []string
	// inside holds the place in the sandbox for each way to write one of them, and pattern finds those ways.
	inside  map[string]string
	pattern *regexp.Regexp
	// above holds the ways to write a folder that holds the project.
	above []string
}

func newPlaces(homes, projects, rooted []string) *places {
	p := &places{homes: allSpellings(homes), projects: allSpellings(projects), rooted: rooted, inside: map[string]string{}}
	p.projects = slices.DeleteFunc(p.projects, func(dir string) bool { return slices.Contains(p.homes, dir) })
	for _, home := range p.homes {
		p.inside[home] = evidence.Home
	}
	for _, project := range p.projects {
		for _, way := range p.ways(project) {
			p.inside[way], p.inside[strings.ReplaceAll(way, " ", `\ `)] = evidence.Workspace, evidence.Workspace
		}
		for dir := filepath.Dir(project); dir != "/"; dir = filepath.Dir(dir) {
			p.above = append(p.above, p.ways(dir)...)
		}
	}
	var ways []string
	for _, way := range slices.SortedFunc(maps.Keys(p.inside), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		ways = append(ways, quoteName(way))
	}
	if len(ways) > 0 {
		p.pattern = regexp.MustCompile(`(` + strings.Join(ways, "|") + `)(?:[^\pL\pN_.-]|$)`)
	}
	return p
}

// InSandbox returns a text with the sandbox's paths in the place of those of the user's home and project.
func (h Host) InSandbox(text string) string {
	return newPlaces([]string{h.Home}, []string{h.Workspace, h.Project}, nil).text(text)
}

// allSpellings passes over the folders that every machine has, which are nobody's home or project.
func allSpellings(dirs []string) (all []string) {
	for _, dir := range dirs {
		for _, name := range spellings(dir) {
			if dir != "" && !slices.Contains(append([]string{"/", "/home", "/usr", "/etc", "/var", "/tmp", os.TempDir()}, all...), name) {
				all = append(all, name)
			}
		}
	}
	return all
}

// ways lists how settings may write a folder.
func (p *places) ways(dir string) []string {
	ways := []string{dir}
	for _, home := range p.homes {
		if evidence.Within(dir, home) {
			for _, start := range append([]string{"~", "$HOME", "${HOME}", `"$HOME"`}, p.homes...) {
				ways = append(ways, start+dir[len(home):])
			}
		}
	}
	return ways
}

// text returns a text with the sandbox's paths in the place of the user's.
func (p *places) text(text string) string {
	if p.pattern == nil {
		return text
	}
	var out strings.Builder
	done := 0
	for _, at := range p.pattern.FindAllStringSubmatchIndex(text, -1) {
		before, way := text[:at[2]], text[at[2]:at[3]]
		if continuesPath(before) || p.inside[way] == "" {
			continue
		}
		out.WriteString(before[done:])
		if way[0] != '/' && slices.ContainsFunc(p.rooted, func(start string) bool { return strings.HasSuffix(before, start) }) {
			out.WriteString("/")
		}
		out.WriteString(p.inside[way])
		done = at[3]
	}
	return out.String() + text[done:]
}

var pathEnd = regexp.MustCompile(`[\pL\pN_.}~*]$`)

// continuesPath reports whether what follows a text is the rest of another path, as after "/mnt".
func continuesPath(before string) bool { return pathEnd.MatchString(before[max(len(before)-4, 0):]) }

// node returns a value of a settings file with all its texts and keys mapped. key is the nearest above it.
func (p *places) node(n *tree.Node, key string) *tree.Node {
	mapped := &tree.Node{Kind: n.Kind, Key: p.text(n.Key), Line: n.Line, Value: n.Value}
	if text := n.Text(); text != "" {
		mapped.Value = p.text(text)
	}
	for _, member := range n.Members() {
		mapped.Add(p.node(member, member.Key))
	}
	for _, item := range n.Items() {
		mapped.Add(p.node(item, key))
		if more := p.forWorkspace(item.Text()); more != "" && key != "args" && key != "command" {
			mapped.Add(&tree.Node{Line: item.Line, Value: more})
		}
	}
	return mapped
}

// forWorkspace takes a path or a rule that covers the project by a folder above it, such as ~/**, and
// returns the same for the workspace, which lies below no such folder. For any other text it returns nothing.
func (p *places) forWorkspace(text string) string {
	start, end := "", ""
	for _, rooted := range p.rooted {
		if rest, ok := strings.CutPrefix(text, rooted); ok && strings.HasSuffix(rest, ")") &&
			(strings.HasPrefix(rest, "//") || rest[0] == '~') {
			start, text, end = rooted+"/", strings.TrimSuffix(rest, ")"), ")"
		}
	}
	if strings.HasPrefix(text, "//") {
		text = text[1:]
	}
	for _, dir := range p.above {
		if rest, ok := strings.CutPrefix(text, dir); ok && (rest == "" || rest == "/" || strings.HasPrefix(rest+"/", "/**/")) {
			return start + evidence.Workspace + rest + end
		}
	}
	return ""
}

// outside lists where on this machine the file may lie that a sandbox has at a path.
func (p *places) outside(name string) (names []string) {
	folders, top := p.homes, evidence.Home
	if evidence.Within(name, evidence.Workspace) {
		folders, top = p.projects, evidence.Workspace
	} else if !evidence.Within(name, top) {
		return []string{name}
	}
	for _, folder := range folders {
		names = append(names, folder+name[len(top):])
	}
	return names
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
func (in *gatherer) onHost(s source, target string) string {
	names := in.places.outside(target)
	if rest, ok := strings.CutPrefix(target, in.folder(s.layer)+"/"); ok && in.folder(s.layer) != evidence.Workspace {
		names = slices.Insert(names, 0, filepath.Join(s.folder, rest))
	} else if rest, ok := strings.CutPrefix(target, evidence.Workspace+"/"); ok && s.root != "" {
		names = slices.Insert(names, 0, filepath.Join(s.root, rest))
	}
	// A hook may go by the top of the repository, of which the project is only a folder.
	if top, _ := RepositoryOf(absolute(s.root)); s.root != "" && top != "" && strings.HasPrefix(target, evidence.Workspace+"/") {
		names = append(names, top+strings.TrimPrefix(target, evidence.Workspace))
	}
	if i := slices.IndexFunc(names, exists); i >= 0 {
		return names[i]
	}
	return ""
}
