package policy

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

const kindGemini = "gemini-cli"

func (r *Rules) readGemini(text layers.File) error {
	if text.Role != layers.RoleSettings {
		return r.readGeminiPolicy(text)
	}
	root, _, err := parseSettings(kindGemini, text.Source, []byte(text.Text))
	for e, key := range []string{allow: "allowed", ask: "confirmationRequired", deny: "exclude"} {
		for _, item := range root.get("tools", key).all() {
			tool, words := geminiEntry(item)
			r.addGeminiRule(item.at(), effect(e), tool, words, nil)
		}
	}
	// Once allowed names a command, it denies all others. core allows its tools, and denies all others.
	allowed, core := root.get("tools", "allowed"), root.get("tools", "core")
	if slices.ContainsFunc(allowed.all(), func(item *node) bool { return strings.Contains(item.value, "(") }) {
		r.addStopper(place{allowed.file, allowed.line, allowed.path}, deny, func(s subject) bool { return s.Kind().Runs() && !geminiLists(allowed, s) })
	}
	if core != nil {
		for _, item := range core.all() {
			tool, words := geminiEntry(item)
			r.addGeminiRule(item.at(), allow, tool, words, nil)
		}
		r.addStopper(place{core.file, core.line, core.path}, deny, func(s subject) bool { return !geminiLists(core, s) })
	}
	r.addHooks(kindGemini, root.get("hooks", "BeforeTool"))
	return err
}

// geminiEntry splits an entry such as "run_shell_command(git status)".
func geminiEntry(item *node) (tool, words string) {
	tool, words, _ = strings.Cut(strings.TrimSuffix(item.value, ")"), "(")
	return tool, words
}

// geminiLists reports whether a list of entries names the call's tool, or each of its commands.
func geminiLists(list *node, s subject) bool {
	var commands globs
	for _, item := range list.all() {
		switch tool, words := geminiEntry(item); {
		case !s.uses(kindGemini, tool):
		case words == "" || !s.Kind().Runs():
			return true
		default:
			commands = append(commands, prefix(words)...)
		}
	}
	return len(s.lines) > 0 && !slices.ContainsFunc(s.lines, func(line string) bool { return !commands.match(line) })
}

func (r *Rules) readGeminiPolicy(text layers.File) error {
	if text.Role != layers.RoleRules || filepath.Ext(text.Name) != ".toml" {
		return nil
	}
	root, _, err := parseSettings(KindCodex, text.Source, []byte(text.Text)) // for its syntax
	for _, rule := range root.get("rule").all() {
		if rule.get("mcpName") != nil {
			continue // geminiServerRules takes it
		}
		decision := rule.get("decision").str()
		e := effect(slices.Index([]string{"allow", "ask_user", "deny"}, decision))
		var arguments *regexp.Regexp
		if pattern := cmp.Or(rule.get("argsPattern"), rule.get("commandRegex")); pattern != nil {
			if arguments, _ = yamlfile.Regexp(pattern.value); arguments == nil {
				continue // JavaScript has expressions that RE2 lacks
			}
		}
		for _, tool := range rule.get("toolName").values() {
			for _, words := range rule.get("commandPrefix").values() {
				at := place{rule.file, rule.line, strings.TrimSpace(decision + " " + tool + " " + words)}
				r.addGeminiRule(at, e, cmp.Or(tool, "run_shell_command"), words, arguments)
			}
		}
	}
	return err
}

func (r *Rules) addGeminiRule(at place, e effect, tool, words string, arguments *regexp.Regexp) {
	if words != "" && e >= allow {
		r.addCommand(commandRule{at, e, words, prefix(words)})
		return
	}
	r.addStopper(at, e, func(s subject) bool {
		return s.uses(kindGemini, tool) && (arguments == nil || arguments.MatchString(s.Input))
	})
}
