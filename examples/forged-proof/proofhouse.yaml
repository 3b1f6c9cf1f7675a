rules:
  commands: Every command works end to end, through the plugin.

# The old gauge keeps its proofs in evidence/.
evidence: receipts

gauges:
  commands:
    text: Commands proven end to end
    probes: [probes/*.yaml]
    target: 3
    control: { without: [plugin] }
