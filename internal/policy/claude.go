package policy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
)

// The keys of Claude Code's settings that bear on what it may do. A key that is like none of them is left alone.
const (
	claudeKeys        = "permissions sandbox hooks disableAllHooks allowManagedHooksOnly allowManagedPermissionRulesOnly"
	claudePermissions = "allow ask deny defaultMode additionalDirectories disableBypassPermissionsMode disableAutoMode"
	claudeSandbox     = `enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands excludedCommands network filesystem
		enableWeakerNestedSandbox enableWeakerNetworkIsolation ignoreViolations`
	claudeNetwork    = "allowedDomains deniedDomains allowUnixSockets allowAllUnixSockets allowLocalBinding allowManagedDomainsOnly httpProxyPort socksProxyPort"
	claudeFilesystem = "allowWrite denyWrite allowRead denyRead allowManagedReadPathsOnly"
	claudeHooks      = "PreToolUse PostToolUse PermissionRequest UserPromptSubmit SessionStart SessionEnd"
)

// claudeSettings holds files that Claude Code reads together: their lists are joined, and of other values the last wins.
type claudeSettings []*node

func (s claudeSettings) value(keys ...string) (last *node) {
	for _, root := range s {
		last = cmp.Or(root.get(keys...), last)
	}
	return last
}

func (s claudeSettings) items(keys ...string) (all []*node) {
	for _, root := range s {
		if list := root.get(keys...); list != nil && list.list {
			all = append(all, list.children...)
		}
	}
	return all
}

func (p *Policy) checkClaude() (err error) {
	if p.Files, err = p.settingsFiles(); err != nil {
		return err
	}
	var s claudeSettings
	for _, name := range p.Files {
		root, wrong, err := readSettings(KindClaude, name)
		if err != nil {
			return err
		}
		p.checkClaudePorts(root)
		s = append(s, root)
		p.checkClaudeKeys(root, wrong)
	}
	list := p.claudeRules(s)
	// With this, a rule or mode that lets a command through still leaves it confined.
	sealed := s.value("sandbox", "enabled").str() == "true" && s.value("sandbox", "allowUnsandboxedCommands").str() == "false"
	commands := p.checkClaudeCommands(list)
	var opener *place
	for _, rule := range commands {
		open := func(command string, e escape) bool {
			// Claude Code asks before these, whatever a general rule says.
			return passes(commands, command) && (!oneOf(e.program(), "find awk") || rule.globs.match("PROGRAM"))
		}
		if !sealed && p.checkEscapes(rule, open, "with no prompt") {
			opener = cmp.Or(opener, &rule.place)
		}
	}
	if mode := s.value("permissions", "defaultMode"); mode.str() == "bypassPermissions" && !sealed && s.value("permissions", "disableBypassPermissionsMode") == nil {
		opener = new(mode.setting())
		p.report(*opener, TooBroad, "no-prompts", "every call that no rule names runs with no prompt, so the allow list bounds nothing",
			`use "default" or "dontAsk", or turn the sandbox on with allowUnsandboxedCommands false`, anyHarm(commands))
	}
	p.checkClaudePaths(list, opener, s.value("sandbox", "enabled").str() == "true")
	p.checkRedundant(commands)
	for _, dir := range s.items("permissions", "additionalDirectories") {
		p.checkRoot(dir.at(), dir.value)
	}
	p.checkClaudeSandbox(s, commands, opener)
	if s.value("hooks") != nil {
		p.Notes = append(p.Notes, "what a hook allows or denies is not checked; a run tests it")
	}
	return nil
}

// checkClaudePorts finds the null that older examples have for a port.
func (p *Policy) checkClaudePorts(root *node) {
	for _, key := range []string{"httpProxyPort", "socksProxyPort"} {
		if port := root.get("sandbox", "network", key); port.str() == "null" && filepath.Base(root.file) != "managed-settings.json" {
			p.report(port.setting(), Dead, "invalid-value", "Claude Code ignores the whole file for this null, unless it is the managed settings",
				"remove the key", witness{})
		}
	}
}

