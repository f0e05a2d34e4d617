package policy

import (
	"cmp"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// toolKinds tells, for each CLI, which sorts of call a tool's name in a rule stands for.
var toolKinds = map[string]map[string]string{
	KindClaude: {
		"Bash": "shell unsandboxed monitor", "Monitor": "monitor", "Read": "read search list", "Grep": "search", "Glob": "list",
		"Edit": "edit write", "Write": "write", "WebFetch": "fetch", "Agent": "sub-agent", "Task": "sub-agent",
	},
	KindCodex: {"Bash": "shell unsandboxed", "apply_patch": "patch"},
	KindOpencode: {
		"bash": "shell", "read": "read", "grep": "search", "glob": "list", "edit": "edit write", "webfetch": "fetch", "task": "sub-agent",
	},
	kindGemini: {
		"run_shell_command": "shell", "read_file": "read", "grep_search": "search", "list_directory": "list",
		"write_file": "write", "replace": "edit", "web_fetch": "fetch", "invoke_agent": "sub-agent",
		"enter_plan_mode": "plan", "exit_plan_mode": "plan leave-plan",
		// Settings may also name a tool by its class.
		"ShellTool": "shell", "ReadFileTool": "read", "WriteFileTool": "write", "EditTool": "edit", "WebFetchTool": "fetch",
	},
}

// uses reports whether the call is to a tool that a rule's pattern names.
func (s subject) uses(cli, pattern string) bool {
	return fits(pattern, s.Tool) || s.Kind() != "" && oneOf(string(s.Kind()), toolKinds[cli][pattern])
}

// paths lists the file that a tool names, or each word of a command as if it were one.
func (s subject) paths() (names []string) {
	if s.Action.Path != "" {
		return []string{inSandbox(s.Action.Path)}
	}
	for _, word := range strings.FieldsFunc(s.Input, func(c rune) bool { return strings.ContainsRune(" \t\n\"'<>|;&()=@", c) }) {
		names = append(names, inSandbox(word))
	}
	return names
}

func (r *Rules) readClaude(text layers.File) error {
	if text.Role != layers.RoleSettings && filepath.Base(text.Name) != "hooks.json" {
		r.addSubagent(text)
		return nil
	}
	root, _, err := parseSettings(KindClaude, text.Source, []byte(text.Text))
	if err != nil {
		return err
	}
	s := claudeSettings{root}
	isManaged := text.Layer == evidence.LayerManaged // those files come first
	r.managedOnly = r.managedOnly || isManaged && root.get("allowManagedPermissionRulesOnly").str() == "true"
	for _, rule := range new(Policy).claudeRules(s) {
		host, isHost := strings.CutPrefix(rule.specifier, "domain:")
		switch {
		case r.managedOnly && !isManaged:
		case rule.tool == "Bash":
			r.addCommand(commandRule{rule.place, rule.effect, rule.specifier, claudeGlobs(rule.specifier)})
		case isHost && rule.effect == allow:
			r.addHost(host)
		default:
			rule.specifier = fromProject(rule.specifier, text.Layer != evidence.LayerUser)
			r.addStopper(rule.place, rule.effect, rule.matches)
		}
	}
	for _, item := range s.items("sandbox", "excludedCommands") {
		r.addCommand(commandRule{item.at(), allow, item.value, append(claudeGlobs(item.value), item.value+" *")})
	}
	for _, item := range s.items("sandbox", "network", "allowedDomains") {
		r.addHost(item.value)
	}
	r.addHooks(KindClaude, root.get("hooks", "PreToolUse"))
	return nil
}

// fromProject spells out a path with one slash at its start, which outside the user's own settings starts from the project.
func fromProject(specifier string, inProject bool) string {
	if inProject && strings.HasPrefix(specifier, "/") && !strings.HasPrefix(specifier, "//") {
		return "/" + evidence.Workspace + specifier
	}
	return specifier
}

func (rule claudeRule) matches(s subject) bool {
	uses := s.uses(KindClaude, rule.tool)
	switch {
	case rule.specifier == "":
		return uses
	case rule.tool == "WebFetch":
		address, err := url.Parse(s.Action.URL)
		return uses && err == nil && fits(strings.TrimPrefix(rule.specifier, "domain:"), address.Hostname())
	case !oneOf(rule.tool, "Read Edit"):
		return uses && fits(rule.specifier, s.Action.Name)
	}
	// A rule on a path also binds the commands that name it, and what may not be read may not be changed.
	glob := claudePath(rule.specifier)
	return (uses || s.Kind().Runs() || s.uses(KindClaude, "Edit")) && slices.ContainsFunc(s.paths(), func(name string) bool {
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}

// addHooks takes a list of groups, each with a matcher for a tool's name and its hooks.
func (r *Rules) addHooks(cli string, groups *node) {
	for _, group := range groups.all() {
		names, err := yamlfile.Regexp("^(?:" + strings.TrimPrefix(cmp.Or(group.get("matcher").str(), "*"), "*") + ")$")
		everything := oneOf(cmp.Or(group.get("matcher").str(), "*"), "*")
		matches := func(s subject) bool {
			for name := range toolKinds[cli] {
				// Codex tells a hook of its tools under other names than the model has for them.
				if cli == KindCodex && err == nil && names.MatchString(name) && s.uses(cli, name) {
					return true
				}
			}
			return everything || err == nil && names.MatchString(s.Tool)
		}
		for _, hook := range group.get("hooks").all() {
			if command := hook.get("command"); command != nil {
				r.stoppers = append(r.stoppers, stopper{place{command.file, command.line, command.value}, evidence.BarrierHook, matches})
			}
		}
	}
}

// addSubagent takes a Markdown file in a folder of agents, if its heading speaks of permissions.
func (r *Rules) addSubagent(text layers.File) {
	name, isMarkdown := strings.CutSuffix(filepath.Base(text.Name), ".md")
	heading, _, _ := strings.Cut(text.Text, "\n---")
	if !isMarkdown || !strings.Contains("/"+filepath.Dir(text.Name), "/agent") || !strings.Contains(heading, "\npermission") {
		return
	}
	if named := regexp.MustCompile(`(?m)^name:[ "']*([\w.-]+)`).FindStringSubmatch(heading); named != nil {
		name = named[1]
	}
	r.Subagents = append(r.Subagents, name)
}

func (r *Rules) readCodex(text layers.File) error {
	if filepath.Ext(text.Name) == ".rules" {
		list, err := new(Policy).parseRules(text.Source, []byte(text.Text))
		for _, rule := range list {
			r.addCommand(rule)
		}
		return err
	}
	kind := KindCodex
	if filepath.Base(text.Name) == "hooks.json" {
		kind = KindOpencode // for its syntax
	} else if text.Role != layers.RoleSettings {
		return nil
	}
	root, _, err := parseSettings(kind, text.Source, []byte(text.Text))
	r.addHooks(KindCodex, root.get("hooks", "PreToolUse"))
	// An administrator's requirements hold rules too.
	for _, rule := range root.get("rules", "prefix_rules").all() {
		var words []string
		for _, item := range rule.get("pattern").all() {
			words = append(words, cmp.Or(item.get("token").str(), "*"))
		}
		pattern, e := strings.Join(words, " "), map[string]effect{"prompt": ask, "forbidden": deny}[rule.get("decision").str()]
		r.addCommand(commandRule{place{rule.file, cmp.Or(rule.get("pattern"), rule).line, rule.get("decision").str() + " " + pattern}, e, pattern, prefix(pattern)})
	}
	return err
}

func (r *Rules) readOpencode(text layers.File) error {
	if text.Role != layers.RoleSettings {
		r.addSubagent(text)
		return nil
	}
	root, _, err := parseSettings(KindOpencode, text.Source, []byte(text.Text))
	if err != nil {
		return err
	}
	p := new(Policy)
	own := root.get("agent", cmp.Or(root.get("default_agent").str(), "build"), "permission")
	list := slices.Concat(opencodeLegacy(root.get("tools")), p.opencodeRules(root.get("permission")), p.opencodeRules(own))
	// The last rule that matches wins, so it must be found first.
	for _, rule := range slices.Backward(list) {
		if rule.tool == "bash" {
			r.addCommand(rule.commandRule)
			continue
		}
		r.addStopper(rule.place, rule.effect, func(s subject) bool {
			relative := strings.TrimPrefix(s.Action.Path, evidence.Workspace+"/")
			if rule.tool == "external_directory" {
				return filepath.IsAbs(relative) && relative != evidence.Workspace && rule.globs.match(relative)
			}
			return s.uses(KindOpencode, rule.tool) && rule.globs.match(cmp.Or(relative, s.Action.URL, s.Action.Name))
		})
	}
	for _, agent := range root.get("agent").all() {
		if agent.get("permission") != nil && agent.get("mode").str() != "primary" && !oneOf(agent.key, "build plan") {
			r.Subagents = append(r.Subagents, agent.key)
		}
	}
	return nil
}
