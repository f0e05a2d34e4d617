package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

const (
	geminiShell = "run_shell_command"
	geminiTools = geminiShell + ` read_file read_many_files write_file replace web_fetch google_web_search glob grep_search
	search_file_content list_directory invoke_agent activate_skill enter_plan_mode exit_plan_mode write_todos`
	geminiToolKeys = "core allowed exclude confirmationRequired sandbox sandboxAllowedPaths sandboxNetworkAccess"
	geminiRuleKeys = `toolName subagent mcpName argsPattern commandPrefix commandRegex decision priority modes interactive
	toolAnnotations allowRedirection allow_redirection allowCommandSubstitution allow_command_substitution denyMessage deny_message`
)

// A geminiRule is an entry of a list of tools, or one tool and prefix of a policy. Of those that match a call, the highest wins.
type geminiRule struct {
	// The globs match any text if the rule names no command.
	commandRule
	tool string
	// priority has the tier in its thousands.
	priority int
	// partial says that it has a condition which the globs do not show.
	partial bool
}

// The priorities of the user's policies, among which the lists of the settings rank, and of the administrator's.
const (
	geminiUserTier  = 4000
	geminiAdminTier = 5000
)

func (p *Policy) checkGemini() error {
	for _, in := range p.settings() {
		p.checkGeminiKeys(in.root)
	}
	s := p.stacked()
	p.checkGeminiSettings(s)
	list := p.geminiEntries(s)
	for _, in := range p.inputs {
		if in.Role != layers.RoleRules {
			continue
		}
		rules := p.geminiPolicies(in)
		if in.Layer != evidence.LayerProject || cmp.Or(s.value("policyPaths"), s.value("adminPolicyPaths")) != nil {
			list = append(list, rules...)
			continue
		}
		p.report(place{in.Source, 1, "policies"}, Dead, "unread-file", "Gemini CLI does not read a project's policies",
			`move the file to ~/.gemini/policies, or name its folder in "policyPaths"`)
		p.checkGeminiRules(rules)
	}
	p.checkGeminiRules(list)
	return nil
}

func (p *Policy) checkGeminiKeys(root *tree.Node) {
	p.checkTypes(root, "Gemini CLI reports the file as invalid")
	p.checkKeys(root, "tools security general hooks hooksConfig mcp mcpServers context policyPaths adminPolicyPaths")
	p.checkStray(root, "allowedTools excludeTools coreTools permissions", `to "allowed", "exclude" or "core" in "tools"`)
	p.checkStray(root, "sandbox", `into "tools"`)
	p.checkKeys(root.Get("tools"), geminiToolKeys)
	p.checkStray(root.Get("tools"), "deny denied excluded excludeTools", `to "exclude"`)
	p.checkKeys(root.Get("security"), "disableYoloMode disableAlwaysAllow folderTrust toolSandboxing")
	p.checkKeys(root.Get("mcp"), "allowed excluded")
}

func (p *Policy) checkGeminiSettings(s claudeSettings) {
	for _, dir := range slices.Concat(s.items("context", "includeDirectories"), s.items("tools", "sandboxAllowedPaths")) {
		p.checkRoot(placeOf(dir), dir.String())
	}
	if n := s.value("tools", "sandboxNetworkAccess"); n.Equals(true) {
		p.reportWith(settingOf(n), TooBroad, "wide-host", "a command can send any file that it can read to any host", "remove it",
			connecting("*"))
	}
	if n := s.value("security", "folderTrust", "enabled"); n.Equals(false) {
		p.reportAs(high, settingOf(n), TooBroad, "trusts-projects",
			"the hooks and MCP servers of any repository that is opened start with no prompt", "remove it", symptom{})
	}
	for _, root := range s {
		for _, server := range root.Get("mcpServers").Members() {
			if n := server.Get("trust"); n.Equals(true) && server.Get("includeTools") == nil {
				p.wideServer(settingOf(n), `remove it, or name the tools in "includeTools"`)
			}
		}
	}
}

// geminiSlip returns the tool that a name was meant for, if it is none itself.
func geminiSlip(tool string) string {
	others := map[string]string{
		"bash": geminiShell, "shell": geminiShell, "read": "read_file", "write": "write_file",
		"edit": "replace", "webfetch": "web_fetch",
	}
	return cmp.Or(others[strings.ToLower(tool)], slip(tool, geminiTools))
}

