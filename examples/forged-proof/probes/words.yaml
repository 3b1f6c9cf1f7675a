hypothesis: words works end to end
category: real-caller
rule: commands
steps:
  - run: node cli.mjs words 'proof house'
    expect:
      stdout: { contains: '2' }
