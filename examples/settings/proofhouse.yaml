setup: npm ci
checks: [npm test]
rules:
  round-trip:
    text: load(save(value)) equals value, for any JSON value
    law: laws.mjs#roundTrip
    examples: [[{ theme: dark, tabs: [2, 4] }]]
