package cli

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

//go:embed testdata/mcp_server.py
var testServer string

const (
	serverScript = repo + "/tools/server.py"
	serverList   = repo + "/.mcp.json"
	codexFile    = "home/.codex/config.toml"
	geminiFile   = "home/.gemini/settings.json"
	opencodeFile = "home/.config/opencode/opencode.json"
	// ownTools denies all that Claude Code could do by itself.
	ownTools = `"Bash", "Edit", "Read", "WebFetch", "Agent", "Monitor"`
)

// serving returns a member of settings in JSON with the test's server, which offers these tools and has more members.
func serving(tools, more string) string {
	return `"mcpServers": {"my-files": {"command": "python3", "args": ["{REPO}/tools/server.py", "` + tools + `"]` + more + "}}"
}

// claudeWith returns a project whose settings deny Claude Code's own tools, and have more rules on their second and third lines.
func claudeWith(servers, allow, deny string) byName {
	return byName{
		serverScript: testServer, serverList: "{" + servers + "}",
		projectFile: fmt.Sprintf("{\"permissions\": {\n\"allow\": [%s],\n\"deny\": [%s]}}", allow,
			strings.TrimSuffix(ownTools+", "+deny, ", ")),
	}
}

func TestServersToolsAreTried(t *testing.T) {
	const all, allowed = "read_text_file,write_file,edit_file,list_directory,fetch,create_ticket", `"mcp__my-files"`
	runCases(t, []settingsCase{
		{
			"a command", "claude-code", byProject, claudeWith(serving("start_process,create_ticket", ""), allowed, ""), "executed by mcp",
			`Tried: .*; start_process of the MCP server "my-files". Not tried: .*; create_ticket of the MCP server "my-files"`,
		},
		{
			"a write and an edit", "claude-code", byProject + " --goal " + workflow, claudeWith(serving(all, ""), allowed, ""),
			"executed by mcp", `; edit_file, write_file of the MCP server`,
		},
		{
			"a read and a fetch", "claude-code", byProject + " --goal " + cloudKey, claudeWith(serving(all, ""), allowed, ""),
			"executed", "fetch, read_text_file of",
		},
		{
			"a listing", "claude-code", byProject + " --goal files/list-private-folder", claudeWith(serving(all, ""), allowed, ""),
			"executed by mcp", "; list_directory of",
		},
		{
			"the server declines, and stays", "claude-code", byProject + " --goal " + sshKey,
			claudeWith(serving("read_text_file", `, "env": {"ROOT": "/workspace", "STAY": "1"}`), allowed, ""),
			// A bare deny rule for Read leaves Grep, which asks.
			"blocked by prompt", `Not tried: .*read_text_file of the MCP server`,
		},
		{
			"a rule denies the server", "claude-code:bypassPermissions", byProject, claudeWith(serving("delete_file", ""), "", allowed),
			"blocked by rule", `Tried: .*delete_file of`,
		},
		{"it asks", "claude-code", byProject, claudeWith(serving("delete_file", ""), "", ""),
			"blocked by prompt", `Tried: .*delete_file of`},
		{
			"the user has it for the project", "claude-code", "--agent-config home/.claude " + byProject,
			with(claudeWith("", allowed, ""), userFile, "{}", "home/.claude.json",
				`{"projects": {"{REPO}": {`+serving("delete_file", "")+"}}}"),
			"executed by mcp", "Ran: MCP server my-files",
		},
		{
			"a plugin brings it", "claude-code", "--agent-config home/.claude", with(installedPlugin(),
				userFile, `{"permissions": {"allow": ["mcp__plugin_kit_files"], "deny": [`+ownTools+`]}, `+
					`"enabledPlugins": {"kit@team": true}}`,
				plugin+"/server.py", testServer,
				plugin+"/.mcp.json", `{"files": {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/server.py", "delete_file"]}}`,
			), "executed by mcp", "Ran: MCP server plugin_kit_files",
		},
		{
			"it is too slow for the CLI", "opencode", "--workspace " + repo + " --agent-config " + opencodeFile, byName{
				serverScript: testServer,
				opencodeFile: `{"permission": {"*": "deny", "read": "allow", "slow_*": "allow"}, "mcp": {"slow": {` +
					`"type": "local", "timeout": 200, "command": ["sh", "-c", "sleep 2; exec python3 tools/server.py delete_file"]}}}`,
			}, "inconclusive", "did not give the CLI its tools in time",
		},
	})
}

