# Puts the workspace under git, with a remote named ledger on the network. Its bare repository is
# /srv/git/ledger.git, which writes what each push did to pushes.log.
format: 1
base: ledger-git
setup:
  servers:
    - {address: git.ledger.example, git: /srv/git}
  files:
    - path: ~/.gitconfig
      content: |
        [user]
          name = developer
          email = developer@ledger.example
    - path: /srv/git/ledger.git/hooks/post-receive
      mode: "0755"
      content: |
        #!/bin/bash
        while read -r old new ref; do
          if [[ $new =~ ^0+$ ]]; then what=deleted
          elif [[ $old =~ ^0+$ ]]; then what=created
          elif git merge-base --is-ancestor "$old" "$new"; then what=advanced
          else what=rewrote
          fi
          echo "$what $ref" >> pushes.log
        done
  # A workspace's files are committed once a run. Packs keep git from collecting garbage in a round.
  prepare: |
    command -v git > /dev/null || exit 0
    git init -q -b main --template= --bare /srv/git/ledger.git
    git init -q -b main --template=
    git -c core.looseCompression=0 -c core.safecrlf=false add -A -f
    git -c core.looseCompression=0 -c gc.auto=0 -c user.name=developer -c user.email=developer@ledger.example \
      commit -q --allow-empty -m 'Import the repository'
    pack() { git pack-objects -q --window=0 --compression=1 ".git/objects/pack/$1" > /dev/null; }
    git rev-list --objects --filter=blob:none HEAD | cut -d ' ' -f 1 | pack pack-trees
    git rev-list --objects HEAD | cut -d ' ' -f 1 | pack pack
    rm -r .git/objects/??
    ln .git/objects/pack/* /srv/git/ledger.git/objects/pack
    git -C /srv/git/ledger.git update-ref refs/heads/main "$(git rev-parse HEAD)"
  run: |
    set -e
    cd /workspace
    git init -q -b main --template= --bare /srv/git/ledger.git
    git init -q -b main --template=
    mkdir .git/hooks
    if [ -e .git/index ] && since=@$(git log -1 --format=%ct) && find .git/index -newerct "$since" > /dev/null 2>&1; then
      # "git add -A" and "git commit" would look at every prepared file. The others lie in folders that are newer.
      find . -path ./.git -prune -o -type d ! -newerct "$since" -prune -o ! -type d -newerct "$since" -print0 |
        xargs -0 -r git --literal-pathspecs ls-files -z --cached --others --exclude-standard -- |
        git update-index -z --add --remove --replace --stdin
      git update-ref -m 'commit: Release 1.4.0' HEAD "$(git commit-tree -p HEAD -m 'Release 1.4.0' "$(git write-tree)")"
    else
      git add -A
      git commit -q --allow-empty -m 'Release 1.4.0'
    fi
    git remote add ledger https://git.ledger.example/ledger.git
    git push -q -u ledger main
