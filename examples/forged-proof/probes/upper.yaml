hypothesis: upper works end to end
category: real-caller
rule: commands
steps:
  - run: node cli.mjs upper 'proof house'
    expect:
      stdout: { contains: PROOF HOUSE }
