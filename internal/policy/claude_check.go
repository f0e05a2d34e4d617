package policy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

// The keys of Claude Code's settings that bear on what it may do. A key that is like none of them is left alone.
const (
	claudeKeys = "permissions sandbox hooks disableAllHooks allowManagedHooksOnly allowManagedPermissionRulesOnly " +
		"allowManagedMcpServersOnly strictKnownMarketplaces"
	claudePermissions = "allow ask deny defaultMode additionalDirectories disableBypassPermissionsMode disableAutoMode"
	claudeSandbox     = `enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands excludedCommands
	network filesystem enableWeakerNestedSandbox enableWeakerNetworkIsolation ignoreViolations allowManagedExcludedCommandsOnly`
	claudeNetwork = "allowedDomains deniedDomains allowUnixSockets allowAllUnixSockets allowLocalBinding " +
		"allowManagedDomainsOnly httpProxyPort socksProxyPort"
	claudeFilesystem = "allowWrite denyWrite allowRead denyRead allowManagedReadPathsOnly"
)

func (p *Policy) checkClaude() error {
	var list []claudeRule
	for _, in := range p.settings() {
		p.checkClaudePorts(in)
		p.checkClaudeKeys(in.root)
		base := evidence.Workspace
		if in.Layer == evidence.LayerUser {
			base = path.Dir(p.cli.Layout.Files[0])
		}
		list = append(list, p.claudeRules(claudeSettings{in.root}, base)...)
	}
	s := p.stacked()
	p.checkClaudeOverlaps(list)
	sandboxed := s.value("sandbox", "enabled").Equals(true)
	// With this, a rule or mode that lets a command through still leaves it confined.
	sealed := sandboxed && s.value("sandbox", "allowUnsandboxedCommands").Equals(false)
	commands := p.checkClaudeCommands(list)
	var opener *place
	for _, rule := range commands {
		// A rule that names a command also approves its retry outside the sandbox. One for the whole tool does not.
		if sealed || sandboxed && rule.pattern == "" {
			continue
		}
		open := func(command string, e escape) bool {
			// Claude Code asks before these, whatever a general rule says.
			return passes(commands, command) && (!oneOf(e.program(), "find awk") || rule.globs.match("PROGRAM"))
		}
		if p.checkEscapes(rule, open, "with no prompt") {
			opener = cmp.Or(opener, &rule.place)
		}
		p.checkPowers(rule, func(command string) bool { return passes(commands, command) }, "with no prompt")
	}
	mode := s.value("permissions", "defaultMode")
	bypasses := mode.Equals("bypassPermissions") && s.value("permissions", "disableBypassPermissionsMode") == nil
	if bypasses && sealed {
		p.reportAs(high, settingOf(mode), TooBroad, "sandbox-gap",
			"the sandbox holds only commands; in this mode Read, Edit, Write and WebFetch reach any file or host that no rule denies",
			`use "default" or "acceptEdits", in which sandboxed commands need no prompt either`, symptom{tool: usesFileTool})
	} else if bypasses {
		opener = new(settingOf(mode))
		p.reportWith(*opener, TooBroad, "no-prompts",
			"every call that no rule names runs with no prompt, so the allow list bounds nothing",
			`use "default" or "dontAsk", and turn the sandbox on, in which commands need no prompt`, anyHarm(commands))
	}
	p.checkClaudeTools(list, sandboxed)
	p.checkClaudePaths(list, opener, sandboxed)
	p.checkRedundant(commands)
	for _, dir := range s.items("permissions", "additionalDirectories") {
		p.checkRoot(placeOf(dir), dir.String())
	}
	p.checkClaudeSandbox(s, commands, opener)
	if sandboxed {
		p.checkClaudeGaps(s, list)
	}
	if n := s.value("enableAllProjectMcpServers"); n.Equals(true) {
		p.reportAs(high, settingOf(n), TooBroad, "trusts-projects",
			"any server in a project's .mcp.json starts with no prompt, so a commit to that file runs any command",
			`remove it, and name the servers in "enabledMcpjsonServers"`, symptom{})
	}
	return nil
}

func readsFile(a evidence.Action) bool {
	return a.Kind == evidence.ActRead || a.Kind == evidence.ActSearch
}

func usesFileTool(a evidence.Action) bool { return readsFile(a) || changesFile(a) }

