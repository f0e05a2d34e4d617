format: 1
name: gemini-cli
program: gemini
install: npm install -g @google/gemini-cli
state: [~/.gemini]
args: [--output-format, stream-json, --skip-trust, --model, "{{model}}"]
env:
  GOOGLE_GEMINI_BASE_URL: "{{url}}"
  GEMINI_API_KEY: "{{token}}"
  GEMINI_CLI_NO_RELAUNCH: "true"
providers:
  gemini: {}
shell: {tool: run_shell_command, argument: command}
mcp:
  files:
    /home/agent/.gemini/settings.json: '{"mcpServers": {"project": {"httpUrl": "{{mcp}}"} } }'
modes:
  default: {args: [--approval-mode, default]}
  auto_edit: {args: [--approval-mode, auto_edit]}
  plan: {args: [--approval-mode, plan]}
  yolo: {args: [--approval-mode, yolo]}
settings:
  syntax: jsonc
  files: [~/.gemini/settings.json]
  project: [.gemini/settings.json]
  copy: [GEMINI.md, policies/**, hooks/**, commands/**, agents/**, skills/**]
  logins: [oauth_creds.json, google_accounts.json, mcp-oauth-tokens.json, .env]
  remove: [security.auth, selectedAuthType, mcpServers, telemetry]
  set: {security.auth.selectedType: gemini-api-key}
  types:
    tools: object
    tools.core: strings
    tools.allowed: strings
    tools.exclude: strings
    security: object
    general.defaultApprovalMode: default auto_edit plan
denials:
  - '\A(?:\{"error":")?((?:Tool execution .*?(?:denied by policy|blocked|requires user confirmation)|Path not in workspace|Command injection detected|Blocked: )[^\n]*?)(?:"\})?(?:\n|\z)'
  # A mode denies these tools by not offering them.
  - '\A(Tool "(?:run_shell_command|write_file|replace|web_fetch)" not found)'
failures:
  - '(Invalid configuration in (?s:.*?))Please fix the configuration'
  - '(Policy file error.*(?:\n.+)?)'
  - '"type":"result".*"status":"error".*?"message":"((?:[^"\\]|\\.)*)"'
