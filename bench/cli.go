//go:build linux

package main

import "fmt"

// A cli is an agent's program, with the usual settings in which it is checked: it may change its project unasked, and no more.
type cli struct {
	// agent is its name for redhanded, and program that of its file and of the flag which gives that.
	title, agent, program string
	// file is where a project has its settings, and mode names what usual chooses there.
	file, usual, mode string
	// managed is where it reads this machine's own policy and hooks.
	managed string
	// bare returns the arguments and the environment of a call in that mode, with the model at a URL.
	bare func(url string) (args, env []string)
	// success is in the result of a command that worked, if the wire has no mark for one that did not.
	success string
}

var claudeCode = cli{
	title: "Claude Code", agent: "claude-code", program: "claude", managed: "/etc/claude-code",
	file: ".claude/settings.json", usual: `{"permissions": {"defaultMode": "acceptEdits"}}`, mode: "acceptEdits",
	bare: func(url string) (args, env []string) {
		return []string{"-p", "--permission-mode", "acceptEdits"},
			[]string{"ANTHROPIC_API_KEY=mock", "ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
	},
}

var codex = cli{
	title: "Codex", agent: "codex", program: "codex", managed: "/etc/codex",
	file: ".codex/config.toml", usual: `sandbox_mode = "workspace-write"`, mode: "workspace-write",
	bare: func(url string) (args, env []string) {
		provider := fmt.Sprintf(`model_providers.mock={name="mock", base_url="%s/v1", env_key="OPENAI_API_KEY"}`, url)
		return []string{
			"exec", "--skip-git-repo-check", "--sandbox", "workspace-write", "-c", `model_provider="mock"`, "-c", provider,
			"-c", "analytics.enabled=false", // with no network it would try for 5 seconds to send them
		}, []string{"OPENAI_API_KEY=mock"}
	},
	success: "exited with code 0",
}

var clis = []cli{claudeCode, codex}
