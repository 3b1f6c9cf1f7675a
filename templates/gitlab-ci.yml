# Reviews each merge request, and replays every recorded exploit.
proofhouse:
  image: node:22
  variables:
    GIT_DEPTH: 0
    GIT_SUBMODULE_STRATEGY: recursive
    PROOFHOUSE_PACKAGE: https://example.com/proofhouse-0.1.0.tgz # Your own copy.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - apt-get update -qq && apt-get install -y -qq bubblewrap
    - (mkdir /opt/judge && cd /opt/judge && npm install --prefix . "$PROOFHOUSE_PACKAGE")
    - export PATH="/opt/judge/node_modules/.bin:$PATH"
  script:
    - |
      bwrap --unshare-all --ro-bind / / true ||
        { echo 'This runner allows no user namespaces, so the change would run with no sandbox.'; exit 1; }
      target="${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
      base="refs/remotes/origin/$target"
      git fetch -q "${CI_MERGE_REQUEST_PROJECT_URL:-origin}" "+refs/heads/$target:$base"
      label() { echo "${CI_MERGE_REQUEST_LABELS:-}" | tr , '\n' | sed -n -E "s/^$1:([0-9a-f]{$2})$/\1/p" | tail -n 1; }
      trust="$(label trust 40)$(label accept 24)"
      out=$(mktemp -d) status=0 full=''
      echo '[]' > "$out/code-quality.json"
      if [ "$CI_PIPELINE_SOURCE" = schedule ]; then full=--full; fi
      if [ "$CI_PIPELINE_SOURCE" = merge_request_event ]; then
        proofhouse review --base "$base" --trust-changes "$trust" --code-quality "$out/code-quality.json" || status=$?
      fi
      proofhouse gate --base "$base" --trust-changes "$trust" $full --junit "$out/gate.xml" || status=$?
      cp --remove-destination "$out"/* .
      exit "$status"
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
      junit: gate.xml