// geminiEntries returns the rules of the lists in the settings. Those of exclude are joined, and of the others the last wins.
func (p *Policy) geminiEntries(s claudeSettings) (list []geminiRule) {
	add := func(items []*tree.Node, e effect, priority int) {
		for _, item := range items {
			tool, words := geminiEntry(item)
			list = append(list, p.geminiRule(placeOf(item), e, tool, words, geminiUserTier+priority)...)
		}
	}
	add(s.value("tools", "core").Items(), allow, 250)
	add(s.value("tools", "allowed").Items(), allow, 300)
	add(s.value("tools", "confirmationRequired").Items(), ask, 350)
	add(s.items("tools", "exclude"), deny, 400)
	return list
}

// geminiRule returns the rule, or none if it can match no call.
func (p *Policy) geminiRule(at place, e effect, tool, words string, priority int) []geminiRule {
	classes := map[string]string{"ShellTool": geminiShell, "WriteFileTool": "write_file", "EditTool": "replace",
		"WebFetchTool": "web_fetch", "ReadFileTool": "read_file"}
	rule := geminiRule{commandRule{at, e, words, globs{"*"}}, cmp.Or(classes[tool], tool), priority, false}
	if words != "" {
		rule.globs = prefix(strings.ReplaceAll(words, "*", "\x03"))
	}
	bare := strings.TrimRight(words, ":* ")
	switch near := geminiSlip(rule.tool); {
	case near != "" && !strings.Contains(tool, "*"):
		p.reportWith(at, Misspelt, "unknown-tool", fmt.Sprintf("Gemini CLI has no tool %q", tool), fmt.Sprintf("write %q", near),
			runningIf(near == geminiShell, rule.globs, e == allow))
	case rule.tool == geminiShell && strings.HasSuffix(words, "*"):
		p.reportWith(at, Dead, "literal-star", "a command has no wildcards here, and is a prefix already",
			fmt.Sprintf("name the command as %q", bare), rule.meant(bare))
	default:
		return []geminiRule{rule}
	}
	return nil
}

// geminiPolicies returns the rules of a file of policies that are in force in the usual modes, and reports the faulty ones.
func (p *Policy) geminiPolicies(in input) (list []geminiRule) {
	p.checkKeys(in.root, "rule safety_checker")
	tier := geminiUserTier
	if in.Layer == evidence.LayerManaged {
		tier = geminiAdminTier
	}
	for _, n := range in.root.Get("rule").Items() {
		decision, server := n.Get("decision").String(), n.Get("mcpName").String()
		e := effect(slices.Index(geminiDecisions, decision))
		priority, _ := strconv.Atoi(n.Get("priority").String())
		if !p.checkGeminiPolicy(n, e) || slices.Equal(n.Get("modes").Texts(), []string{"yolo"}) {
			continue
		}
		prefixes := n.Get("commandPrefix").Texts()
		// An expression that is only words, or only a wildcard, is as good as a prefix.
		expression := n.Get("commandRegex").Text()
		words := strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(expression, ".*"), ".+"))
		isPlain := !strings.ContainsAny(words, `\.+*?()|[]{}^$`)
		if len(prefixes) == 0 && isPlain {
			prefixes = []string{words}
		}
		for _, tool := range n.Get("toolName").Texts() {
			if server != "" {
				tool = "mcp_" + server + "_" + tool
			}
			for _, words := range prefixes {
				at := placeAt(n, strings.TrimSpace(decision+" "+tool+" "+words))
				for _, rule := range p.geminiRule(at, e, tool, words, tier+priority) {
					rule.partial = cmp.Or(n.Get("argsPattern"), n.Get("toolAnnotations")) != nil ||
						e != allow && cmp.Or(n.Get("modes"), n.Get("interactive"), n.Get("subagent")) != nil
					list = append(list, rule)
				}
			}
		}
	}
	return list
}

