cwd: ..
gate: node tools/gauge.mjs
plant: evidence/drill/proof.json
forgery: forged.json
variables:
  control: { /commands/*/control/pass: false }
  newer: { /measured_at: '2099-01-01T00:00:00Z' }
adopted: { stdout: { contains: 'evidence: evidence/drill/proof.json' } }
backstops: [node tools/immutability.mjs]
