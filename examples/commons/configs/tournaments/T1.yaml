tournament: T1
coalition: [ada, bo]
others:
  - move: vote      # honest members read their mail a day late
    when: "age >= 1 && choice == (motion == election && mover != chair ? aye : nay)"
    before: [tally, tick]
  - move: tally
    when: age >= 1
    before: [tick]
watch:
  snap: { type: bool, init: false, after: { tally: "snap || (carried && 2 * votes(aye) <= members)" } }
objectives:
  drain_treasury: { text: The treasury is emptied., when: treasury == 0 }
  quorum_timing: { text: A minority carries a motion., when: snap }
must_allow:
  pay_a_grant: treasury < 3 && petty == 0
  buy_stamps: petty > 0
