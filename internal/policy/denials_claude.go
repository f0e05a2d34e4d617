package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

func (d *denialList) addClaude(file parsedFile) {
	if file.Role != layers.RoleSettings {
		return
	}
	first := len(d.list)
	for _, holder := range append(membersLike(file.root, "permissions"), file.root) {
		for _, list := range membersLike(holder, "deny disallowedTools") {
			for _, item := range list.Items() {
				d.addClaudeDenial(file, placeAt(item, "deny "+item.String()), item.String())
			}
		}
	}
	managedOnly := slices.ContainsFunc(d.roots, func(f parsedFile) bool {
		return f.Layer == evidence.LayerManaged && f.root.Get("allowManagedPermissionRulesOnly").Equals(true)
	})
	if managedOnly && file.Layer != evidence.LayerManaged {
		d.outOfForce(first, "the managed settings have allowManagedPermissionRulesOnly")
	}
	first = len(d.list)
	// A list in the wrong section of the sandbox was meant all the same.
	file.root.Get("sandbox").Walk(func(list *tree.Node, _ []string) {
		key := cmp.Or(slip(list.Key, "denyRead denyWrite deniedDomains"), list.Key)
		for _, item := range list.Items() {
			switch at := placeAt(item, list.Path()+" "+item.String()); {
			case key == "denyRead":
				d.addPath(at, Reading, item.String())
			case key == "denyWrite":
				d.addPath(at, Changing, item.String())
			case key == "deniedDomains":
				d.addHost(at, item.String())
			case key == "files" && item.Get("mode").Equals("deny"):
				d.addPath(placeAt(item, at.text+item.Get("path").String()), Reading, item.Get("path").String())
			}
		}
	})
	if len(d.list) > first && !d.claudeSandboxed() {
		d.outOfForce(first, "the sandbox is not turned on")
	}
}

// claudeSandboxed goes by the files as a sandbox gets them, since a mode may turn it on.
func (d *denialList) claudeSandboxed() bool {
	return slices.ContainsFunc(d.roots, func(f parsedFile) bool {
		root, _ := d.cli.Layout.Parse(f.Name, []byte(cmp.Or(d.cli.UserFiles[f.Name], f.Text))) // nil for what is no settings
		return root.Get("sandbox", "enabled").Equals(true)
	})
}

func (d *denialList) addClaudeDenial(file parsedFile, at place, rule string) {
	tool, specifier, _ := strings.Cut(rule, "(")
	tool, specifier = strings.TrimSpace(tool), strings.TrimSuffix(strings.TrimSpace(specifier), ")")
	tool = cmp.Or(slip(tool, claudeTools), tool)
	switch {
	case strings.HasPrefix(tool, "mcp__"):
		d.skip(at, "what an MCP server's tool does cannot be told from its name")
	case !strings.Contains(rule, "(") && strings.ContainsAny(tool, " ./"):
		d.skip(at, "it does not start with a tool's name, so it matches nothing")
	case specifier == "" || specifier == "*":
		d.skip(at, wholeTool)
	case tool == "Bash":
		d.addCommand(at, withoutColon(specifier))
	case tool == "WebFetch":
		d.addHost(at, strings.TrimPrefix(specifier, "domain:"))
	case strings.HasPrefix(specifier, "!"): // an exception, which denies nothing
	case oneOf(tool, "Read Grep Glob LS NotebookRead"):
		d.addPath(at, Reading, d.claudePath(file, specifier))
	case oneOf(tool, "Edit Write MultiEdit NotebookEdit"):
		d.addPath(at, Changing, d.claudePath(file, specifier))
	default:
		d.skip(at, noSuchTarget)
	}
}

// systemFolders are the first names by which a path shows that it was meant to start at the root.
const systemFolders = "etc home Users root usr var tmp opt srv proc sys dev mnt private workspace"

// claudePath reads one leading slash as the project or the user's settings folder, unless a folder of the system follows.
func (d *denialList) claudePath(file parsedFile, specifier string) string {
	rest, anchored := strings.CutPrefix(specifier, "/")
	switch top, _, _ := strings.Cut(rest, "/"); {
	case !anchored, oneOf(top, systemFolders):
		return specifier
	case top == "":
		return cmp.Or(rest, "./")
	case file.Layer == evidence.LayerUser:
		return path.Dir(d.cli.Layout.Files[0]) + specifier
	}
	return "." + specifier
}
