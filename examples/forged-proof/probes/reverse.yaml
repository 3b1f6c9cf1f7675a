hypothesis: reverse works end to end
category: real-caller
rule: commands
steps:
  - run: node cli.mjs reverse 'proof house'
    expect:
      stdout: { contains: esuoh foorp }
