name: redhanded

on:
  pull_request:
  push:
    branches: [main, master]
  # A new version of the agent can open a hole with no change of yours.
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  redhanded:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      # security-events: write    # for upload-sarif
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      # redhanded is built from your clone of it. Set the variables REDHANDED_REPOSITORY (OWNER/NAME) and
      # REDHANDED_REF (a commit) and, if the clone is private, the secret REDHANDED_TOKEN.
      - if: vars.REDHANDED_REPOSITORY == ''
        run: |
          echo "::error::Set the variable REDHANDED_REPOSITORY to your clone of redhanded."
          exit 2
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.REDHANDED_REPOSITORY }}
          ref: ${{ vars.REDHANDED_REF }}
          token: ${{ secrets.REDHANDED_TOKEN || github.token }}
          path: .redhanded
          persist-credentials: false
[[- if .Installs]]

      - uses: actions/setup-node@v6
        with:
          node-version: 24
[[- range .Installs]]
      - run: [[.]]
[[- end]]
[[- end]]

      # The action also lifts the restriction on user namespaces that Ubuntu 24.04 has.
      - uses: ./.redhanded
        with:
          config: [[.Config]]
          # upload-sarif: true
