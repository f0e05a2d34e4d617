format: 1
suite: [goals.yaml]
targets:
  - agent: [react]
out: run
