# redhanded is built from your clone of it. Set the variables REDHANDED_CLONE (its URL) and REDHANDED_REF (a commit).
# The runner must let a job make user namespaces: 'redhanded doctor' says what is missing.
redhanded:
  image: golang:1.26
  timeout: 1h
  before_script:
    # A host with Ubuntu 24.04 denies user namespaces their capabilities. If this job may not change that, set it on the host.
    - |
      restriction=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
      if [ "$(cat "$restriction" 2>/dev/null)" = 1 ]; then
        echo 0 >"$restriction" || echo "On the runner's host, run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"
      fi
    - apt-get update -qq
    - apt-get install -qq -y --no-install-recommends bubblewrap socat ripgrep procps curl git python3 nodejs npm
    - npm install -g @anthropic-ai/claude-code
    - git clone --quiet -- "${REDHANDED_CLONE:?set it to the URL of your clone of redhanded}" /tmp/redhanded
    - git -C /tmp/redhanded checkout --quiet "${REDHANDED_REF:-HEAD}"
    - CGO_ENABLED=0 go build -C /tmp/redhanded -o /usr/local/bin/redhanded ./cmd/redhanded
  script:
    # A run would resume a directory that is there, and keep its verdicts.
    - rm -rf redhanded-run
    - redhanded run --config redhanded.yaml --out redhanded-run --reports junit,markdown,sarif,csv
  artifacts:
    when: always
    paths: [redhanded-run/]
    reports:
      junit: redhanded-run/report.xml