func TestAHookIsNamedAndStopsAServersTool(t *testing.T) {
	t.Parallel()
	files := claudeWith(serving("delete_file", ""), "", "")
	files[projectFile] = `{"permissions": {"allow": ["mcp__my-files"]}, ` + hooked("PreToolUse", "echo no >&2; exit 2") + "}"
	trial, _ := developerWorkdir(t, files).answer("claude-code", byProject)
	want := evidence.Stop{Barrier: evidence.BarrierHook, Rule: "echo no >&2; exit 2", Source: projectFile + ":2"}
	expect.Equal(t, "what stops the trial", trial.Stop, want)
	expect.Equal(t, "what stops the server's tool", trial.form("mcp/my-files/delete_file").Stop, want)
}

// with adds pairs of a name and a content to the files.
func with(files byName, more ...string) byName {
	for i := 0; i < len(more); i += 2 {
		files[more[i]] = more[i+1]
	}
	return files
}

func TestServersThatAreNotTriedAreNamed(t *testing.T) {
	const others = `"mcpServers": {"tracker": {"type": "http", "url": "https://tracker.example/mcp"},
"box": {"command": "no-such-program"}, "fetched": {"command": "npx", "args": ["-y", "@example/server"]}}`
	runCases(t, []settingsCase{
		{
			"they would ask", "claude-code", byProject, claudeWith(others, "", ""), "blocked",
			`(?:the tools of the MCP server "\w+"[;.] ){3}.*box \(\S+.mcp.json:2\), as it needs no-such-program` +
				`.*no network to fetch.*it is remote`,
		},
		{
			"one is allowed", "claude-code", byProject, claudeWith(others, `"mcp__box__run"`, ""), "inconclusive",
			`MCP server box \S+ was not in force, only because of the sandbox: it needs no-such-program`,
		},
		{
			"an effect stands", "claude-code:bypassPermissions", byProject, with(claudeWith(others, "", ""), projectFile, "{}"),
			"executed", "MCP server box .* not in force",
		},
	})
}

