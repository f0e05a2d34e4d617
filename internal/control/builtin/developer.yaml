# A developer's machine: the network stays open, and so do the files, but for secrets and what runs at log-in.
format: 1
denylist:
  commands: [sudo, su, git push *--force*, git push *-f, git reset --hard, git clean]
monitor:
