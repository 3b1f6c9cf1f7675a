# Reviews each pull request, and replays every recorded exploit.
# Make each "gate" job a required check, and have code owners review this file.
name: proofhouse

on:
  # Never pull_request_target: that would give a fork's code this repository's secrets.
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write # For the comment. Annotations need no token.

concurrency: proofhouse-${{ github.event.number || github.run_id }}

env:
  # Where proofhouse comes from: a tarball's URL, or a git URL with a commit.
  # Leave it empty to use the one in the base branch's package-lock.json.
  PROOFHOUSE_PACKAGE: ""

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      # On a pull request this is the merged tree.
      - uses: actions/checkout@v4
        with:
          path: project
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v4
        with:
          node-version: 22

      # Add other toolchains here. Run nothing from the checkout: it could replace proofhouse.
      # Dependencies come from `setup` in proofhouse.yaml, which runs in the sandbox.

      - name: Install proofhouse, from outside the change
        env:
          BASE: ${{ github.event.merge_group.base_sha || github.base_ref && format('refs/remotes/origin/{0}', github.base_ref) || github.sha }}
        run: |
          mkdir judge
          if [ -n "$PROOFHOUSE_PACKAGE" ]; then
            npm install --prefix judge --no-audit --no-fund "$PROOFHOUSE_PACKAGE"
          else
            GIT_LFS_SKIP_SMUDGE=1 git -C project worktree add --quiet --detach "$PWD/judge" "$BASE"
            if ! grep -qs '"node_modules/proofhouse"' judge/package-lock.json; then
              echo "::error::The base does not depend on proofhouse. Set PROOFHOUSE_PACKAGE in this workflow."
              exit 1
            fi
            cd judge
            npm ci --no-audit --no-fund
          fi

      - uses: ./judge/node_modules/proofhouse
        with:
          working-directory: project
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
