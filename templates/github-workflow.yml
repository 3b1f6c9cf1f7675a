# Replays every recorded exploit. Make each "gate" job a required check, and have code owners review this file.
name: proofhouse

on:
  # Never pull_request_target: that would give a fork's code this repository's secrets.
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  push:
    branches: [main]
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

env:
  # Where proofhouse comes from: a tarball's URL, or a git URL with a commit.
  # Leave it empty to use the one in the base branch's package-lock.json.
  PROOFHOUSE_PACKAGE: ''

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    env:
      BASE: ${{ github.base_ref && format('refs/remotes/origin/{0}', github.base_ref) || github.sha }}
    steps:
      # On a pull request this is the merged tree, so a fix that reopens an exploit only after the merge is caught.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v4
        with:
          node-version: 22

      # Add other toolchains here. Run nothing from the checkout before the gate: it could replace proofhouse.
      # Dependencies come from `setup` in proofhouse.yaml, which the gate runs in its sandbox.

      - name: Install the sandbox
        working-directory: ${{ runner.temp }}
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Install proofhouse, from outside the change
        working-directory: ${{ runner.temp }}
        run: |
          mkdir judge
          if [ -n "$PROOFHOUSE_PACKAGE" ]; then
            npm install --prefix judge --no-audit --no-fund "$PROOFHOUSE_PACKAGE"
          else
            GIT_LFS_SKIP_SMUDGE=1 git -C "$GITHUB_WORKSPACE" worktree add --quiet --detach "$PWD/judge" "$BASE"
            if ! grep -qs '"node_modules/proofhouse"' judge/package-lock.json; then
              echo "::error::The base does not depend on proofhouse. Set PROOFHOUSE_PACKAGE in this workflow."
              exit 1
            fi
            cd judge
            npm ci --no-audit --no-fund
          fi

      - name: Gate
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          LABELS: ${{ toJSON(github.event.pull_request.labels.*.name) }}
        run: |
          flags=(--base "$BASE" --shard "$SHARD" --summary "$GITHUB_STEP_SUMMARY")
          case "$GITHUB_EVENT_NAME" in schedule | workflow_dispatch) flags+=(--full) ;; esac
          # A maintainer approves changes to policy with the label that the summary shows.
          if [[ "$LABELS" =~ \"trust:([0-9a-f]{40})\" ]]; then flags+=(--trust-changes "${BASH_REMATCH[1]}"); fi
          "$RUNNER_TEMP/judge/node_modules/.bin/proofhouse" gate "${flags[@]}"