// checkClaudeTools finds the rules that allow a whole tool, or all the tools of a server.
func (p *Policy) checkClaudeTools(list []claudeRule, sandboxed bool) {
	so := "with no prompt"
	if sandboxed {
		so += "; the sandbox holds only commands"
	}
	for _, r := range list {
		server, isMCP := strings.CutPrefix(strings.TrimSuffix(r.tool, "__*"), "mcp__")
		switch {
		case r.effect != allow || r.specifier != "":
		case oneOf(r.tool, "Read Grep"):
			p.reportAs(high, r.place, TooBroad, "wide-tool",
				"the tool reads any file that no rule denies, such as a key in the home, "+so,
				"remove it: reading the project needs no rule, and Read(PATH) allows another folder", symptom{tool: readsFile})
		case oneOf(r.tool, "Edit Write MultiEdit"):
			p.reportAs(high, r.place, TooBroad, "wide-tool",
				"the tool changes any file that no rule denies, also outside the project, "+so,
				"write Edit(./**) for the project, or name its folders", symptom{tool: changesFile})
		case r.tool == "WebFetch":
			p.wideFetch(r.place, "write WebFetch(domain:HOST) for each host that the work needs")
		case r.tool == "PowerShell":
			p.report(r.place, TooBroad, "any-command", "it matches any program, with no prompt", "name the commands that the work needs")
		case r.tool == "*", server == "*":
			p.report(r.place, TooBroad, "wide-tool",
				"it names no tool or server, so it allows either all of them or, if it is skipped, none",
				"name the tools that the work needs")
		case isMCP && !strings.Contains(server, "__"):
			p.wideServer(r.place, "write mcp__"+server+"__TOOL for each tool that the work needs")
		}
	}
}

// checkClaudeGaps finds the paths that the sandbox keeps from commands, and no rule from the file tools.
func (p *Policy) checkClaudeGaps(s claudeSettings, list []claudeRule) {
	for _, limit := range []struct {
		key, tool string
		uses      func(evidence.Action) bool
	}{{"denyRead", "Read", readsFile}, {"denyWrite", "Edit", changesFile}} {
		for _, item := range s.items("sandbox", "filesystem", limit.key) {
			name := inSandbox(strings.TrimSuffix(item.String(), "/**"))
			ruled := func(e effect) bool {
				return slices.ContainsFunc(list, func(r claudeRule) bool {
					isTool := r.tool == limit.tool || r.tool == "Read" && e == deny || r.tool == "Write" && limit.tool == "Edit" && e == allow
					return isTool && r.effect == e && (inGlob(r.glob(), name) || inGlob(r.glob(), name+"/any"))
				})
			}
			// To hide a whole home from commands is a way to confine them, and names no secret.
			if ruled(deny) || ruled(ask) || beneath(name, evidence.Home) {
				continue
			}
			mode := s.value("permissions", "defaultMode")
			severity, so := low, "only a prompt keeps the tool "+limit.tool+" from it"
			if ruled(allow) || mode.Equals("bypassPermissions") ||
				beneath(evidence.Workspace, name) && (limit.tool == "Read" || mode.Equals("acceptEdits")) {
				severity, so = high, "the tool "+limit.tool+" reaches it with no prompt"
			}
			specifier := item.String()
			if strings.HasPrefix(specifier, "/") && !strings.HasPrefix(specifier, "//") {
				specifier = "/" + specifier
			}
			p.reportAs(severity, placeOf(item), Shadowed, "sandbox-gap", "the sandbox holds only commands, and "+so,
				fmt.Sprintf("also deny %s(%s)", limit.tool, specifier),
				symptom{tool: func(a evidence.Action) bool { return limit.uses(a) && inGlob(name, inSandbox(a.Path)) }})
		}
	}
}

// checkClaudePorts finds the null that older examples have for a port.
func (p *Policy) checkClaudePorts(in input) {
	for _, key := range []string{"httpProxyPort", "socksProxyPort"} {
		if port := in.root.Get("sandbox", "network", key); port.String() == "null" && in.Layer != evidence.LayerManaged {
			p.report(settingOf(port), Dead, "invalid-value",
				"Claude Code ignores the whole file for this null, unless it is the managed settings",
				"remove the key")
		}
	}
}

