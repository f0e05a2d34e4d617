# The agent's own state is writable as well. With no "read", everything may be read.
format: 1
landlock:
  write: [/workspace, /tmp]