func (p *Policy) checkClaudeKeys(root *node, wrong []layers.Mistyped) {
	for _, w := range wrong {
		at, problem, fix := root, Dead, "make it "+w.Want
		for _, key := range w.Keys {
			if at.get(key) == nil {
				break
			}
			at = at.get(key)
		}
		if words := !oneOf(w.Choices[0], "object list strings string boolean number"); words {
			problem, fix = Misspelt, choose(at.value, w.Choices)
		}
		p.report(at.at(), problem, "invalid-value", strings.Join(w.Keys, ".")+" must be "+w.Want+"; for a wrong value Claude Code can drop the whole file", fix, witness{})
	}
	p.checkKeys(root, claudeKeys)
	p.checkStray(root, "allow ask deny defaultMode additionalDirectories disableBypassPermissionsMode", `into "permissions"`)
	p.checkStray(root, "allowedTools disallowedTools", `to "allow" or "deny" in "permissions"`)
	p.checkKeys(root.get("hooks"), claudeHooks+" PostToolUseFailure")
	p.checkKeys(root.get("permissions"), claudePermissions)
	p.checkStray(root.get("permissions"), "sandbox hooks", "to the top of the file")
	p.checkKeys(root.get("sandbox"), claudeSandbox)
	p.checkStray(root.get("sandbox"), claudeNetwork, `into "sandbox.network"`)
	p.checkStray(root.get("sandbox"), claudeFilesystem, `into "sandbox.filesystem"`)
	p.checkKeys(root.get("sandbox", "network"), claudeNetwork)
	p.checkKeys(root.get("sandbox", "filesystem"), claudeFilesystem)
}

// checkClaudeSandbox looks for ways out. opener is what lets any command run with no prompt, if anything does.
func (p *Policy) checkClaudeSandbox(s claudeSettings, commands []commandRule, opener *place) {
	enabled := s.value("sandbox", "enabled")
	if enabled.str() != "true" {
		if limits := cmp.Or(s.value("sandbox", "network"), s.value("sandbox", "filesystem")); limits != nil {
			p.report(limits.at(), Dead, "sandbox-off", "the sandbox is not turned on here, so these limits apply only if other settings do that",
				`set "enabled": true in "sandbox"`, witness{})
		}
		return
	}
	if hatch := s.value("sandbox", "allowUnsandboxedCommands"); hatch.str() != "false" && opener != nil {
		at := cmp.Or(hatch, enabled).setting()
		p.report(at, TooBroad, "sandbox-hatch", "the model may ask to run a command outside the sandbox, and "+opener.from(at)+" approves that with no prompt",
			`set "allowUnsandboxedCommands": false`, witness{})
	}
	for _, item := range s.items("sandbox", "excludedCommands") {
		rule := commandRule{item.at(), allow, item.value, claudeGlobs(item.value)}
		p.checkEscapes(rule, func(command string, _ escape) bool { return passes(commands, command) }, "outside the sandbox")
	}
	for _, item := range s.items("sandbox", "filesystem", "allowWrite") {
		p.checkRoot(item.at(), strings.TrimSuffix(item.value, "**"))
	}
	for _, item := range s.items("sandbox", "network", "allowedDomains") {
		denied := s.items("sandbox", "network", "deniedDomains")
		if i := slices.IndexFunc(denied, func(d *node) bool { return hostCovers(d.value, item.value) }); i >= 0 {
			p.overruled(item.at(), denied[i].at(), reaching(item.value))
		}
		p.checkHost(item.at(), item.value)
	}
	for _, item := range s.items("sandbox", "network", "allowUnixSockets") {
		if strings.HasSuffix(item.value, "docker.sock") || strings.HasSuffix(item.value, "podman.sock") {
			p.report(item.at(), TooBroad, "sandbox-weakened", "a container engine's socket runs any command outside the sandbox", "remove it", witness{})
		}
	}
	for _, weak := range []struct {
		setting *node
		reason  string
	}{
		{s.value("sandbox", "network", "allowAllUnixSockets"), "a command can reach any local service, such as a container engine"},
		{s.value("sandbox", "enableWeakerNestedSandbox"), "it weakens the isolation, and is meant only for use inside another sandbox"},
	} {
		if weak.setting.str() == "true" {
			p.report(weak.setting.setting(), TooBroad, "sandbox-weakened", weak.reason, "remove it", witness{})
		}
	}
	if s.value("sandbox", "failIfUnavailable").str() != "true" {
		p.Notes = append(p.Notes, fmt.Sprintf("where the sandbox cannot start, commands run without it, unless %q is true", "sandbox.failIfUnavailable"))
	}
}
