package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

func (r *Rules) readGemini(file layers.File, root *tree.Node) error {
	r.grantGemini(file, root)
	if file.Role == layers.RoleRules {
		for _, rule := range root.Get("rule").All() {
			r.addGeminiPolicy(rule)
		}
	}
	if file.Role != layers.RoleSettings {
		return nil
	}
	for e, key := range []string{allow: "allowed", ask: "confirmationRequired", deny: "exclude"} {
		for _, item := range root.Get("tools", key).All() {
			tool, words := geminiEntry(item)
			r.addGeminiRule(placeOf(item), effect(e), tool, words, nil)
			r.addServerRule(serverRule{place: placeOf(item), effect: effect(e), glob: item.String(), final: effect(e) == deny})
		}
	}
	// Once allowed names a command, it denies all others. core allows its tools, and denies all others.
	allowed, core := root.Get("tools", "allowed"), root.Get("tools", "core")
	if slices.ContainsFunc(allowed.Texts(), func(entry string) bool { return strings.Contains(entry, "(") }) {
		r.addStopper(placeOf(allowed), deny, func(c call) bool { return c.Kind().Runs() && !geminiLists(allowed, c) })
	}
	if core != nil {
		for _, item := range core.All() {
			tool, words := geminiEntry(item)
			r.addGeminiRule(placeOf(item), allow, tool, words, nil)
		}
		r.addStopper(placeOf(core), deny, func(c call) bool { return !geminiLists(core, c) })
	}
	r.addHooks(root.Get("hooks", "BeforeTool"), nil)
	r.denyServers(root.Get("mcp", "excluded"))
	for _, server := range root.Get("mcpServers").All() {
		r.filterTools(server, "includeTools", "excludeTools")
		if trust := server.Get("trust"); trust.String() == "true" {
			r.addServerRule(serverRule{place: settingOf(trust), effect: allow, glob: r.fullName(server.Key, "*")})
		}
	}
	// A server that may connect is thereby allowed.
	for _, item := range root.Get("mcp", "allowed").All() {
		r.addServerRule(serverRule{place: placeOf(item), effect: allow, glob: r.fullName(item.String(), "*")})
	}
	return nil
}

// geminiEntry splits an entry such as "run_shell_command(git status)".
func geminiEntry(item *tree.Node) (tool, words string) {
	tool, words, _ = strings.Cut(strings.TrimSuffix(item.String(), ")"), "(")
	return tool, words
}

// geminiLists reports whether a list of entries names the call's tool, or each of its commands.
func geminiLists(list *tree.Node, c call) bool {
	var commands globs
	for _, item := range list.All() {
		switch tool, words := geminiEntry(item); {
		case !c.uses(tool):
		case words == "" || !c.Kind().Runs():
			return true
		default:
			commands = append(commands, prefix(words)...)
		}
	}
	return len(c.lines) > 0 && !slices.ContainsFunc(c.lines, func(line string) bool { return !commands.match(line) })
}

// geminiDecisions names the effects, in their order.
var geminiDecisions = []string{"allow", "ask_user", "deny"}

// addGeminiPolicy takes one rule of a file of policies.
func (r *Rules) addGeminiPolicy(rule *tree.Node) {
	decision, server := rule.Get("decision").String(), rule.Get("mcpName").String()
	e := effect(slices.Index(geminiDecisions, decision))
	// Where a denial's condition does not hold, a prompt may be all that stops the call.
	if e == deny && cmp.Or(rule.Get("modes"), rule.Get("interactive"), rule.Get("subagent"), rule.Get("toolAnnotations")) != nil {
		e = ask
	}
	pattern := cmp.Or(rule.Get("argsPattern"), rule.Get("commandRegex"))
	arguments, err := yamlfile.Regexp(pattern.String()) // JavaScript has expressions that RE2 lacks
	// A rule that names no tool or prefix is for any.
	named := func(key string) []string {
		if n := rule.Get(key); n != nil {
			return n.Texts()
		}
		return []string{""}
	}
	for _, tool := range named("toolName") {
		for _, words := range named("commandPrefix") {
			if at := placeAt(rule, strings.TrimSpace(decision+" "+tool+" "+words)); server == "" && err == nil {
				r.addGeminiRule(at, e, cmp.Or(tool, r.cli.Tools.Shell.Tool), words, arguments)
			}
		}
		if server != "" {
			tool = r.fullName(server, cmp.Or(tool, "*"))
		}
		r.addServerRule(serverRule{place: placeAt(rule, decision+" "+tool), effect: e, glob: tool})
	}
}

func (r *Rules) addGeminiRule(at place, e effect, tool, words string, arguments *regexp.Regexp) {
	if words != "" && e >= allow {
		r.addCommand(commandRule{at, e, words, prefix(words)})
		return
	}
	r.addStopper(at, e, func(c call) bool {
		return c.uses(tool) && (arguments == nil || arguments.MatchString(c.Input))
	})
}