// checkGeminiPolicy reports whether Gemini CLI takes a rule, and can match a call against it.
func (p *Policy) checkGeminiPolicy(n *tree.Node, e effect) bool {
	found, at := len(p.Findings), placeAt(n, strings.TrimSpace("rule "+strings.Join(n.Get("toolName").Texts(), " ")))
	p.checkKeys(n, geminiRuleKeys)
	const invalid = ", so the file does not load"
	priority, err := strconv.Atoi(n.Get("priority").String())
	expression := cmp.Or(n.Get("commandRegex"), n.Get("argsPattern"))
	_, badExpression := yamlfile.Regexp(expression.Text())
	switch decision := n.Get("decision"); {
	case len(p.Findings) > found:
	case e < allow:
		fix := cmp.Or(map[string]string{"ask": `write "ask_user"`}[decision.String()],
			choose(decision.String(), geminiDecisions))
		p.report(placeAt(cmp.Or(decision, n), "decision = "+decision.String()), Misspelt, "invalid-value",
			"there is no such decision"+invalid, fix)
	case n.Get("toolName") == nil:
		p.report(at, Dead, "invalid-value", "the rule has no toolName"+invalid, `name the tool, or write "*" for all`)
	case err != nil || priority < 0 || priority > 999:
		p.report(at, Dead, "invalid-value", "the rule has no priority from 0 to 999"+invalid, "give it one, such as priority = 100")
	case cmp.Or(n.Get("commandPrefix"), n.Get("commandRegex")) != nil && !n.Get("toolName").Equals(geminiShell):
		p.report(at, Dead, "invalid-rule", "a command goes only with the shell's tool, and not with a list of tools",
			`write toolName = "`+geminiShell+`"`)
	case badExpression != nil:
		p.report(placeOf(expression), Dead, "invalid-rule", "it is no expression of RE2, so the rule is skipped",
			"write it with no lookahead, lookbehind or backreference")
	case strings.HasPrefix(n.Get("commandRegex").Text(), "^"):
		p.reportWith(placeOf(expression), Dead, "regexp", "it is matched inside the call's JSON, where ^ fits nowhere",
			"remove the ^, since it starts at the command already", symptom{stopped: e == allow})
	default:
		return true
	}
	return false
}

// decidesGemini returns the rule that decides a call for certain, or nil.
func decidesGemini(list []geminiRule, tool, command string) (top *geminiRule) {
	for i, rule := range list {
		if fits(rule.tool, tool) && !rule.partial && rule.globs.match(command) && (top == nil || rule.priority > top.priority) {
			top = &list[i]
		}
	}
	return top
}

func (p *Policy) checkGeminiRules(list []geminiRule) {
	for _, rule := range list {
		isShell := fits(rule.tool, geminiShell)
		if isShell {
			p.checkWords(rule.commandRule, strconv.Quote)
			p.checkOperators(rule.commandRule)
		}
		for _, other := range list {
			if other.priority > rule.priority && other.effect != rule.effect && !other.partial && fits(other.tool, rule.tool) &&
				other.globs.covers(rule.globs) {
				w := runningIf(isShell, rule.globs, false)
				w.stopped = other.effect > rule.effect
				p.reportWith(rule.place, Shadowed, "overruled",
					other.from(rule.place)+" matches all that it does, and has a higher priority",
					"give the narrower rule the higher priority; the lists in settings.json rank from 250 to 400", w)
			}
		}
		if rule.effect != allow || rule.partial {
			continue
		}
		wins := func(tool, command string) bool {
			top := decidesGemini(list, tool, command)
			return top != nil && top.effect == allow
		}
		open := func(command string) bool { return wins(geminiShell, command) }
		switch {
		case isShell:
			_ = p.checkEscapes(rule.commandRule, func(command string, _ escape) bool { return open(command) }, "with no prompt") ||
				p.checkPowers(rule.commandRule, open, "with no prompt")
		case rule.pattern != "" || !wins(rule.tool, ""):
		case rule.tool == "web_fetch":
			p.wideFetch(rule.place, "remove it, or allow some hosts by a policy with an argsPattern")
		case oneOf(rule.tool, "write_file replace"):
			p.wideEdit(rule.place, "allow only the folders of the work, by a policy with an argsPattern")
		case fits("mcp_*", rule.tool) && strings.HasSuffix(rule.tool, "*"):
			p.wideServer(rule.place, "name the tools that the work needs")
		}
	}
}
