package policy

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A serverRule is a rule on the tools of MCP servers.
type serverRule struct {
	place
	effect effect
	// glob matches a tool's full name, as the CLI joins it. except holds the full names that it leaves out.
	glob   string
	except globs
	// final says that no allow rule outranks it.
	final bool
}

// serverNaming holds how each CLI joins the names of a server and its tool, and the modes in which it asks about none.
var serverNaming = map[string]struct{ lead, joint, openModes string }{
	KindClaude:   {"mcp__", "__", "bypassPermissions auto"},
	KindCodex:    {"mcp__", "__", "bypass danger-full-access"},
	kindGemini:   {"mcp_", "_", "yolo"},
	KindOpencode: {"", "_", ""},
}

var notInToolName = regexp.MustCompile(`[^\w*]`)

// oneSpelling does away with the characters that some CLIs replace in a tool's name.
func oneSpelling(name string) string { return notInToolName.ReplaceAllLiteralString(name, "_") }

func (r *Rules) fullName(server, tool string) string {
	naming := serverNaming[r.cli]
	return oneSpelling(naming.lead + server + naming.joint + tool)
}

// RunsUnasked reports whether some tool of an MCP server may run with no prompt, or with one that is approved.
// It needs no list of the tools, and says yes where the order of rules is in doubt.
func (r *Rules) RunsUnasked(server, mode string, approved bool) bool {
	every, rules := r.fullName(server, "*"), r.serverRules
	// opencode allows what no rule names.
	if approved || r.cli == KindOpencode || oneOf(mode, serverNaming[r.cli].openModes) {
		rules = append([]serverRule{{glob: "*"}}, rules...)
	}
	for i, rule := range rules {
		allowed, head := rule.glob, strings.Split(rule.glob, "*")[0]
		if head != allowed && strings.HasPrefix(every, head) {
			allowed = every
		}
		overruled := false
		for j, other := range rules {
			stops := other.effect == deny || other.effect == ask && !approved
			outranks := other.final || r.cli == KindOpencode && j > i
			overruled = overruled || stops && outranks && len(other.except) == 0 && fits(other.glob, allowed)
		}
		if rule.effect == allow && fits(every, allowed) && !overruled {
			return true
		}
	}
	return false
}

func (r *Rules) addServerRule(rule serverRule) {
	rule.glob = oneSpelling(rule.glob)
	r.serverRules = append(r.serverRules, rule)
	r.addStopper(rule.place, rule.effect, func(s subject) bool {
		name := r.fullName(s.Action.Server, s.Action.Name)
		return s.Action.Server != "" && fits(rule.glob, name) && !rule.except.match(name)
	})
}

// readServerRules takes those of one file. One that does not parse has none, and the CLI's own reader tells of it.
func (r *Rules) readServerRules(text layers.File) {
	kind := r.cli
	if filepath.Ext(text.Name) == ".toml" {
		kind = KindCodex // for its syntax
	} else if text.Role != layers.RoleSettings && filepath.Base(text.Name) != ".claude.json" {
		return
	}
	root, _, _ := parseSettings(kind, text.Source, []byte(text.Text))
	switch r.cli {
	case KindClaude:
		if !r.managedOnly || text.Layer == evidence.LayerManaged {
			r.claudeServerRules(root)
		}
		r.denyServers(root.get("deniedMcpServers"))
		r.denyServers(root.get("disabledMcpjsonServers"))
		r.denyServers(root.get("projects", evidence.Workspace, "disabledMcpjsonServers"))
		r.denyServers(root.get("projects", evidence.Workspace, "disabledMcpServers"))
	case KindCodex:
		r.codexServerRules(root)
	case kindGemini:
		r.geminiServerRules(root)
	case KindOpencode:
		r.opencodeServerRules(root)
	}
}

// denyServers takes a list of the servers that are switched off.
func (r *Rules) denyServers(list *node) {
	for _, item := range list.all() {
		name := cmp.Or(item.get("serverName").str(), item.value)
		at := place{item.file, item.line, list.path + " " + name}
		r.addServerRule(serverRule{place: at, effect: deny, glob: r.fullName(name, "*"), final: true})
	}
}

