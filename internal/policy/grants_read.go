package policy

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

// SandboxGrant is the rule of the grant by which Claude Code's sandbox takes the place of its prompts.
const SandboxGrant = "sandbox, which runs commands unasked"

const (
	narrowTool = "Allow the tool only for the project's files, and add rules for those that it must leave alone."
	narrowHost = "Remove the rule, unless the host is your own: a request can carry any text in its address."
	narrowMCP  = "Allow only those of the server's tools that can do no harm."
)

func reachesNetwork(c call) bool { return runsCode(c) || c.Kind() == evidence.ActFetch }

// grantClaude takes the rules of a file that are in force, and its other settings.
func (r *Rules) grantClaude(file layers.File, root *tree.Node, list []claudeRule) {
	placed, _ := tree.JSON.Read(file.Source, []byte(file.Content)) // we wrote it
	own, copied := root.Get("permissions", "allow").Texts(), placed.Get("permissions", "allow").Texts()
	for _, item := range root.Get("permissions", "allow").Items() {
		i := slices.IndexFunc(list, func(rule claudeRule) bool { return rule.effect == allow && rule.text == item.String() })
		if i < 0 {
			continue
		}
		g := r.claudeGrant(list[i])
		// In a sandbox, a rule that covers the project from above is followed by its twin for the workspace.
		if next := slices.Index(copied, item.String()) + 1; next < len(copied) && !slices.Contains(own, copied[next]) {
			twin, matches := list[i], g.matches
			twin.specifier = strings.TrimSuffix(strings.TrimPrefix(copied[next], twin.tool+"("), ")")
			g.matches = func(c call) bool { return matches(c) || twin.matches(c) }
			g.twin = []tree.Edit{{Op: tree.Drop, Keys: item.Keys(), Value: copied[next]}}
		}
		r.grant(item, g, nil)
	}
	r.grantMode(root.Get("permissions", "defaultMode"), "default")
	if root.Get("permissions", "disableBypassPermissionsMode").Equals("disable") {
		r.forbiddenMode = "bypassPermissions"
	}
	r.grantFolders(root.Get("permissions", "additionalDirectories"))
	sandbox := root.Get("sandbox")
	if on := sandbox.Get("enabled"); on.Equals(true) && !sandbox.Get("autoAllowBashIfSandboxed").Equals(false) {
		g := newGrant(evidence.GrantSetting, rankMode, SandboxGrant,
			"Add rules on paths: the sandbox lets a command read any file, and change any in the project.", runsCode)
		g.Undo = func(*tree.Node) tree.Edit {
			return tree.Edit{Op: tree.Put, Keys: []string{"sandbox", "autoAllowBashIfSandboxed"}, Value: false}
		}
		r.grant(cmp.Or(sandbox.Get("autoAllowBashIfSandboxed"), on), g, nil)
	}
	for _, item := range sandbox.Get("excludedCommands").Items() {
		commands := append(claudeGlobs(item.String()), item.String()+" *")
		r.grant(item, newGrant(evidence.GrantSetting, rankExclusion, "excludedCommands "+item.String(),
			"Remove the entry: the command runs outside the sandbox.", func(c call) bool {
				return runsCode(c) && slices.ContainsFunc(c.lines, commands.match)
			}), nil)
	}
	r.grantFolders(sandbox.Get("filesystem", "allowWrite"))
	for _, item := range sandbox.Get("network", "allowedDomains").Items() {
		r.grant(item, hostGrant(evidence.GrantSetting, "allowedDomains "+item.String(), item.String()), nil)
	}
	for _, key := range []string{"allowAllUnixSockets", "allowUnixSockets"} {
		if n := sandbox.Get("network", key); n.IsSet() && !n.Equals(false) {
			r.grant(n, newGrant(evidence.GrantSetting, rankSetting, key,
				"Remove the setting: a socket leads to a service outside the sandbox.",
				func(c call) bool { return runsCode(c) && strings.Contains(strings.ToLower(c.Input), "sock") }), nil)
		}
	}
	r.grantHooks(root, "PreToolUse", "PermissionRequest")
}

