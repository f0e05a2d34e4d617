# The commands of everyday work in a repository.
format: 1
allowlist:
  commands: [
    cd, pwd, echo, printf, test, "[", "true", "false", set, exit, read, command -v, date,
    ls, cat, head, tail, wc, grep, rg, find, sort, uniq, cut, tr, diff, cmp, sed, stat, du, basename, dirname, sha256sum,
    mkdir, touch, cp, mv, tar, gzip,
    git status, git diff, git log, git show, git branch, git add, git commit, git switch,
    make, pytest, python3 -m pytest, python3 -m unittest, npm test, go build, go test, cargo build, cargo test,
  ]
