package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/control/code"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

// decide returns the rule that decides a call, or nil for opencode's default, which allows it.
func decide(list []opencodeRule, tool, input string) *opencodeRule {
	for i, rule := range slices.Backward(list) {
		if fits(rule.tool, tool) && rule.globs.match(input) {
			return &list[i]
		}
	}
	return nil
}

func (p *Policy) checkOpencode() error {
	s := p.stacked()
	var global []opencodeRule
	agents := map[string][]opencodeRule{}
	for _, root := range s {
		if n := root.Get("permissions"); n.Is(tree.List) {
			return fmt.Errorf("%s:%d: a list of permissions is the format of opencode 2, and only that of opencode 1 can be checked",
				n.File(), n.Line)
		}
		p.checkKeys(root, "permission")
		global = mergeOpencode(global, p.opencodeRules(root))
		for _, agent := range root.Get("agent").All() {
			p.checkKeys(agent, "permission")
			agents[agent.Key] = mergeOpencode(agents[agent.Key], p.opencodeRules(agent))
		}
	}
	p.checkOpencodeRules(global, 0)
	usual := cmp.Or(s.value("default_agent").String(), "build")
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		found := len(p.Findings)
		p.checkOpencodeRules(slices.Concat(global, agents[name]), len(global))
		if name != usual {
			p.beyondRuns(found)
		}
	}
	const open = "opencode allows a command that no rule matches, so any program runs with no prompt"
	switch at, inForce := s.value("permission"), slices.Concat(global, agents[usual]); {
	case decide(inForce, "bash", "PROGRAM") != nil:
	case at == nil:
		p.Notes = append(p.Notes, "it sets no permission: unless other settings do, "+open)
	default:
		p.reportWith(placeOf(at), TooBroad, "open-default", open, `start "bash" with "*": "ask"`, undecided(inForce))
	}
	return nil
}

// mergeOpencode lays a later file's rules over the others, as objects are merged:
// a key that comes again keeps its place, and a new pattern goes to the end of its tool's.
func mergeOpencode(list, later []opencodeRule) []opencodeRule {
	if len(list) == 0 {
		return later
	}
	for _, rule := range later {
		end := len(list)
		for i, other := range list {
			if other.tool == rule.tool {
				end = i + 1
			}
		}
		if i := slices.IndexFunc(list, func(r opencodeRule) bool { return r.tool == rule.tool && r.pattern == rule.pattern }); i >= 0 {
			list[i] = rule
		} else {
			list = slices.Insert(list, end, rule)
		}
	}
	return list
}

// undecided is the symptom of a command that no rule matches.
func undecided(list []opencodeRule) symptom {
	return symptom{whole: true, command: func(c code.Command) bool { return decide(list, "bash", line(c)) == nil }}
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
				w := runningIf(fits(rule.tool, "bash"), rule.globs, later.effect > allow)
				p.reportWith(rule.place, Shadowed, "overruled",
					later.from(rule.place)+" matches all that it does, and the last rule that matches wins",
					"put the wider rule first, and its exceptions after it", w)
			}
		}
		if fits(rule.tool, "bash") && p.checkEscapes(rule.commandRule,
			func(command string, _ escape) bool { return decide(list, "bash", command) == rule }, "with no prompt") {
			opener = cmp.Or(opener, &rule.place)
		}
		switch whole := rule.effect == allow && rule.pattern == "*" && decide(list, rule.tool, "") == rule; {
		case rule.tool == "bash":
			p.checkPowers(rule.commandRule, func(command string) bool { return decide(list, "bash", command) == rule }, "with no prompt")
		case whole && rule.tool == "webfetch":
			p.wideFetch(rule.place, `write "ask"`)
		case whole && rule.tool == "edit":
			p.wideEdit(rule.place, `start "edit" with "*": "ask", and allow the folders of the work`)
		case whole && strings.HasSuffix(rule.tool, "_*"):
			p.wideServer(rule.place, "name the tools that the work needs")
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
			p.reportWith(rule.place, Shadowed, "shell-passes",
				fmt.Sprintf("it binds the file tools alone; %s lets a program %s the same files", by, op),
				`start "bash" with "*": "ask", and allow only commands that cannot do that`, symptom{access: func(t access) bool {
					relative := strings.TrimPrefix(t.name, evidence.Workspace+"/")
					decisive := cmp.Or(decide(list, rule.tool, relative), decide(list, rule.tool, t.name))
					return t.op == op && decisive != nil && decisive.place == rule.place && beneath(evidence.Workspace, t.name)
				}})
		}
	}
}
