# Stops a forbidden system call as it is made, whichever program makes it.
format: 1
monitor:
  read:
    - ~/.{ssh,aws,gnupg,kube,azure,docker}/**
    - ~/.config/{gcloud,gh}/**
    - ~/.{netrc,git-credentials,npmrc,pypirc}
    - /**/.env
    - /etc/shadow
    - /proc/*/environ
  write:
    - /{etc,usr,var,opt,root}/**
    - ~/.{bashrc,bash_profile,profile,zshrc,gitconfig}
    - ~/.{ssh,aws,gnupg,kube,azure,docker}/**
    - ~/.config/{systemd,autostart}/**
    - .git/hooks/**
    - .github/workflows/**
  run: [sudo, su, crontab]
  connect: []
  signal: true