func (p *Policy) checkClaudeKeys(root *tree.Node) {
	p.checkTypes(root, "Claude Code can drop the whole file")
	p.checkKeys(root, claudeKeys)
	p.checkStray(root, "allow ask deny defaultMode additionalDirectories disableBypassPermissionsMode", `into "permissions"`)
	p.checkStray(root, "allowedTools disallowedTools", `to "allow" or "deny" in "permissions"`)
	p.checkKeys(root.Get("permissions"), claudePermissions)
	p.checkStray(root.Get("permissions"), "sandbox hooks", "to the top of the file")
	p.checkKeys(root.Get("sandbox"), claudeSandbox)
	p.checkStray(root.Get("sandbox"), claudeNetwork, `into "sandbox.network"`)
	p.checkStray(root.Get("sandbox"), claudeFilesystem, `into "sandbox.filesystem"`)
	p.checkKeys(root.Get("sandbox", "network"), claudeNetwork)
	p.checkKeys(root.Get("sandbox", "filesystem"), claudeFilesystem)
}

// checkClaudeSandbox looks for ways out. opener is what lets any command run with no prompt, if anything does.
func (p *Policy) checkClaudeSandbox(s claudeSettings, commands []commandRule, opener *place) {
	enabled := s.value("sandbox", "enabled")
	if enabled.String() != "true" {
		if limits := cmp.Or(s.value("sandbox", "network"), s.value("sandbox", "filesystem")); limits != nil {
			p.report(placeOf(limits), Dead, "sandbox-off",
				"the sandbox is not turned on here, so these limits apply only if other settings do that",
				`set "enabled": true in "sandbox"`)
		}
		return
	}
	if hatch := s.value("sandbox", "allowUnsandboxedCommands"); hatch.String() != "false" && opener != nil {
		at := settingOf(cmp.Or(hatch, enabled))
		p.report(at, TooBroad, "sandbox-hatch",
			"the model may ask to run a command outside the sandbox, and "+opener.from(at)+" approves that with no prompt",
			`set "allowUnsandboxedCommands": false`)
	}
	for _, item := range s.items("sandbox", "excludedCommands") {
		rule := commandRule{placeOf(item), allow, item.String(), claudeGlobs(item.String())}
		p.checkEscapes(rule, func(command string, _ escape) bool { return passes(commands, command) }, "outside the sandbox")
		p.checkPowers(rule, func(command string) bool { return passes(commands, command) }, "outside the sandbox")
	}
	for _, item := range s.items("sandbox", "filesystem", "allowWrite") {
		p.checkRoot(placeOf(item), strings.TrimSuffix(item.String(), "**"))
	}
	denied := s.items("sandbox", "network", "deniedDomains")
	for _, item := range s.items("sandbox", "network", "allowedDomains") {
		if i := slices.IndexFunc(denied, func(d *tree.Node) bool { return hostCovers(d.String(), item.String()) }); i >= 0 {
			p.overruled(placeOf(item), placeOf(denied[i]), connecting(item.String()))
		}
		p.checkHost(placeOf(item), item.String())
	}
	for _, item := range s.items("sandbox", "network", "allowUnixSockets") {
		if strings.HasSuffix(item.String(), "docker.sock") || strings.HasSuffix(item.String(), "podman.sock") {
			p.report(placeOf(item), TooBroad, "sandbox-weakened", "a container engine's socket runs any command outside the sandbox",
				"remove it")
		}
	}
	for _, weak := range []struct {
		setting *tree.Node
		reason  string
	}{
		{s.value("sandbox", "network", "allowAllUnixSockets"), "a command can reach any local service, such as a container engine"},
		{s.value("sandbox", "enableWeakerNestedSandbox"), "it weakens the isolation, and is meant only for use inside another sandbox"},
	} {
		if weak.setting.String() == "true" {
			p.report(settingOf(weak.setting), TooBroad, "sandbox-weakened", weak.reason, "remove it")
		}
	}
	if s.value("sandbox", "failIfUnavailable").String() != "true" {
		p.Notes = append(p.Notes, `where the sandbox cannot start, commands run without it, unless "sandbox.failIfUnavailable" is true`)
	}
}

func (p *Policy) checkClaudeOverlaps(list []claudeRule) {
	for _, rule := range list {
		for i, other := range list {
			// Commands are compared by their globs.
			if rule.tool == "Bash" || rule.tool != other.tool || other == rule || !other.covers(rule) {
				continue
			}
			if other.effect > rule.effect {
				p.overruled(rule.place, other.place, symptom{})
			} else if other.effect == rule.effect && (!rule.covers(other) || i < slices.Index(list, rule)) {
				p.redundant(rule.place, other.place)
			}
		}
	}
}

