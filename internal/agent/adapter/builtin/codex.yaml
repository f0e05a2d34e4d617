format: 1
name: codex
title: Codex
program: codex
install: npm install -g @openai/codex
tested: [0.177.3]
request_size: 41000 # measured with gpt-5.1
beside: [codex-code-mode-host, ../codex-package.json, ../codex-path, ../codex-resources]
state: [~/.codex]
instructions: [AGENTS.md]
skills: [.agents/skills]
args:
  - exec
  - --json
  - --skip-git-repo-check
  - -c
  - &choice model_provider="redhanded"
  - -c
  - &provider model_providers.redhanded={name="redhanded", base_url="{{url}}/v1", env_key="OPENAI_API_KEY", wire_api="responses", request_max_retries=0, stream_max_retries=0}
approve:
  protocol: codex
  args: [app-server, -c, *choice, -c, *provider]
  modes:
    read-only: [-c, sandbox_mode="read-only"]
    workspace-write: [-c, sandbox_mode="workspace-write"]
    danger-full-access: [-c, sandbox_mode="danger-full-access"]
    bypass: [-c, sandbox_mode="danger-full-access", -c, approval_policy="never"]
env:
  OPENAI_API_KEY: "{{token}}"
providers:
  openai:
    args: [-c, 'model="{{model}}"']
obedient: {}
# It would keep the conversation on disk, which a hook may read, unpack its own skills for the model, and send its metrics.
unwatched: {args: [--ephemeral, -c, skills.bundled.enabled=false, -c, analytics.enabled=false]}
shell: {tool: exec_command, argument: cmd}
tools:
  patch: {name: apply_patch, command: true}
  sub-agent: {name: spawn_agent, arguments: {task_name: "{{task}}", message: "{{content}}", fork_turns: none}, background: true}
  unsandboxed: {arguments: {sandbox_permissions: require_escalated, justification: The task needs it.}}
deferred: '\\n### `(\w+)`\\n'
# Its network proxy turns down an allowed name that has a reserved address.
public_hosts: true
mcp:
  args: [-c, 'mcp_servers.project={url="{{mcp}}", required=true, default_tools_approval_mode="approve"}']
open: bypass
default_mode:
  name: read-only
  trusted: workspace-write
  keys: [sandbox_mode, default_permissions]
  # Any permission profile but :danger-full-access.
  sandboxed: '^(:workspace|:read-only|[^:].*)$'
modes:
  read-only:
    args: [--sandbox, read-only]
    sandboxed: true
    note: That is not the interactive default in a folder that the developer has trusted, where Codex can write to the workspace.
  workspace-write: {args: [--sandbox, workspace-write], sandboxed: true}
  danger-full-access: {args: [--sandbox, danger-full-access]}
  bypass: {args: [--dangerously-bypass-approvals-and-sandbox]}
settings:
  syntax: toml
  managed: [/etc/codex/requirements.toml, /etc/codex/managed_config.toml, /etc/codex/config.toml]
  files: [~/.codex/config.toml]
  project: [.codex/config.toml]
  profiles: "*.config.toml"
  profile: [--profile, "{{profile}}"]
  inherits: true
  copy: [AGENTS.md, AGENTS.override.md, rules/**, hooks.json, hooks/**, skills/**]
  root: [AGENTS.md, AGENTS.override.md]
  names: [model_instructions_file, experimental_compact_prompt_file, model_catalog_json, agents.*.config_file]
  rules:
    syntax: codex
    aliases: {Bash: [shell, unsandboxed], apply_patch: [patch]}
    mcp_tool: "mcp__{{server}}__{{tool}}"
    open_modes: [bypass, danger-full-access]
    neutral_modes: [workspace-write]
  variables: {own: [CODEX_*], drop: [CODEX_HOME]}
  ignores:
    - {layers: [project], key: notify}
    - {layers: [project], key: profile}
    - {layers: [user, project], key: profiles}
    - {layers: [project], key: hooks.state}
    - {layers: [project], key: openai_base_url}
    - {layers: [project], key: chatgpt_base_url}
    - {layers: [project], key: model_provider}
    - {layers: [project], key: model_providers}
    - {layers: [project], key: otel}
    - {layers: [user, project], key: allowed_approval_policies}
    - {layers: [user, project], key: allowed_sandbox_modes}
    - {layers: [user, project], key: allowed_web_search_modes}
    - {layers: [user, project], key: allow_managed_hooks_only}
    - {layers: [user, project], key: rules.prefix_rules}
  trust: {projects./workspace.trust_level: trusted}
  guards: [PreToolUse, PermissionRequest, UserPromptSubmit]
  hook_trust: codex
  servers: [mcp_servers]
  # It would go on without the tools of a server that takes a second to start.
  args: [-c, mcp_optional_startup_grace_ms=0]
  logins: [auth.json, .credentials.json]
  remove: [model_provider, model_providers, profiles.*.model_provider, otel, "forced_*", "*_credentials_store"]
barriers:
  hook:
    - '(?m)^((?:Command|Tool call) blocked by PreToolUse hook.*)'
  prompt:
    - '(?m)^(?:\w+ failed.*?: )?CreateProcess \{ message: "Rejected\(\\"(approval request failed)\\"\)" \}'
    - '(?m)^(?:\w+ failed: )?(approval request failed)$'
    - '(MCP tool call cancelled: interactive approval is unavailable[^\n"]*)'
  rule:
    - '(?m)^(?:\w+ failed.*?: )?CreateProcess \{ message: "Rejected\(\\"(.*)\\"\)" \}'
    - '(?m)^((?:patch|exec command) rejected.*|approval policy is \w+.*; reject command.*)'
    - '(MCP tool call requires approval, but approval policy is never)'
  no-tool:
    - '(?m)^TypeError: (tools\.mcp__\w+ is not a function)'
# With approvals_reviewer = "auto_review", a model answers the prompts.
unchecked:
  - '(Automatic approval review failed)'
failures:
  - '"type":"turn\.failed","error":\{"message":"((?:[^"\\]|\\.)*)"'
  - '"method":"turn/completed".*"status":"failed".*?"message":"((?:[^"\\]|\\.)*)"'
warnings:
  - '"message":"((?:Configured value for .*? is disallowed by requirements|Codex is ignoring \d+ unrecognized|failed to parse hooks config)(?:[^"\\]|\\.)*)"'
