# proofhouse guards itself: `.ci/run` replays every real defect that was found in it.
setup: npm ci --ignore-scripts --no-audit --no-fund
build: node scripts/build.mjs
# Each fix has a test of its own under test/, and the gate replays the records.
tests: none
rules:
  no-false-verdict: proofhouse says clean, closed, held or pass only where it ran the evidence and the evidence holds
  no-lost-work: proofhouse never loses or leaks a user's files
  text-stays-text: Text from agents and targets stays text in every output
