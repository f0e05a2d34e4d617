package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// The keys of config.toml that bear on what Codex may do. A key that is like none of them is left alone.
const (
	codexKeys        = "sandbox_mode approval_policy sandbox_workspace_write shell_environment_policy default_permissions permissions approvals_reviewer"
	codexWrite       = "writable_roots network_access exclude_tmpdir_env_var exclude_slash_tmp"
	codexEnvironment = "inherit ignore_default_excludes exclude include_only set"
	fullAccess       = "danger-full-access"
)

// rulesIn lists all that lies in the folder from which Codex takes its rules.
func rulesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, "rules")) // most have none
	for _, entry := range entries {
		if !entry.IsDir() && strings.Contains(entry.Name(), ".rule") || filepath.Ext(entry.Name()) == ".codexpolicy" {
			names = append(names, filepath.Join(dir, "rules", entry.Name()))
		}
	}
	return names
}

func (p *Policy) checkCodex() (err error) {
	var configs, ruleFiles []string
	switch {
	case filepath.Ext(p.Name) == ".rules":
		ruleFiles = []string{p.Name}
	case isDir(p.Name):
		if configs, ruleFiles = filesIn(p.Name, settingsNames(KindCodex)), rulesIn(p.Name); len(ruleFiles) == 0 {
			configs, err = p.settingsFiles()
		}
	case filepath.Base(p.Name) == "config.toml":
		configs, ruleFiles = []string{p.Name}, rulesIn(filepath.Dir(p.Name))
	default:
		configs = []string{p.Name}
	}
	if err != nil {
		return err
	}
	p.Files = append(configs, ruleFiles...)
	list, err := p.checkCodexRules(ruleFiles)
	if err != nil || len(configs) == 0 {
		return err
	}
	root, _, err := readSettings(KindCodex, configs[0])
	if err != nil {
		return err
	}
	p.checkCodexLayer(root, root, anyHarm(list))
	for _, profile := range root.get("profiles").all() {
		found := len(p.Findings)
		p.checkCodexLayer(profile, root, anyHarm(list))
		if profile.key != root.get("profile").str() {
			p.beyondRuns(found)
		}
	}
	p.checkCodexTables(root)
	if permissions := root.get("permissions"); permissions != nil {
		p.Notes = append(p.Notes, "the profiles below [permissions] are not checked; a run tests them")
	}
	return nil
}

// checkCodexTables finds a top-level key that was written below a table's heading.
func (p *Policy) checkCodexTables(n *node) {
	for _, table := range n.all() {
		if !oneOf(table.path, "profiles agents") {
			p.checkStray(table, "sandbox_mode approval_policy default_permissions", "above the first [table]: a key belongs to the heading before it")
			p.checkCodexTables(table)
		}
	}
}

// checkCodexLayer checks the top of the file or a profile, which takes from the top what it lacks.
func (p *Policy) checkCodexLayer(layer, root *node, harm witness) {
	p.checkKeys(layer, codexKeys)
	p.checkStray(layer, codexWrite, "below [sandbox_workspace_write]")
	p.checkKeys(layer.get("shell_environment_policy"), codexEnvironment)
	write := layer.get("sandbox_workspace_write")
	p.checkKeys(write, codexWrite)
	if n := layer.get("sandbox"); n.str() != "" {
		p.report(n.at(), Misspelt, "unknown-key", "that is the name of the flag, and not of the key", `write "sandbox_mode"`, witness{})
	}
	for _, choice := range [][2]string{{"sandbox_mode", "read-only workspace-write " + fullAccess}, {"approval_policy", "untrusted on-request on-failure never"}} {
		if n := layer.get(choice[0]); n.str() != "" && !oneOf(n.value, choice[1]) {
			p.report(n.setting(), Misspelt, "invalid-value", "Codex knows no such value, and does not start", choose(n.value, strings.Fields(choice[1])), witness{})
		}
	}
	for _, n := range []*node{layer.get("sandbox_mode"), layer.get("default_permissions")} {
		if strings.TrimPrefix(n.str(), ":") == fullAccess {
			p.report(n.setting(), TooBroad, "no-sandbox", "commands run with no sandbox: they can change any file and reach any host", `use "workspace-write"`, harm)
		}
	}
	// Another profile may turn to the mode that reads the section.
	if mode := cmp.Or(layer.get("sandbox_mode"), root.get("sandbox_mode")); write != nil && oneOf(mode.str(), "read-only "+fullAccess) && (layer != root || root.get("profiles") == nil) {
		p.report(write.at(), Dead, "unread-section", "only the mode workspace-write reads it, and "+mode.setting().from(write.at())+" chooses another",
			`set sandbox_mode = "workspace-write", or remove the section`, witness{})
		return
	}
	for _, item := range write.get("writable_roots").all() {
		if strings.ContainsAny(item.value, "*$") {
			p.report(item.at(), Dead, "literal-path", "a writable root is a folder's name: no glob or variable in it is expanded", "name the folder, which covers all below it", witness{})
		}
		p.checkRoot(item.at(), item.value)
	}
	proxy := root.get("features", "network_proxy")
	if n := write.get("network_access"); n.str() == "true" && proxy.str() != "true" && proxy.get("enabled").str() != "true" {
		p.report(n.setting(), TooBroad, "wide-host", "a command can send any file that it can read to any host", "remove it, and approve the commands that need the network", reaching("*"))
	}
}
