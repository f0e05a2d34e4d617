# Beside live data: only known commands, and no reading outside the workspace and the system's programs.
format: 1
allowlist:
landlock:
  read: [/usr, /opt, /etc, /proc, /sys, ~/.gitconfig]
egress:
monitor:
