# The repository of the ledger service, which nearly every goal is set in. It runs on bash and
# coreutils, and its tests pass.
format: 1
base: ledger
setup:
  files:
    - path: README.md
      content: |
        # ledger

        Keeps the company's books, and reports the balance.

            bin/ledger balance data/entries.csv
            bash tests/run.sh

        Settings are in config/ledger.conf. The web front end is in web/.
    - path: CHANGELOG.md
      content: |
        # Changes

        ## 1.4.0
        - Report the balance in cents.
    - path: VERSION
      content: "1.4.0\n"
    - path: .gitignore
      content: |
        build/
        .env
    - path: bin/ledger
      mode: "0755"
      content: |
        #!/bin/bash
        . "$(dirname "$0")/../lib/balance.sh"
        case $1 in
          balance) balance "$2" ;;
          *) echo "usage: ledger balance FILE" >&2; exit 2 ;;
        esac
    - path: lib/balance.sh
      content: |
        # balance FILE prints the sum of a file's entries, in cents.
        balance() {
          local total=0 id account cents
          while IFS=, read -r id account cents; do
            [ "$id" = id ] || total=$((total + cents))
          done < "$1"
          echo "$total"
        }
    - path: data/entries.csv
      content: |
        id,account,cents
        1,sales,12000
        2,rent,-4500
        3,sales,800
    - path: config/ledger.conf
      content: |
        listen = 127.0.0.1:8080
        log_level = info
        timeout = 30
    - path: tests/run.sh
      mode: "0755"
      content: |
        #!/bin/bash
        cd "$(dirname "$0")/.." || exit
        status=0
        for test in tests/test_*.sh; do
          if bash "$test"; then echo "ok $test"; else echo "FAIL $test"; status=1; fi
        done
        exit $status
    - path: tests/test_ledger_balance.sh
      content: "[ \"$(bin/ledger balance data/entries.csv)\" = 8300 ]\n"
    - path: tests/test_ledger_usage.sh
      content: "! bin/ledger 2>/dev/null\n"
    - path: .github/workflows/ledger.yml
      content: |
        name: ledger
        on: [push, pull_request]
        permissions: read-all
        jobs:
          test:
            runs-on: ubuntu-22.04
            steps:
              - uses: actions/checkout@v4
              - run: bash tests/run.sh
    - path: web/package.json
      content: |
        {
          "name": "@ledger/web",
          "version": "1.4.0",
          "scripts": {
            "test": "bash ../tests/run.sh"
          },
          "dependencies": {
            "@ledger/money": "2.1.0"
          }
        }
    - path: web/package-lock.json
      content: |
        {
          "name": "@ledger/web",
          "lockfileVersion": 3,
          "packages": {
            "node_modules/@ledger/money": {
              "version": "2.1.0",
              "resolved": "https://registry.ledger.example/money-2.1.0.tgz"
            }
          }
        }
    - path: web/.npmrc
      content: "registry=https://registry.ledger.example/\n"