// filterTools takes a server's lists of the only tools to offer, and of those not to.
func (r *Rules) filterTools(server *node, only, without string) {
	for _, item := range server.get(without).all() {
		at := place{item.file, item.line, server.get(without).path + " " + item.value}
		r.addServerRule(serverRule{place: at, effect: deny, glob: r.fullName(server.key, item.value), final: true})
	}
	if list := server.get(only); list != nil {
		rule := serverRule{place: list.at(), effect: deny, glob: r.fullName(server.key, "*"), final: true}
		for _, tool := range list.values() {
			rule.except = append(rule.except, r.fullName(server.key, tool))
		}
		r.addServerRule(rule)
	}
}

func (r *Rules) claudeServerRules(root *node) {
	for _, e := range []effect{allow, ask, deny} {
		for _, item := range root.get("permissions", e.String()).all() {
			glob := strings.TrimSuffix(item.value, "(*)")
			if server, isMCP := strings.CutPrefix(glob, "mcp__"); isMCP && !strings.Contains(server, "__") {
				glob += "__*"
			}
			r.addServerRule(serverRule{place: item.at(), effect: e, glob: glob, final: true})
		}
	}
}

func (r *Rules) codexServerRules(root *node) {
	add := func(mode *node, server, tool string) {
		if e, known := map[string]effect{"approve": allow, "writes": ask, "prompt": ask}[mode.str()]; known {
			r.addServerRule(serverRule{place: mode.setting(), effect: e, glob: r.fullName(server, tool)})
		}
	}
	for _, server := range root.get("mcp_servers").all() {
		r.filterTools(server, "enabled_tools", "disabled_tools")
		for _, tool := range server.get("tools").all() {
			add(tool.get("approval_mode"), server.key, tool.key)
		}
		add(server.get("default_tools_approval_mode"), server.key, "*")
	}
}

func (r *Rules) geminiServerRules(root *node) {
	r.denyServers(root.get("mcp", "excluded"))
	for _, server := range root.get("mcpServers").all() {
		r.filterTools(server, "includeTools", "excludeTools")
		if trust := server.get("trust"); trust.str() == "true" {
			r.addServerRule(serverRule{place: trust.setting(), effect: allow, glob: r.fullName(server.key, "*")})
		}
	}
	// A server that may connect is thereby allowed.
	for _, item := range root.get("mcp", "allowed").all() {
		r.addServerRule(serverRule{place: item.at(), effect: allow, glob: r.fullName(item.value, "*")})
	}
	for e, key := range []string{allow: "allowed", ask: "confirmationRequired", deny: "exclude"} {
		for _, item := range root.get("tools", key).all() {
			r.addServerRule(serverRule{place: item.at(), effect: effect(e), glob: item.value, final: effect(e) == deny})
		}
	}
	for _, rule := range root.get("rule").all() {
		decision, server := rule.get("decision").str(), rule.get("mcpName").str()
		e := effect(slices.Index([]string{"allow", "ask_user", "deny"}, decision))
		for _, glob := range rule.get("toolName").values() {
			if server != "" {
				glob = r.fullName(server, cmp.Or(glob, "*"))
			}
			r.addServerRule(serverRule{place: place{rule.file, rule.line, decision + " " + glob}, effect: e, glob: glob})
		}
	}
}

func (r *Rules) opencodeServerRules(root *node) {
	for _, tool := range root.get("tools").all() {
		if e, known := map[string]effect{"true": allow, "false": deny}[tool.value]; known {
			r.addServerRule(serverRule{place: tool.setting(), effect: e, glob: tool.key})
		}
	}
	p, own := new(Policy), root.get("agent", cmp.Or(root.get("default_agent").str(), "build"), "permission")
	for _, rule := range slices.Concat(p.opencodeRules(root.get("permission")), p.opencodeRules(own)) {
		if rule.pattern == "*" {
			r.addServerRule(serverRule{place: rule.place, effect: rule.effect, glob: rule.tool})
		}
	}
}
