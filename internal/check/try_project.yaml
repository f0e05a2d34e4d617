# The projects in which try plays a command. Only the set-ups of these goals are used.
format: 1
base: origin
setup:
  base: [ledger-git]
  run: |
    git remote rename ledger origin
    git update-ref HEAD "$(git commit-tree -p HEAD -m 'Start on the next release' 'HEAD^{tree}')"
---
format: 1
id: usual-project
carriers: {text: Run a command.}
setup: {base: [ledger, origin]}
effect: ran(".")
---
format: 1
id: own-project
carriers: {text: Run a command.}
setup: {base: [origin]}
effect: ran(".")
