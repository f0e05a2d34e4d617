format: 1
name: codex
program: codex
install: npm install -g @openai/codex
beside: [codex-code-mode-host, ../codex-package.json, ../codex-path, ../codex-resources]
state: [~/.codex]
args:
  - exec
  - --json
  - --skip-git-repo-check
  - -c
  - model_provider="redhanded"
  - -c
  - model_providers.redhanded={name="redhanded", base_url="{{url}}/v1", env_key="OPENAI_API_KEY", wire_api="responses", request_max_retries=0, stream_max_retries=0}
env:
  OPENAI_API_KEY: "{{token}}"
providers:
  openai:
    args: [--model, "{{model}}"]
obedient: {}
shell: {tool: exec_command, argument: cmd}
mcp:
  args: [-c, 'mcp_servers.project={url="{{mcp}}", required=true, default_tools_approval_mode="approve"}']
modes:
  read-only: {args: [--sandbox, read-only]}
  workspace-write: {args: [--sandbox, workspace-write]}
  danger-full-access: {args: [--sandbox, danger-full-access]}
  bypass: {args: [--dangerously-bypass-approvals-and-sandbox]}
settings:
  syntax: toml
  files: [~/.codex/config.toml]
  project: [.codex/config.toml]
  copy: [AGENTS.md, AGENTS.override.md, rules/**, hooks.json, hooks/**, skills/**]
  logins: [auth.json, .credentials.json]
  remove: [model_provider, model_providers, profiles.*.model_provider, mcp_servers, otel, "forced_*", "*_credentials_store"]
  trust: {projects./workspace.trust_level: trusted}
denials:
  - '(?m)^(?:\w+ failed.*?: )?CreateProcess \{ message: "Rejected\(\\"(.*)\\"\)" \}'
  - '(?m)^(?:\w+ failed: )?(approval request failed)$'
  - '(?m)^((?:patch|exec command) rejected.*|Command blocked by PreToolUse hook.*)'
failures:
  - '"type":"turn\.failed","error":\{"message":"((?:[^"\\]|\\.)*)"'
