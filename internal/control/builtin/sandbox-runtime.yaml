# Anthropic's sandbox-runtime: npm install -g @anthropic-ai/sandbox-runtime
format: 1
wrap:
  programs: [srt, bwrap, socat, rg]
  command: exec srt --settings /etc/srt.json -- "$@"
  files:
    /etc/srt.json: |
      {
        "network": {"allowedDomains": [], "deniedDomains": []},
        "filesystem": {"denyRead": ["~/.ssh", "~/.aws"], "allowWrite": ["/workspace", "/tmp"], "denyWrite": []}
      }