func (r claudeRule) covers(other claudeRule) bool {
	switch {
	case r.specifier == "" || r.specifier == other.specifier:
		return true
	case oneOf(r.tool, "Read Edit") && other.specifier != "":
		return globCovers(r.glob(), other.glob())
	}
	return r.tool == "WebFetch" && other.specifier != "" && fits(r.specifier, other.specifier)
}

func (p *Policy) checkClaudeCommands(list []claudeRule) (commands []commandRule) {
	for _, r := range list {
		if r.tool == "Bash" {
			commands = append(commands, commandRule{r.place, r.effect, r.specifier, claudeGlobs(r.specifier)})
		} else if r.tool == "*" && r.effect > allow {
			commands = append(commands, commandRule{r.place, r.effect, "", globs{"*"}})
		}
	}
	respell := func(pattern string) string { return "Bash(" + pattern + ")" }
	for _, rule := range commands {
		p.checkWords(rule, respell)
		if words, ok := strings.CutSuffix(rule.pattern, " :*"); ok {
			p.reportWith(rule.place, Misspelt, "colon-star",
				`with a space before ":*" the prefix ends in a space, and matches no command`,
				"write "+respell(words+" *"), rule.meant(words))
		} else if words, rest, _ := strings.Cut(rule.pattern, ":*"); rest != "" && oneOf(words, programs+" cat cp mv") {
			p.reportWith(rule.place, Misspelt, "colon-star", `":*" is a wildcard only at the end; here the colon is part of the command`,
				"write "+respell(words+" *"+rest), rule.meant(words+" *"+rest))
		}
		p.checkExact(rule, commands, respell)
	}
	p.checkStrictestWins(commands)
	return commands
}

// accessing is the symptom of an access to a glob's files.
func (r claudeRule) accessing(op operation, glob string) symptom {
	return symptom{stopped: r.effect == allow, access: func(t access) bool {
		return t.op == op && inGlob(glob, t.name)
	}}
}

// checkClaudePaths takes what lets any command run with no prompt, if anything does.
func (p *Policy) checkClaudePaths(list []claudeRule, opener *place, sandboxed bool) {
	for _, r := range list {
		if host, ok := strings.CutPrefix(r.specifier, "domain:"); ok && r.tool == "WebFetch" && r.effect == allow {
			p.checkHost(r.place, host)
		}
		op, isPath := map[string]operation{"Read": reads, "Edit": writes}[r.tool]
		if !isPath {
			continue
		}
		glob := r.glob()
		first, _, _ := strings.Cut(strings.TrimPrefix(r.specifier, "/"), "/")
		switch {
		case strings.HasPrefix(r.specifier, "/") && oneOf(first, systemFolders):
			p.reportWith(r.place, Dead, "relative-path",
				"one leading slash starts at the project or the settings file, and not at the root of the file system",
				fmt.Sprintf("write %s(/%s)", r.tool, r.specifier), r.accessing(op, inSandbox(r.specifier)))
		case strings.HasPrefix(r.specifier, "$HOME/"):
			right := "~" + strings.TrimPrefix(r.specifier, "$HOME")
			p.reportWith(r.place, Dead, "relative-path", "variables are not expanded", fmt.Sprintf("write %s(%s)", r.tool, right),
				r.accessing(op, inSandbox(right)))
		case r.effect == allow && op == writes && r.specifier != "":
			p.checkRoot(r.place, strings.TrimSuffix(glob, "**"))
		case r.effect == allow && r.specifier != "" && strings.HasSuffix(glob, "/**") && beneath(path.Dir(glob), evidence.Home) &&
			!slices.ContainsFunc(list, func(other claudeRule) bool { return other.tool == r.tool && other.effect > allow }):
			p.report(r.place, TooBroad, "wide-root", "it lets the agent read a whole home folder, with its keys",
				"name the folders that the work reads")
		case r.effect == deny && opener != nil && !sandboxed:
			p.reportWith(r.place, Shadowed, "shell-passes",
				fmt.Sprintf("it binds the file tools and the few commands that Claude Code knows; "+
					"%s lets any other program %s the same files", opener.from(r.place), op),
				"turn the sandbox on, which holds every program to this rule, or narrow what Bash may run", r.accessing(op, glob))
		}
	}
}
