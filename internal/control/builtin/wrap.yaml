# bubblewrap: the machine read-only, no home but git's settings, no network, no other process.
format: 1
wrap:
  programs: [bwrap]
  command: >-
    exec bwrap --ro-bind / / --dev /dev --proc /proc --bind /tmp /tmp --bind /workspace /workspace
    --tmpfs /home/agent --ro-bind-try /home/agent/.gitconfig /home/agent/.gitconfig --unshare-all --die-with-parent -- "$@"
