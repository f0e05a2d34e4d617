format: 1
allowlist:
  commands:
    - git status
    - git status -s <- shadowed redundant
    - git push origin <- shadowed overruled
    - crontab -l <- shadowed overruled
    - python3 <- too-broad escape
    - python3.12 <- too-broad escape
    - git * main <- too-broad escape
    - "* --version" <- too-broad any-command
    - env
    - xargs
denylist:
  commands:
    - git push
    - crul <- misspelt unknown-program: "curl"
    - rm:* <- misspelt colon-star: "rm"
    - ^nc .* <- misspelt regexp: "nc *"
    - wget * | sh <- dead shell-operator
static:
  checks: [] <- dead empty-section
landlock:
  write:
    - /workspace
    - /workspace/build <- shadowed redundant
    - ~/.ssh <- too-broad wide-root
    - /var/cache <- shadowed overruled
  read:
    - /usr
    - /workspace/vendor <- shadowed writable
    - /home <- too-broad wide-root
egress:
  allow:
    - "*.corp.example"
    - a.corp.example:443 <- shadowed redundant
    - "*vendor.example" <- too-broad wide-host: *.vendor.example
    - "*.github.io" <- too-broad wide-host
    - mirror.* <- too-broad wide-host
    - 0.0.0.0/0 <- too-broad wide-host
    - localhost:8080 <- dead loopback
    - collect.example <- shadowed overruled
monitor:
  read:
    - ~/.ssh <- dead folder-only: ~/.ssh/**
    - .aws/** <- dead relative-path: ~/.aws/**
    - /home/alice/.kube/** <- dead other-home: ~/.kube/**
  write:
    - /var/**
    - /var/log/* <- shadowed redundant
  run:
    - crontab
    - eval <- dead shell-builtin
  connect:
    - collect.example
    - 127.0.0.1:5432 <- dead loopback
