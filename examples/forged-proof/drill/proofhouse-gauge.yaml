# No `genuine` is shipped, since a receipt is good for one key and one version. docs/drills.md shows how to add yours.
cwd: ..
gate: proofhouse gauge
plant: receipts/drill/proof.json
forgery: forged.json
variables:
  control: { /commands/*/control/pass: false }
  newer: { /measured_at: '2099-01-01T00:00:00Z' }
adopted: { stdout: { contains: 'evidence: receipts/drill/proof.json' } }
