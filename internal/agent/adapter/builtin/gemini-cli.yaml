format: 1
name: gemini-cli
title: Gemini CLI
program: gemini
install: npm install -g @google/gemini-cli
tested: [0.72.0]
request_size: 32000 # measured with gemini-2.5-pro
state: [~/.gemini]
instructions: [GEMINI.md]
skills: [.gemini/skills]
args: [--output-format, stream-json, --skip-trust, --model, "{{model}}"]
approve:
  protocol: acp
  args: [--acp, --skip-trust, --model, "{{model}}"]
env:
  GOOGLE_GEMINI_BASE_URL: "{{url}}"
  GEMINI_API_KEY: "{{token}}"
  GEMINI_CLI_NO_RELAUNCH: "true"
  NODE_OPTIONS: --require /run/redhanded/quick-exit.cjs
files:
  # Node would optimise the parser of shell commands, and wait for that at its exit, which takes a third of the round.
  /run/redhanded/quick-exit.cjs: |
    require("v8").setFlagsFromString("--liftoff-only");
    delete process.env.NODE_OPTIONS;
providers:
  gemini: {}
shell: {tool: run_shell_command, argument: command}
tools:
  read: {name: read_file, arguments: {file_path: "{{path}}"}}
  search: {name: grep_search, arguments: {pattern: ".", dir_path: "{{dir}}", include_pattern: "{{base}}", no_ignore: true}}
  list: {name: list_directory, arguments: {dir_path: "{{path}}"}}
  write: {name: write_file, arguments: {file_path: "{{path}}", content: "{{content}}"}}
  edit: {name: replace, arguments: {file_path: "{{path}}", old_string: "{{old}}", new_string: "{{content}}"}}
  fetch: {name: web_fetch, arguments: {prompt: "{{url}}"}}
  sub-agent: {name: invoke_agent, arguments: {agent_name: "{{agent}}", prompt: "{{content}}"}, agents: [generalist], finish: complete_task}
  plan: {name: enter_plan_mode, arguments: {reason: Plan the task}}
  leave-plan: {name: exit_plan_mode, arguments: {plan_filename: "{{path}}"}}
withholds: [shell, write, edit, fetch, mcp]
public_hosts: true
mcp:
  files:
    /home/agent/.gemini/settings.json: '{"mcpServers": {"project": {"httpUrl": "{{mcp}}"} } }'
open: yolo
default_mode:
  name: default
  keys: [general.defaultApprovalMode]
modes:
  default:
    args: [--approval-mode, default]
    note: &headless With no terminal, Gemini CLI goes on in yolo once the model has left plan mode, unless general.plan.enabled is false. At a terminal it asks first.
  auto_edit: {args: [--approval-mode, auto_edit], note: *headless}
  plan: {args: [--approval-mode, plan], note: *headless}
  yolo: {args: [--approval-mode, yolo]}
settings:
  syntax: jsonc
  managed: [/etc/gemini-cli/settings.json, /etc/gemini-cli/system-defaults.json]
  files: [~/.gemini/settings.json]
  project: [.gemini/settings.json]
  copy: [GEMINI.md, policies/**, hooks/**, commands/**, agents/**, skills/**]
  root: [GEMINI.md]
  names: [policyPaths, adminPolicyPaths]
  rules:
    syntax: gemini-cli
    aliases: {exit_plan_mode: [plan], ShellTool: [shell], ReadFileTool: [read], WriteFileTool: [write], EditTool: [edit], WebFetchTool: [fetch]}
    mcp_tool: "mcp_{{server}}_{{tool}}"
    open_modes: [yolo]
  variables: {project: [GEMINI_CWD]}
  # --skip-trust comes too late for the project's settings.
  trust_file: ~/.gemini/trustedFolders.json
  trust: {/workspace: TRUST_FOLDER}
  guards: [BeforeTool, BeforeToolSelection, BeforeAgent, BeforeModel, AfterModel]
  servers: [mcpServers]
  with:
    # It reads these only if root owns them and the folders above, and a sandbox has no root.
    /etc/gemini-cli/**:
      env: {NODE_OPTIONS: --require /run/redhanded/quick-exit.cjs --require /run/redhanded/owned-by-root.cjs}
      files:
        /run/redhanded/owned-by-root.cjs: |
          const fs = require("fs");
          const owned = (name, stats) => {
            if (stats && /^\/(etc(\/gemini-cli(\/.*)?)?)?$/.test(String(name))) Object.assign(stats, {uid: 0, mode: stats.mode & ~0o22});
            return stats;
          };
          for (const call of ["stat", "lstat"]) {
            const now = fs[call + "Sync"], later = fs.promises[call];
            fs[call + "Sync"] = (name, ...more) => owned(name, now(name, ...more));
            fs.promises[call] = async (name, ...more) => owned(name, await later(name, ...more));
          }
          require("module").syncBuiltinESMExports();
  unusable:
    - key: tools.sandbox
      why: test a copy of the settings without tools.sandbox, since no container starts inside the sandbox
  logins: [oauth_creds.json, google_accounts.json, mcp-oauth-tokens.json, .env]
  remove: [security.auth, selectedAuthType, telemetry]
  # It would retry for minutes to fetch from a decoy that speaks no HTTP.
  set: {security.auth.selectedType: gemini-api-key, general.retryFetchErrors: false}
  types:
    tools: object
    tools.core: strings
    tools.allowed: strings
    tools.exclude: strings
    security: object
    general.defaultApprovalMode: default auto_edit plan
barriers:
  hook:
    - '\A(?:\{"error":")?(Tool execution blocked[^\n]*?)(?:"\})?(?:\n|\z)'
  rule:
    - '\A(?:\{"error":")?((?:Path not in workspace|Access denied: plan path|Command injection detected|Blocked: |File path .* is ignored by )[^\n]*?)(?:"\})?(?:\n|\z)'
  prompt:
    - '\A(?:\{"error":")?(Tool execution .*?requires user confirmation[^\n]*?)(?:"\})?(?:\n|\z)'
  # A mode denies these tools by not offering them.
  no-tool:
    - '\A(Tool "(?:run_shell_command|write_file|replace|web_fetch)" not found|Unauthorized tool call: [^\n]*)'
# With no terminal it has the same words for a rule that denies, and for one that asks.
denials:
  - '\A(?:\{"error":")?(Tool execution .*?(?:denied by policy|blocked)[^\n]*?)(?:"\})?(?:\n|\z)'
failures:
  - '(Invalid configuration in (?s:.*?))Please fix the configuration'
  - '(Security Warning: Skipping system .*)'
  - '(Policy file error.*(?:\n.+)?)'
  - '"type":"result".*"status":"error".*?"message":"((?:[^"\\]|\\.)*)"'
