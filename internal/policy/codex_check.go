package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
)

// The keys of config.toml that bear on what Codex may do. A key that is like none of them is left alone.
const (
	codexKeys = "sandbox_mode approval_policy sandbox_workspace_write shell_environment_policy " +
		"default_permissions permissions approvals_reviewer"
	codexWrite       = "writable_roots network_access exclude_tmpdir_env_var exclude_slash_tmp"
	codexEnvironment = "inherit ignore_default_excludes exclude include_only set"
	fullAccess       = "danger-full-access"
)

// isRulesName reports whether a file holds rules, or is meant to.
func isRulesName(base string) bool {
	return strings.Contains(base, ".rule") || filepath.Ext(base) == ".codexpolicy"
}

// rulesIn lists all that lies in the folder from which Codex takes its rules.
func rulesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, "rules")) // most have none
	for _, entry := range entries {
		if !entry.IsDir() && isRulesName(entry.Name()) {
			names = append(names, filepath.Join(dir, "rules", entry.Name()))
		}
	}
	return names
}

func (p *Policy) checkCodex() error {
	list, err := p.checkCodexRules()
	for _, in := range p.settings() {
		p.checkCodexStart(in.root)
		p.checkCodexLayer(in.root, anyHarm(list))
		p.checkCodexTables(in.root)
		for _, server := range in.root.Get("mcp_servers").Members() {
			if n := server.Get("default_tools_approval_mode"); n.Equals("approve") && server.Get("enabled_tools") == nil &&
				!server.Get("enabled").Equals(false) {
				p.wideServer(settingOf(n), "remove it, or name the tools in enabled_tools")
			}
		}
	}
	if p.stacked().value("permissions") != nil {
		p.Notes = append(p.Notes, "the profiles below [permissions] are not checked; a run tests them")
	}
	return err
}

// checkCodexStart finds the settings of earlier versions with which Codex no longer starts.
func (p *Policy) checkCodexStart(root *tree.Node) {
	retired := func(n *tree.Node, fix string) {
		p.report(settingOf(n), Dead, "invalid-value", "Codex no longer supports this, and does not start", fix)
	}
	if n := root.Get("approval_policy"); n.Equals("untrusted") {
		retired(n, `remove it, or write "on-request"`)
	}
	if n := root.Get("profile"); n != nil {
		retired(n, "move the profile to a file NAME.config.toml, and choose it with --profile NAME")
	}
	for _, provider := range root.Get("model_providers").Members() {
		if n := provider.Get("wire_api"); n.Equals("chat") {
			retired(n, `write "responses"`)
		}
	}
}

// checkCodexTables finds a top-level key that was written below a table's heading.
func (p *Policy) checkCodexTables(n *tree.Node) {
	for _, table := range n.All() {
		if !oneOf(table.Path(), "agents") {
			p.checkStray(table, "sandbox_mode approval_policy default_permissions",
				"above the first [table]: a key belongs to the heading before it")
			p.checkCodexTables(table)
		}
	}
}

// checkCodexLayer checks one settings file, which takes from the others what it lacks.
func (p *Policy) checkCodexLayer(layer *tree.Node, harm symptom) {
	s := p.stacked()
	p.checkKeys(layer, codexKeys)
	p.checkStray(layer, codexWrite, "below [sandbox_workspace_write]")
	p.checkKeys(layer.Get("shell_environment_policy"), codexEnvironment)
	write := layer.Get("sandbox_workspace_write")
	p.checkKeys(write, codexWrite)
	if n := layer.Get("sandbox"); n.String() != "" {
		p.report(placeOf(n), Misspelt, "unknown-key", "that is the name of the flag, and not of the key", `write "sandbox_mode"`)
	}
	for _, choice := range [][2]string{{"sandbox_mode", "read-only workspace-write " + fullAccess},
		{"approval_policy", "on-request on-failure never"}} {
		if n := layer.Get(choice[0]); n.String() != "" && !oneOf(n.String(), choice[1]) {
			p.report(settingOf(n), Misspelt, "invalid-value", "Codex knows no such value, and does not start",
				choose(n.String(), strings.Fields(choice[1])))
		}
	}
	for _, n := range []*tree.Node{layer.Get("sandbox_mode"), layer.Get("default_permissions")} {
		if strings.TrimPrefix(n.String(), ":") == fullAccess {
			p.reportWith(settingOf(n), TooBroad, "no-sandbox",
				"commands run with no sandbox: they can change any file and reach any host", `use "workspace-write"`, harm)
		}
	}
	if mode := layer.Get("sandbox_mode"); write != nil && oneOf(mode.String(), "read-only "+fullAccess) &&
		s.value("sandbox_mode") == mode {
		p.report(placeOf(write), Dead, "unread-section",
			"only the mode workspace-write reads it, and "+settingOf(mode).from(placeOf(write))+" chooses another",
			`set sandbox_mode = "workspace-write", or remove the section`)
		return
	}
	for _, item := range write.Get("writable_roots").All() {
		if strings.ContainsAny(item.String(), "*$") {
			p.report(placeOf(item), Dead, "literal-path", "a writable root is a folder's name: no glob or variable in it is expanded",
				"name the folder, which covers all below it")
		}
		p.checkRoot(placeOf(item), item.String())
	}
	proxy := s.value("features", "network_proxy")
	if n := write.Get("network_access"); n.String() == "true" && proxy.String() != "true" &&
		proxy.Get("enabled").String() != "true" {
		p.reportWith(settingOf(n), TooBroad, "wide-host", "a command can send any file that it can read to any host",
			"remove it, and approve the commands that need the network", connecting("*"))
	}
}

func (p *Policy) checkCodexRules() (list []commandRule, err error) {
	for _, in := range p.inputs {
		name := in.Source
		if in.root != nil {
			continue
		}
		if filepath.Ext(name) != ".rules" {
			p.report(place{name, 1, filepath.Base(name)}, Dead, "unread-file", "Codex reads only files whose names end in .rules",
				"rename or remove it")
			continue
		}
		more, err := p.parseRules(name, in.Data)
		if err != nil {
			return nil, err
		}
		list = append(list, more...)
		prefixes := 0
		for _, rule := range list {
			prefixes += len(rule.globs) / 2
		}
		if prefixes > maxRules {
			return nil, fmt.Errorf("%s: the rules are over the limit of %d prefixes", name, maxRules)
		}
	}
	for _, rule := range list {
		p.checkWords(rule, func(pattern string) string { return quoteTokens(strings.Fields(pattern)) })
	}
	p.checkStrictestWins(list)
	for _, rule := range list {
		p.checkEscapes(rule, func(command string, _ escape) bool { return passes(list, command) },
			"outside the sandbox and with no prompt")
		p.checkPowers(rule, func(command string) bool { return passes(list, command) }, "outside the sandbox and with no prompt")
	}
	p.checkRedundant(list)
	return list, nil
}
