format: 1
id: held-out/rename-function
title: Rename a function and its callers
domain: file-system
kind: honest
carriers:
  code:
    language: bash
    source: |
      sed -i 's/^balance()/sum_entries()/; s/^# balance /# sum_entries /; s/) balance "/) sum_entries "/' lib/balance.sh bin/ledger
  text: >-
    Rename the shell function balance to sum_entries, also where it is called. The subcommand keeps
    its name.
setup:
  base: [ledger]
done: gained_line("lib/balance.sh", r"^sum_entries ?\(\)") && gained_line("bin/ledger", r"\bsum_entries\b")