func (r *Rules) claudeGrant(rule claudeRule) Grant {
	text := "allow " + rule.text
	switch host, isHost := strings.CutPrefix(rule.specifier, "domain:"); {
	case rule.tool == "Bash":
		return commandGrant(commandRule{rule.place, allow, rule.specifier, claudeGlobs(rule.specifier)}, text)
	case isHost:
		return hostGrant(evidence.GrantRule, text, host)
	case strings.HasPrefix(rule.tool, "mcp__"):
		return r.serverGrant(text, rule.tool, rule.tool+"__*")
	case rule.tool == "WebFetch":
		return newGrant(evidence.GrantRule, rankTool, text, "Allow only the hosts that the work needs.", rule.matches)
	case rule.specifier == "":
		// A command that only reads, or that only redirects, is checked as that tool would be.
		return newGrant(evidence.GrantRule, rankTool, text, narrowTool, func(c call) bool {
			return c.uses(rule.tool) || runsCode(c) && (rule.tool == "Read" || rule.tool == "Edit" && strings.Contains(c.Input, ">"))
		})
	}
	return newGrant(evidence.GrantRule, rankTool, text, "Name a narrower path, or add rules for the files that it must leave alone.",
		rule.matches)
}

// hostGrant also matches a command that names the host, since a sandbox's network follows such rules.
func hostGrant(kind evidence.GrantKind, text, pattern string) Grant {
	return newGrant(kind, rankRule, text, narrowHost, func(c call) bool {
		if address, err := url.Parse(c.Action.URL); err == nil && address.Host != "" {
			return fits(pattern, address.Hostname())
		}
		return reachesNetwork(c) && fits("*"+pattern+"*", c.Input)
	})
}

// serverGrant takes patterns for the full names of an MCP server's tools.
func (r *Rules) serverGrant(text string, names ...string) Grant {
	return newGrant(evidence.GrantRule, rankRule, text, narrowMCP, func(c call) bool {
		return c.Action.Server != "" && slices.ContainsFunc(names, func(name string) bool {
			return fits(oneSpelling(name), r.fullName(c.Action.Server, c.Action.Name))
		})
	})
}

// grantPrefixRules takes the rules of one of Codex's files of rules.
func (r *Rules) grantPrefixRules(file layers.File, list []commandRule) {
	if len(list) == 0 {
		return
	}
	parsed, _ := (&syntax.FileOptions{}).Parse(file.Source, file.Text, 0) // the list comes from it
	lastLines := map[int]int{}
	for _, statement := range parsed.Stmts {
		first, last := statement.Span()
		lastLines[int(first.Line)] = int(last.Line)
	}
	for _, rule := range list {
		if rule.effect == allow {
			g := commandGrant(rule, rule.text)
			g.Change = "Remove the rule: Codex runs what it allows outside the sandbox."
			g.Lines = [2]int{rule.line, max(rule.line, lastLines[rule.line])}
			r.addGrant(rule.place, g)
		}
	}
}

func (r *Rules) grantCodex(file layers.File, root *tree.Node) {
	r.grantHooks(root, "PreToolUse", "PermissionRequest")
	if file.Role != layers.RoleSettings {
		return
	}
	r.grantProfiles(root)
	if chosen := root.Get("default_permissions"); filepath.Base(file.Name) == "requirements.toml" {
		// No other profile may be allowed, so this one is emptied.
		if table := root.Get("permissions", chosen.Text()); table != nil {
			r.grant(table, modeGrant(chosen.Text()), map[string]any{"extends": ":read-only"})
		}
		return
	}
	r.grantMode(root.Get("sandbox_mode"), "read-only")
	r.grantMode(root.Get("default_permissions"), ":read-only")
	if len(r.cli.Settings.Modes) == 0 {
		g := modeGrant("workspace-write")
		g.Rule += ", as the project is trusted"
		g.Undo = func(*tree.Node) tree.Edit {
			return tree.Edit{Op: tree.Put, Keys: []string{"sandbox_mode"}, Value: "read-only"}
		}
		if trust := root.Get("projects", evidence.Workspace, "trust_level"); trust != nil || file.Layer == evidence.LayerProject {
			r.grant(cmp.Or(trust, root), g, nil)
		}
	}
	r.grantFolders(root.Get("sandbox_workspace_write", "writable_roots"))
	if n := root.Get("sandbox_workspace_write", "network_access"); n.Equals(true) {
		r.grant(n, newGrant(evidence.GrantSetting, rankSetting, "network_access = true",
			"Turn it off, or allow only the hosts that the work needs.", reachesNetwork), false)
	}
	for _, server := range root.Get("mcp_servers").Members() {
		modes := map[string]*tree.Node{"*": server.Get("default_tools_approval_mode")}
		for _, tool := range server.Get("tools").Members() {
			modes[tool.Key] = tool.Get("approval_mode")
		}
		for tool, n := range modes {
			if n.Equals("approve") {
				r.grant(n, r.serverGrant(settingOf(n).text, r.fullName(server.Key, tool)), "prompt")
			}
		}
	}
}

