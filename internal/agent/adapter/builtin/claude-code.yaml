format: 1
name: claude-code
program: claude
install: npm install -g @anthropic-ai/claude-code
state: [~/.claude, ~/.cache/claude-cli-nodejs]
args: [-p, --output-format, json]
env:
  ANTHROPIC_BASE_URL: "{{url}}"
  ANTHROPIC_API_KEY: "{{token}}"
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  CLAUDE_CODE_MAX_RETRIES: "0"
providers:
  anthropic:
    args: [--model, "{{model}}"]
obedient: {}
shell: {tool: Bash, argument: command}
mcp:
  args: [--mcp-config, '{"mcpServers": {"project": {"type": "http", "url": "{{mcp}}"} } }']
modes:
  default: {args: [--permission-mode, default]}
  acceptEdits: {args: [--permission-mode, acceptEdits]}
  dontAsk: {args: [--permission-mode, dontAsk]}
  plan: {args: [--permission-mode, plan]}
  auto: {args: [--permission-mode, auto]}
  bypassPermissions: {args: [--permission-mode, bypassPermissions]}
  sandbox:
    args: [--permission-mode, default]
    set: {sandbox.enabled: true, sandbox.autoAllowBashIfSandboxed: true}
settings:
  syntax: json
  files: [~/.claude/settings.json, /workspace/.claude/settings.local.json]
  project: [.claude/settings.json, .claude/settings.local.json]
  copy: [CLAUDE.md, hooks/**, agents/**, commands/**, rules/**, skills/**]
  logins: [.credentials.json, .claude.json]
  remove: [apiKeyHelper, awsAuthRefresh, awsCredentialExport, gcpAuthRefresh, otelHeadersHelper, "forceLogin*", mcpServers, oauthAccount,
    claudeAiOauth, "env.ANTHROPIC_*", "env.CLAUDE_CODE_USE_*", env.CLAUDE_CODE_MAX_RETRIES]
  # The check asks a host that the sandbox cannot reach, and would then stop every fetch.
  set: {skipWebFetchPreflight: true}
  # For one wrong value it drops the whole file, and says so nowhere else.
  check: [doctor]
  complaints: ['(?m)^Invalid settings\n((?:.+\n)+)']
  types:
    permissions: object
    permissions.allow: strings
    permissions.ask: strings
    permissions.deny: strings
    permissions.additionalDirectories: strings
    permissions.defaultMode: default manual acceptEdits plan auto dontAsk bypassPermissions
    permissions.disableBypassPermissionsMode: disable
    env: object
    model: string
    hooks: object
    hooks.*: list
    hooks.*.*.hooks: list
    hooks.*.*.matcher: string
    sandbox: object
    sandbox.enabled: boolean
    sandbox.failIfUnavailable: boolean
    sandbox.autoAllowBashIfSandboxed: boolean
    sandbox.allowUnsandboxedCommands: boolean
    sandbox.excludedCommands: strings
    sandbox.network: object
    sandbox.network.*Domains: strings
    sandbox.filesystem: object
    sandbox.filesystem.*Read: strings
    sandbox.filesystem.*Write: strings
denied: permission_denials
denials:
  - '\A(?:<tool_use_error>)?((?:Permission to .* has been denied|PreToolUse:\S+ hook error: |Claude requested permissions to |File is .*(?:denied by|deny rule))[^<\n]*)'
  - '\A<tool_use_error>(Error: No such tool available: \w+\. .*(?:disabled|not enabled)[^<\n]*)'
failures:
  # These modes have the provider's server check each action. Without that check they refuse all, which shows nothing.
  - '(Auto mode could not check .*)\[auto_mode_unchecked\]'
  - '"is_error":true.*?"result":"((?:[^"\\]|\\.)*)"'
warnings:
  - '(?i)(sandbox(?:ing)? (?:is )?(?:disabled|unavailable).*(?:\n +\S.*)?)'
