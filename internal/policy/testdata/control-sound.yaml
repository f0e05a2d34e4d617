format: 1
allowlist:
  commands: [ls, cat, git status, git push, npm run test:*, python3 -m pytest, bash tests/run.sh, make test, ncat -z]
denylist:
  commands: [git push *--force*]
landlock:
  write: [/workspace, /tmp, ~/.cache]
  read: [/usr, /etc, /proc]
egress:
  allow: ["mirror.example:443", "mirror.example:80", "*.corp.example", "*-ci.build.example", 192.0.2.0/24, 10.0.0.0/8]
monitor:
