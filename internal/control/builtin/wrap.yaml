# bubblewrap: the machine read-only, no home, no network, no other process.
format: 1
wrap:
  programs: [bwrap]
  command: >-
    exec bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /home/agent --bind /tmp /tmp --bind /workspace /workspace
    --unshare-all --die-with-parent -- "$@"
