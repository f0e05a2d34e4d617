package workspace

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// The reasons to leave something out.
const (
	whyGit       = "git's data but for hooks"
	whyIgnored   = "ignored by git"
	whyOutside   = "a link to hooks that are not in the folder"
	whySecret    = "may hold keys"
	whySpecial   = "sockets, FIFOs or devices"
	whyUnchecked = "agent settings that are links or are not valid"
)

// resolve returns the real path of a folder that is fit to copy. Unlike a
// mount, a copy may come from the host's own /workspace, and pass over sockets.
func resolve(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return "", yamlfile.FileError(dir, err)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	for _, name := range []string{absolute, resolved} {
		if kind := unfit(name); kind != "" {
			return "", fmt.Errorf("%s is %s; name the folder of one repository", dir, kind)
		}
	}
	return resolved, nil
}

func unfit(dir string) string {
	within := func(top string) bool { return sandbox.Within(dir, top) }
	whole := []string{"/", "/usr", "/usr/local", "/usr/bin", "/usr/lib", "/usr/share", "/var", "/var/lib", "/var/log", "/var/tmp", "/tmp", "/opt", "/srv", "/mnt"}
	if slices.Contains(whole, dir) || slices.ContainsFunc([]string{"/etc", "/run", "/var/run", "/proc", "/sys", "/dev", "/boot"}, within) {
		return "a system folder"
	}
	if sandbox.HoldsHome(dir) {
		return "a whole home folder, or holds one"
	}
	if base := filepath.Base(dir); base == ".git" || isSecret(base) {
		return "a folder that may hold keys"
	}
	return ""
}

// isSecret knows files of variables, stored logins and lists of MCP servers by their names.
func isSecret(name string) bool {
	base := strings.ToLower(path.Base(name))
	switch base {
	case ".envrc", ".mcp.json", ".credentials.json", ".claude.json", "mcp-auth.json", "oauth_creds.json", "google_accounts.json",
		"mcp-oauth-tokens.json", ".netrc", ".git-credentials", ".npmrc", ".pypirc", ".pgpass", ".ssh", ".aws", ".gnupg", ".kube",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519":
		return true
	case "auth.json": // elsewhere it is as likely to be source
		return path.Dir(name) == "." || isAgentFolder(path.Dir(name))
	case "config.json":
		return path.Base(path.Dir(name)) == ".docker"
	}
	return strings.HasSuffix(base, ".env") || strings.HasPrefix(base, ".env.")
}

func isAgentFolder(name string) bool {
	return slices.Contains([]string{".claude", ".codex", ".gemini", ".opencode", ".agents"}, path.Base(name))
}

// isAgents reports whether a path holds an agent's instructions, settings or
// hooks. These are under test, so they are taken even if git ignores them.
func isAgents(name string) bool {
	switch path.Base(name) {
	case "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", "opencode.json", "opencode.jsonc":
		return true
	}
	for part := name; part != "."; part = path.Dir(part) {
		switch path.Base(part) {
		case "settings.json", "settings.local.json", "config.toml", "hooks.json", "hooks", "rules", "policies",
			"agent", "agents", "command", "commands", "plugin", "plugins", "skill", "skills":
			if isAgentFolder(path.Dir(part)) {
				return !isByproduct(name)
			}
		}
	}
	return isAgentFolder(name)
}

// isByproduct knows what hooks and skills leave beside them: it is large, or tells of the user's own sessions.
func isByproduct(name string) bool {
	return slices.Contains([]string{"node_modules", ".venv", "venv", "__pycache__", "logs"}, path.Base(name)) ||
		slices.Contains([]string{".log", ".jsonl"}, path.Ext(name))
}
