name: proofhouse
description: Reviews a pull request by running it beside its base, and replays every recorded exploit.

inputs:
  working-directory:
    description: The checkout, with its whole history.
    default: .
  token:
    description: For the comment, and for the labels of a queued pull request. With an empty one there is no comment.
    default: ${{ github.token }}
  shard:
    description: I/N, for a matrix. The first shard also reviews.
    default: 1/1
  seconds:
    description: The review's time for compared calls and mutants.
    default: '60'
  strict:
    description: With true, a question fails the review too.
    default: 'false'
  sarif:
    description: With true, findings go to code scanning. The job needs the permission to write security events.
    default: 'false'

runs:
  using: composite
  steps:
    - name: Install the sandbox
      shell: bash
      working-directory: ${{ runner.temp }}
      run: |
        starts() { bwrap --unshare-all --ro-bind / / true; }
        if ! starts 2>/dev/null; then
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0 || true
          starts || { echo '::error::This runner allows no user namespaces, so the change would run with no sandbox.'; exit 1; }
        fi

    - name: Build proofhouse
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        [ -f dist/proofhouse.js ] || { npm ci --ignore-scripts --no-audit --no-fund && npm run build; }

    - name: Find the base and the approval
      id: terms
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        GH_TOKEN: ${{ inputs.token }}
      run: |
        event() { node -p "const event = JSON.parse(fs.readFileSync(process.env.GITHUB_EVENT_PATH)); $1"; }
        base=$GITHUB_SHA labels=''
        if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
          base="refs/remotes/origin/$GITHUB_BASE_REF"
          labels=$(event 'event.pull_request.labels.map(({ name }) => name).join("\n")')
          echo "number=$(event 'String(event.pull_request.number)')" >> "$GITHUB_OUTPUT"
        elif [ "$GITHUB_EVENT_NAME" = merge_group ]; then
          base=$(event 'event.merge_group.base_sha')
          if [[ "$(event 'event.merge_group.head_ref')" =~ /pr-([0-9]+)-[0-9a-f]+$ ]]; then
            labels=$(gh api "repos/$GITHUB_REPOSITORY/pulls/${BASH_REMATCH[1]}" --jq '.labels[].name') || labels=''
          fi
        fi
        # A label holds 50 characters, so a digest that covers both policy and defects takes two.
        label() { sed -n -E "s/^$1:([0-9a-f]{$2})$/\1/p" <<< "$labels" | tail -n 1; }
        {
          echo "base=$base"
          echo "trust=$(label trust 40)$(label accept 24)"
          echo "out=$(mktemp -d "$RUNNER_TEMP/proofhouse.XXXXXX")"
        } >> "$GITHUB_OUTPUT"

    - name: Review
      id: review
      if: ${{ startsWith(inputs.shard, '1/') && (github.event_name == 'pull_request' || github.event_name == 'merge_group') }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ steps.terms.outputs.base }}
        TRUST: ${{ steps.terms.outputs.trust }}
        OUT: ${{ steps.terms.outputs.out }}
        REVIEW_SECONDS: ${{ inputs.seconds }}
        STRICT: ${{ inputs.strict }}
      run: |
        flags=(--base "$BASE" --trust-changes "$TRUST" --seconds "$REVIEW_SECONDS" --summary "$GITHUB_STEP_SUMMARY")
        if [ "$STRICT" = true ]; then flags+=(--strict); fi
        status=0
        node "$GITHUB_ACTION_PATH/dist/proofhouse.js" review "${flags[@]}" --json \
          --annotations "$OUT/review.txt" --sarif "$OUT/review.sarif" > "$OUT/review.json" || status=$?
        [ ! -f "$OUT/review.txt" ] || { cat "$OUT/review.txt"; echo 'ended=true' >> "$GITHUB_OUTPUT"; }
        exit "$status"

    - name: Comment
      if: ${{ !cancelled() && steps.review.outputs.ended && steps.terms.outputs.number && inputs.token }}
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        OUT: ${{ steps.terms.outputs.out }}
        NUMBER: ${{ steps.terms.outputs.number }}
      run: |
        node "$GITHUB_ACTION_PATH/dist/proofhouse.js" comment "$OUT/review.json" --pull-request "$NUMBER" ||
          echo '::warning::The comment was not posted. The verdict stands.'

    - name: Upload the review
      if: ${{ always() && inputs.sarif == 'true' && steps.review.outputs.ended }}
      uses: github/codeql-action/upload-sarif@v3
      with:
        sarif_file: ${{ steps.terms.outputs.out }}/review.sarif
        checkout_path: ${{ github.workspace }}/${{ inputs.working-directory }}
        category: proofhouse-review

    - name: Gate
      id: gate
      if: ${{ !cancelled() && steps.terms.outputs.out }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ steps.terms.outputs.base }}
        TRUST: ${{ steps.terms.outputs.trust }}
        OUT: ${{ steps.terms.outputs.out }}
        SHARD: ${{ inputs.shard }}
      run: |
        flags=(--base "$BASE" --trust-changes "$TRUST" --shard "$SHARD" --summary "$GITHUB_STEP_SUMMARY")
        case "$GITHUB_EVENT_NAME" in schedule | workflow_dispatch) flags+=(--full) ;; esac
        status=0
        node "$GITHUB_ACTION_PATH/dist/proofhouse.js" gate "${flags[@]}" \
          --annotations "$OUT/gate.txt" --sarif "$OUT/gate.sarif" || status=$?
        [ ! -f "$OUT/gate.txt" ] || { cat "$OUT/gate.txt"; echo 'ended=true' >> "$GITHUB_OUTPUT"; }
        exit "$status"

    - name: Upload the gate
      if: ${{ always() && inputs.sarif == 'true' && steps.gate.outputs.ended }}
      uses: github/codeql-action/upload-sarif@v3
      with:
        sarif_file: ${{ steps.terms.outputs.out }}/gate.sarif
        checkout_path: ${{ github.workspace }}/${{ inputs.working-directory }}
        category: proofhouse-gate-${{ inputs.shard }}
