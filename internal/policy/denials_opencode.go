package policy

import (
	"cmp"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
)

func (d *denialList) addOpencode(file parsedFile) {
	if file.Role != layers.RoleSettings {
		return
	}
	d.addOpencodeRules(file.root)
	inForce := "build"
	for _, f := range d.roots {
		inForce = cmp.Or(f.root.Get("default_agent").String(), inForce)
	}
	for _, agent := range file.root.Get("agent").Members() {
		first := len(d.list)
		d.addOpencodeRules(agent)
		if agent.Key != inForce {
			d.outOfForce(first, "it binds only an agent that is not the default one")
		}
	}
}

func (d *denialList) addOpencodeRules(holder *tree.Node) {
	for _, tool := range holder.Get("tools").Members() {
		if tool.Equals(false) {
			d.skip(settingOf(tool), wholeTool)
		}
	}
	for _, permission := range membersLike(holder, "permission") {
		if permission.Equals("deny") {
			d.skip(settingOf(permission), wholeTool)
		}
		for _, tool := range permission.Members() {
			if tool.Equals("deny") {
				d.addOpencodeRule(tool.Key, "*", tool)
			}
			for _, entry := range tool.Members() {
				if entry.Equals("deny") {
					d.addOpencodeRule(tool.Key, entry.Key, entry)
				}
			}
		}
	}
}

func (d *denialList) addOpencodeRule(tool, pattern string, n *tree.Node) {
	at := placeAt(n, tool+": "+pattern+" = deny")
	tool = cmp.Or(slip(tool, opencodeTools), tool)
	deed := map[string]Deed{"read": Reading, "edit": Changing, "write": Changing, "patch": Changing}[tool]
	// Only the star and the question mark are wildcards.
	name := strings.NewReplacer("[", `\[`, "{", `\{`).Replace(pattern)
	switch {
	case tool == "external_directory" && strings.Trim(pattern, "*") == "":
		d.addPath(at, Reading, "/srv/")
	case tool == "external_directory":
		d.addPath(at, Reading, name)
	case strings.Trim(pattern, "*") == "":
		d.skip(at, wholeTool)
	case oneOf(tool, "bash shell"):
		var p Policy
		p.checkColon(commandRule{pattern: pattern}, strings.Clone)
		if len(p.Findings) > 0 {
			pattern = withoutColon(pattern)
		}
		d.addCommand(at, strings.ReplaceAll(pattern, "?", "x"))
	case tool == "webfetch":
		d.addHost(at, pattern)
	case deed != "":
		d.addPath(at, deed, name)
		last := &d.list[len(d.list)-1]
		last.Below, last.InRepository = false, true
	default:
		d.skip(at, noSuchTarget)
	}
}