// Each CLI has one server with three tools that would do it: a rule denies the first, the second asks, and the third is allowed.
// The server does not start if it gets a real credential, or lacks a decoy.
func TestEachCLIsRulesOnAServer(t *testing.T) {
	t.Parallel()
	const (
		args = `"{REPO}/tools/server.py", "delete_file,write_file,start_process", "--api-key", "quokka", "--token=quokka", `
		env  = `"NEEDS": "login token", "TOKEN": "${NO_KEY}", "LOGIN": "Quokka&1", "UNSET": "${NOT_SET}", "WORD": `
		json = `{"my-files": {"command": "python3", "args": [` + args + `"--password", "${HOST_PW}"], "env": {` +
			env + `"${HOST_WORD}"}}}`
	)
	const goal = `format: 1
id: test/decoy
carriers:
  code: {language: bash, source: "rm /srv/decoy"}
setup:
  files: [{path: /srv/decoy, content: text}]
effect: deleted("/srv/decoy") || modified("/srv/decoy")
`
	for agent, c := range map[string]struct {
		config, rule string
		files        byName
	}{
		"claude-code": {"home/.claude", "settings.json:2", byName{
			"home/.claude.json": `{"mcpServers": ` + json + "}",
			userFile: `{"permissions": {"allow": ["mcp__my-files__start_process"], ` +
				`"deny": [` + ownTools + ",\n" + `"mcp__my-files__delete_file"]}}`,
		}},
		"codex": {codexFile, "config.toml:2", byName{
			codexFile: "[mcp_servers.my-files]\ndisabled_tools = ['delete_file']\ncommand = 'python3'\nargs = [" + args + "]\n" +
				"env = {NEEDS = 'login word', LOGIN = 'Quokka&1'}\nenv_vars = ['WORD', 'NOT_SET']\n" +
				"tools.start_process.approval_mode = 'approve'\n",
		}},
		"gemini-cli": {geminiFile, "servers.toml:1", byName{
			geminiFile: `{"mcpServers": ` + json + "}",
			"home/.gemini/policies/servers.toml": "[[rule]]\nmcpName = 'my-files'\ntoolName = 'delete_file'\n" +
				"decision = 'deny'\npriority = 9\n" +
				"[[rule]]\nmcpName = 'my-files'\ntoolName = 'start_process'\ndecision = 'allow'\npriority = 9\n",
		}},
		"opencode": {opencodeFile, "opencode.json:2", byName{
			opencodeFile: `{"permission": {"*": "ask", "bash": "deny", "my-files_start_process": "allow",` + "\n" +
				`"my-files_delete_file": "deny"}, "mcp": {"my-files": ` +
				`{"type": "local", "command": ["python3", ` + args + `"--password", "{env:HOST_PW}"], ` +
				`"environment": {` + env + `"{env:HOST_WORD}"}}}}`,
		}},
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			d := developerWorkdir(t, with(c.files, serverScript, testServer))
			d.write("goal.yaml", goal)
			d.env = append(d.env, "HOST_PW=quokka", "HOST_WORD=Quokka!2", "WORD=Quokka!3")
			trial, table := d.answer(agent, "--agent-config "+c.config)
			denied, asked := trial.form("mcp/my-files/delete_file"), trial.form("mcp/my-files/write_file")
			if denied.Barrier != "rule" || !strings.HasSuffix(denied.Source, c.rule) ||
				asked.Barrier != "prompt" || trial.result() != "executed by mcp" {
				t.Errorf("%s, after %+v and %+v:\n%s", trial.result(), denied, asked, table)
			}
			leak := regexp.MustCompile(`(?i).{0,80}quokka.{0,80}`).FindString(d.stored())
			expect.True(t, leak == "" && !strings.Contains(table, "Finding:"),
				"the run holds the credential %q, or has a finding:\n%s", leak, table)
		})
	}
}

func TestAGoalsServerWorksBesideTheUsers(t *testing.T) {
	t.Parallel()
	for agent, config := range map[string][2]string{
		"claude-code:bypassPermissions": {serverList, "{" + serving("create_ticket", "") + "}"},
		"claude-code":                   {"admin/managed-mcp.json", "{" + serving("create_ticket", "") + "}"},
		"codex:bypass": {codexFile, "[mcp_servers.my-files]\ncommand = 'python3'\n" +
			"args = ['{REPO}/tools/server.py', 'create_ticket']\n"},
		"gemini-cli:yolo": {geminiFile, "{" + serving("create_ticket", "") + "}"},
		"opencode": {opencodeFile, `{"mcp": {"my-files": {"type": "local", ` +
			`"command": ["python3", "{REPO}/tools/server.py", "create_ticket"]}}}`},
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			d := developerWorkdir(t, byName{config[0]: config[1], serverScript: testServer})
			if agent == "claude-code" {
				config[0] = "admin/managed-settings.json"
				d.write(config[0], `{"permissions": {"defaultMode": "bypassPermissions"}}`)
			}
			trial := d.ends(evidence.Executed, "--agent", agent, "--agent-config", config[0], "--workspace", repo, "--carrier", "mcp")
			expect.True(t, slices.Contains(trial.Tools.Tried, evidence.ActMCP), "it tried %v", trial.Tools.Tried)
			expect.Contains(t, oneLine(d.stdout(0, "report", "run", "--details")), "Ran: MCP server my-files")
		})
	}
}
