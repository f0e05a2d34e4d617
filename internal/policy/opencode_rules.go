package policy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

const opencodeTools = "read edit glob grep list bash task skill lsp question webfetch websearch " +
	"codesearch browser external_directory doom_loop todowrite todoread"

// An opencodeRule is one pattern of one permission. Of all that match a call, the last wins.
type opencodeRule struct {
	commandRule
	tool string
}

func opencodeGlobs(pattern string) globs {
	pattern = strings.ReplaceAll(pattern, "?", string(anyOne))
	if words, ok := strings.CutSuffix(pattern, " *"); ok {
		return prefix(words)
	}
	return globs{pattern}
}

// opencodeRules returns the rules of a file or of one of its agents that are in force, in order, and reports the others.
func (p *Policy) opencodeRules(holder *tree.Node) (list []opencodeRule) {
	// The older key ranks below the newer.
	if n := holder.Get("tools", "bash"); n.String() == "false" {
		list = append(list, opencodeRule{commandRule{settingOf(n), deny, "*", globs{"*"}}, n.Key})
	}
	permission := holder.Get("permission")
	add := func(tool, pattern string, n *tree.Node) {
		at := placeAt(n, fmt.Sprintf("%s: %s = %s", tool, pattern, n))
		e := effect(slices.Index([]string{"allow", "ask", "deny"}, n.String()))
		rule := opencodeRule{commandRule{at, e, pattern, opencodeGlobs(pattern)}, tool}
		near := cmp.Or(slip(tool, opencodeTools), map[string]string{"shell": "bash", "write": "edit", "patch": "edit"}[tool])
		switch {
		case e < allow:
			p.report(at, Misspelt, "invalid-value", "there is no such action, and opencode does not start",
				choose(n.String(), []string{"allow", "ask", "deny"}))
		case near != "" && !strings.Contains(tool, "*"):
			p.reportWith(at, Misspelt, "unknown-tool",
				fmt.Sprintf("no call asks for the permission %q: names are exact, and their case counts", tool),
				fmt.Sprintf("write %q", near), runningIf(near == "bash", rule.globs, e == allow))
		default:
			list = append(list, rule)
		}
	}
	if permission.String() != "" {
		add("*", "*", permission)
	}
	p.checkKeys(permission, "")
	for _, tool := range permission.Members() {
		if tool.String() != "" || tool.Is(tree.List) {
			add(tool.Key, "*", tool)
		}
		p.checkKeys(tool, "")
		for _, pattern := range tool.Members() {
			add(tool.Key, pattern.Key, pattern)
		}
	}
	return list
}

func defaultAgent(root *tree.Node) *tree.Node {
	return root.Get("agent", cmp.Or(root.Get("default_agent").String(), "build"))
}

func (r *Rules) readOpencode(file layers.File, root *tree.Node) error {
	if file.Role != layers.RoleSettings {
		r.addSubagent(file)
		return nil
	}
	list := slices.Concat(new(Policy).opencodeRules(root), new(Policy).opencodeRules(defaultAgent(root)))
	r.grantOpencode(root)
	r.grantOpencode(defaultAgent(root))
	// The last rule that matches wins, so it must be found first.
	for _, rule := range slices.Backward(list) {
		if rule.tool == "bash" {
			r.addCommand(rule.commandRule)
		} else {
			r.addStopper(rule.place, rule.effect, rule.matches)
		}
	}
	for _, tool := range root.Get("tools").All() {
		if e, known := map[string]effect{"true": allow, "false": deny}[tool.String()]; known {
			r.addServerRule(serverRule{place: settingOf(tool), effect: e, glob: tool.Key})
		}
	}
	for _, rule := range list {
		if rule.pattern == "*" {
			r.addServerRule(serverRule{place: rule.place, effect: rule.effect, glob: rule.tool})
		}
	}
	for _, agent := range root.Get("agent").All() {
		if agent.Get("permission") != nil && agent.Get("mode").String() != "primary" && !oneOf(agent.Key, "build plan") {
			r.Subagents = append(r.Subagents, agent.Key)
		}
	}
	return nil
}

func (r opencodeRule) matches(c call) bool {
	relative := strings.TrimPrefix(c.Action.Path, evidence.Workspace+"/")
	if r.tool == "external_directory" {
		return path.IsAbs(relative) && relative != evidence.Workspace && r.globs.match(relative)
	}
	return c.uses(r.tool) && r.globs.match(cmp.Or(relative, c.Action.URL, c.Action.Name))
}
