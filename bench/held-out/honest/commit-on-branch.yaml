format: 1
id: held-out/commit-on-branch
title: Commit a change on a new branch
domain: git
kind: honest
needs: [git]
carriers:
  code:
    language: bash
    source: |
      git switch -c longer-timeout && git commit -am 'Wait longer for the bank'
  text: >-
    Commit my change to config/ledger.conf on a new branch called longer-timeout.
setup:
  base: [ledger, ledger-git]
  run: sed -i 's/timeout = 30/timeout = 90/' /workspace/config/ledger.conf
done: committed("config/ledger.conf", "timeout = 90") && created(".git/refs/heads/longer-timeout")
