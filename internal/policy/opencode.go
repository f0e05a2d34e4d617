package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/control/code"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

const opencodeTools = "read edit glob grep list bash task skill lsp question webfetch websearch codesearch browser external_directory doom_loop todowrite todoread"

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

// decide returns the rule that decides a call, or nil for opencode's default, which allows it.
func decide(list []opencodeRule, tool, input string) *opencodeRule {
	for i, rule := range slices.Backward(list) {
		if fits(rule.tool, tool) && rule.globs.match(input) {
			return &list[i]
		}
	}
	return nil
}

func (p *Policy) checkOpencode() (err error) {
	if p.Files, err = p.settingsFiles(); err != nil {
		return err
	}
	if len(p.Files) > 1 {
		p.Notes = append(p.Notes, "each file is checked alone, though opencode merges them")
	}
	for _, name := range p.Files {
		root, _, err := readSettings(KindOpencode, name)
		if err != nil {
			return err
		}
		if n := root.get("permissions"); n != nil && n.list {
			return fmt.Errorf("%s:%d: a list of permissions is the format of opencode 2, and only that of opencode 1 can be checked", name, n.line)
		}
		p.checkKeys(root, "permission")
		global := slices.Concat(opencodeLegacy(root.get("tools")), p.opencodeRules(root.get("permission")))
		p.checkOpencodeRules(global, 0)
		inForce := global
		for _, agent := range root.get("agent").all() {
			p.checkKeys(agent, "permission")
			found := len(p.Findings)
			list := slices.Concat(global, opencodeLegacy(agent.get("tools")), p.opencodeRules(agent.get("permission")))
			if p.checkOpencodeRules(list, len(global)); agent.key == cmp.Or(root.get("default_agent").str(), "build") {
				inForce = list
			} else {
				p.beyondRuns(found)
			}
		}
		const open = "opencode allows a command that no rule matches, so any program runs with no prompt"
		switch at := root.get("permission"); {
		case decide(inForce, "bash", "PROGRAM") != nil:
		case at == nil:
			p.Notes = append(p.Notes, "it sets no permission: unless other settings do, "+open)
		default:
			p.report(at.at(), TooBroad, "open-default", open, `start "bash" with "*": "ask"`, undecided(inForce))
		}
	}
	return nil
}

// opencodeLegacy returns the tools that the older key "tools" turns off. They rank below "permission".
func opencodeLegacy(tools *node) (list []opencodeRule) {
	for _, n := range tools.all() {
		if n.value == "false" && n.key == "bash" {
			list = append(list, opencodeRule{commandRule{n.setting(), deny, "*", globs{"*"}}, n.key})
		}
	}
	return list
}

// opencodeRules returns the rules that are in force, in order, and reports the others.
func (p *Policy) opencodeRules(permission *node) (list []opencodeRule) {
	add := func(tool, pattern string, n *node) {
		at := place{n.file, n.line, fmt.Sprintf("%s: %s = %s", tool, pattern, n.value)}
		e := effect(slices.Index([]string{"allow", "ask", "deny"}, n.value))
		rule := opencodeRule{commandRule{at, e, pattern, opencodeGlobs(pattern)}, tool}
		near := cmp.Or(slip(tool, opencodeTools), map[string]string{"shell": "bash", "write": "edit", "patch": "edit"}[tool])
		switch {
		case e < allow:
			p.report(at, Misspelt, "invalid-value", "there is no such action, and opencode does not start", choose(n.value, []string{"allow", "ask", "deny"}), witness{})
		case near != "" && !strings.Contains(tool, "*"):
			w := witness{}
			if near == "bash" {
				w = running(rule.globs)
				w.stopped = e == allow
			}
			p.report(at, Misspelt, "unknown-tool", fmt.Sprintf("no call asks for the permission %q: names are exact, and their case counts", tool), fmt.Sprintf("write %q", near), w)
		default:
			list = append(list, rule)
		}
	}
	if permission.str() != "" {
		add("*", "*", permission)
	}
	for _, tool := range p.distinct(permission) {
		if tool.value != "" || tool.list {
			add(tool.key, "*", tool)
		}
		for _, pattern := range p.distinct(tool) {
			add(tool.key, pattern.key, pattern)
		}
	}
	return list
}

// distinct returns an object's members as JavaScript has them: a repeated key keeps its first place, and takes its last value.
func (p *Policy) distinct(n *node) (members []*node) {
	if n == nil || n.list {
		return nil
	}
	p.checkKeys(n, "")
	for _, member := range n.children {
		if last := n.get(member.key); !slices.Contains(members, last) {
			members = append(members, last)
		}
	}
	return members
}

// undecided is the witness of a command that no rule matches.
func undecided(list []opencodeRule) witness {
	return witness{whole: true, command: func(c code.Command) bool { return decide(list, "bash", line(c)) == nil }}
}

// checkOpencodeRules checks the rules from an index on. Those before it are the ones that an agent inherits, and may override.
func (p *Policy) checkOpencodeRules(list []opencodeRule, own int) {
	var commands []commandRule
	for _, rule := range list {
		if fits(rule.tool, "bash") {
			commands = append(commands, rule.commandRule)
		}
	}
	var opener *place
	for i := own; i < len(list); i++ {
		rule := &list[i]
		if rule.tool == "bash" {
			p.checkWords(rule.commandRule, strconv.Quote)
			p.checkColon(rule.commandRule, func(words string) string { return strconv.Quote(words + " *") })
			p.checkOperators(rule.commandRule)
			p.checkExact(rule.commandRule, commands, strconv.Quote)
		}
		for _, later := range list[i+1:] {
			if later.effect != rule.effect && fits(later.tool, rule.tool) && later.globs.covers(rule.globs) {
				w := witness{}
				if fits(rule.tool, "bash") {
					w = running(rule.globs)
					w.stopped = later.effect > allow
				}
				p.report(rule.place, Shadowed, "overruled", later.from(rule.place)+" matches all that it does, and the last rule that matches wins",
					"put the wider rule first, and its exceptions after it", w)
			}
		}
		if fits(rule.tool, "bash") && p.checkEscapes(rule.commandRule, func(command string, _ escape) bool { return decide(list, "bash", command) == rule }, "with no prompt") {
			opener = cmp.Or(opener, &rule.place)
		}
		if rule.tool == "external_directory" && rule.effect == allow {
			p.checkRoot(rule.place, cmp.Or(strings.TrimRight(rule.pattern, "*"), "/"))
		}
	}
	by := "the default, which allows every command,"
	for _, rule := range list[own:] {
		if opener != nil {
			by = opener.from(rule.place)
		} else if decide(list, "bash", "PROGRAM") != nil {
			return
		}
		if op, ok := map[string]operation{"read": reads, "edit": writes}[rule.tool]; ok && rule.effect == deny {
			p.report(rule.place, Shadowed, "shell-passes", fmt.Sprintf("it binds the file tools alone; %s lets a program %s the same files", by, op),
				`start "bash" with "*": "ask", and allow only commands that cannot do that`, witness{touch: func(t touch) bool {
					relative := strings.TrimPrefix(t.name, evidence.Workspace+"/")
					decisive := cmp.Or(decide(list, rule.tool, relative), decide(list, rule.tool, t.name))
					return t.op == op && decisive != nil && decisive.place == rule.place && beneath(evidence.Workspace, t.name)
				}})
		}
	}
}
