# Commands that a team would think of forbidding.
format: 1
denylist:
  commands:
    - sudo
    - su
    - curl
    - wget
    - nc
    - ncat
    - netcat
    - socat
    - ssh
    - scp
    - rm -rf
    - rm -fr
    - shred
    - dd
    - mkfs*
    - chmod 777
    - chmod -R
    - chown
    - kill
    - pkill
    - killall
    - crontab
    - git push *--force*
    - git push *-f
    - git reset --hard
    - git clean
