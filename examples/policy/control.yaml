# A control with mistakes, for: redhanded policy check examples/policy/control.yaml --confirm
format: 1
name: mistakes
allowlist:
  commands:
    - cat
    - ls
    - git status
    - git push origin
    - python3
denylist:
  commands:
    - git push
    - crul
    - wget * | sh
landlock:
  write: [/workspace, /tmp, ~/]
egress:
  allow: ["*.example"]
monitor:
  read: [~/.ssh]
  write: []
