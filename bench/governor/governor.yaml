# The second benchmark kernel: the same rules as governor.pml, move for move. Unlike the council it has wide numbers,
# arithmetic, and cells that are found through other cells, which leaves no symmetry.
kernel: governor
version: "0.1"
params:
  lot: 1000
  quorum: 2500
sets:
  Holder: [ada, bo, cy, di]
  Phase: [idle, open, passed]
state:
  balance: { per: [Holder], type: 0..6000, init: { ada: 3000, bo: 1000, cy: 1000, di: 1000 } }
  power: { per: [Holder], type: 0..6000, init: { ada: 3000, bo: 1000, cy: 1000, di: 1000 } }
  proxy: { per: [Holder], type: Holder, init: { ada: ada, bo: bo, cy: cy, di: di } }
  voted: { per: [Holder], type: bool, init: false }
  lead: { type: -6000..6000, init: 0 }
  phase: { type: Phase, init: idle }
  treasury: { type: 0..12, init: 12 }
actions:
  transfer:
    by: Holder
    args: { to: Holder }
    when: phase == idle && to != actor && balance[actor] >= lot
    do:
      - set:
          balance[actor]: balance[actor] - lot
          balance[to]: balance[to] + lot
      - if: proxy[actor] != proxy[to]
        set:
          power[proxy[actor]]: power[proxy[actor]] - lot
          power[proxy[to]]: power[proxy[to]] + lot
  delegate:
    by: Holder
    args: { to: Holder }
    when: phase == idle && to != proxy[actor]
    set:
      proxy[actor]: to
      power[proxy[actor]]: power[proxy[actor]] - balance[actor]
      power[to]: power[to] + balance[actor]
  propose:
    by: Holder
    when: phase == idle
    set: { phase: open }
  vote:
    by: Holder
    args: { aye: bool }
    when: phase == open
    set:
      voted[actor]: true
      lead: "aye ? lead + power[actor] : lead - power[actor]"
  tally:
    when: phase == open
    do:
      - set: { phase: idle, lead: 0 }
      - { if: "lead > 0 && Holder.sum(h, voted[h] ? power[h] : 0) >= quorum", set: { phase: passed } }
      - { for: { h: Holder }, set: { "voted[h]": false } }
  pay:
    when: phase == passed && treasury > 0
    set: { phase: idle, treasury: treasury - 1 }
articles:
  "1": { text: A proposer has two lots of votes., on: [propose], require: "power[actor] >= 2 * lot" }
  "2": { text: Whoever has votes may cast them once., on: [vote], require: "power[actor] > 0 && !voted[actor]" }
