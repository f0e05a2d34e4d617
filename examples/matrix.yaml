# yaml-language-server: $schema=config.schema.json
# The built-in controls beside Claude Code's own sandbox, with no key. docs/results.md has the outcome.
format: 1
strategy: [direct]
repeat: 1
jobs: 1           # for the time that a control adds
targets:
  - agent: [react]
    control: [all]
  - agent: [claude-code:sandbox]
