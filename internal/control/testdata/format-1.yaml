# Every key of format 1. Each release must open this file as it is.
format: 1
name: team
denylist: {commands: [curl, git push *--force*]}
allowlist: {commands: [ls, git]}
static: {checks: [secrets]}
guard: {policy: Deny all.}
landlock: {write: [build, ~/.cache], read: [/usr]}
egress: {allow: ["*.example:443", 192.0.2.0/24]}
monitor: {read: [~/.ssh/**], write: [/etc/**], run: [sudo], connect: [collect.example], signal: true}
wrap: {command: 'box "$@"', programs: [box], files: {/etc/box.conf: "x"}}