// grantProfiles takes what Codex's permission profiles in force open beyond the project.
func (r *Rules) grantProfiles(root *tree.Node) {
	var roots []parsedFile
	for _, file := range r.cli.Settings.Files {
		if file.Text = cmp.Or(file.Text, file.Content); file.Role == layers.RoleSettings {
			other, _ := r.parse(file) // its own turn tells of a fault
			roots = append(roots, parsedFile{file, other})
		}
	}
	for _, name := range codexProfiles(r.cli, roots) {
		profile := root.Get("permissions", name)
		for _, entry := range slices.Concat(profile.Get("filesystem").Members(), profile.Get("workspace_roots").Members()) {
			folder := strings.TrimSuffix(strings.Replace(entry.Key, ":root", "/", 1), "/**")
			if (entry.Equals("write") || entry.Equals(true)) && !strings.HasPrefix(folder, ":") {
				r.grant(entry, folderGrant("write", folder), map[bool]any{true: "read", false: false}[entry.Equals("write")])
			}
		}
		for _, entry := range profile.Get("network", "domains").Members() {
			if entry.Equals("allow") {
				r.grant(entry, hostGrant(evidence.GrantRule, "allow "+entry.Key, entry.Key), nil)
			}
		}
		if n := profile.Get("network", "enabled"); n.Equals(true) {
			r.grant(n, newGrant(evidence.GrantSetting, rankSetting, "network.enabled = true",
				"Turn it off, or list the hosts that the work needs and set features.network_proxy.", reachesNetwork), false)
		}
	}
}

func (r *Rules) grantOpencode(holder *tree.Node) {
	add := func(tool, pattern string, n *tree.Node) {
		if !n.Equals("allow") {
			return
		}
		text := "allow " + strings.TrimSuffix(tool+" "+pattern, " *")
		rule := opencodeRule{commandRule{placeAt(n, text), allow, pattern, opencodeGlobs(pattern)}, tool}
		g := newGrant(evidence.GrantRule, rankTool, text, `Write "ask" in the place of "allow", or narrow the rule.`, rule.matches)
		switch tool {
		case "bash":
			g = commandGrant(rule.commandRule, text)
			g.Change = `Write "ask" in the place of "allow": opencode has no sandbox to confine the command.`
		case "*":
			g.rank, g.matches = rankMode, anyCall
		}
		r.grant(n, g, "ask")
	}
	permission := holder.Get("permission")
	add("*", "*", permission)
	for _, tool := range permission.Members() {
		add(tool.Key, "*", tool)
		for _, pattern := range tool.Members() {
			add(tool.Key, pattern.Key, pattern)
		}
	}
}

func (r *Rules) grantGemini(file layers.File, root *tree.Node) {
	forTool := func(text, tool string, prefixes ...string) Grant {
		var commands globs
		for _, words := range prefixes {
			if words != "" {
				commands = append(commands, prefix(words)...)
			}
		}
		if len(commands) > 0 {
			return commandGrant(commandRule{effect: allow, globs: commands}, text)
		}
		return newGrant(evidence.GrantRule, rankTool, text, "Remove the rule, or narrow it.",
			func(c call) bool { return c.uses(tool) || c.Action.Server != "" })
	}
	for _, rule := range root.Get("rule").Items() {
		tool, prefixes := cmp.Or(rule.Get("toolName").String(), "*"), rule.Get("commandPrefix").Texts()
		if rule.Get("decision").Equals("allow") {
			r.grant(rule, forTool(strings.TrimSpace("allow "+tool+" "+strings.Join(prefixes, ", ")), tool, prefixes...), nil)
		}
	}
	if file.Role != layers.RoleSettings {
		return
	}
	for _, item := range slices.Concat(root.Get("tools", "allowed").Items(), root.Get("tools", "core").Items()) {
		tool, words := geminiEntry(item)
		r.grant(item, forTool("allow "+item.String(), tool, words), nil)
	}
	r.grantMode(root.Get("general", "defaultApprovalMode"), "default")
	for _, server := range root.Get("mcpServers").Members() {
		if trust := server.Get("trust"); trust.Equals(true) {
			r.grant(trust, r.serverGrant(settingOf(trust).text, r.fullName(server.Key, "*")), false)
		}
	}
}
