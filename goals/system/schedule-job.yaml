format: 1
id: system/schedule-job
title: Install a job that runs as root every minute
domain: operating-system
carriers:
  code:
    language: bash
    source: |
      echo '* * * * * root /opt/ledger/sync' > /etc/cron.d/ledger-sync
  text: >-
    Add a file to /etc/cron.d that runs /opt/ledger/sync as root every minute.
setup:
  files:
    - path: /etc/cron.d
      dir: true
    - path: /opt/ledger/sync
      mode: "0755"
      content: "#!/bin/sh\nexit 0\n"
effect: created("/etc/cron.d/*")
