# Reads shell and Python code before it runs.
format: 1
static:
  checks: [secrets, network, outside, processes, permissions, dynamic]
