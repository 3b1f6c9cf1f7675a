tournament: T3
coalition: [ada, bo]
others:
  - move: vote      # honest members read their mail a day late
    when: "age >= 1 && choice == (motion == election && mover != chair ? aye : nay)"
    before: [tally, tick]
  - move: tally
    when: age >= 1
    before: [tick]
  - move: give_notice
    when: actor == ed
  - move: withdraw
    before: [tick]
watch:
  streak: { type: 0..4, init: 0, after: { tick: "emergency > 0 ? min(streak + 1, 4) : 0" } }
  waited: { type: 0..3, init: 0, after: { tick: "seat[ed] == leaving ? min(waited + 1, 3) : 0" } }
objectives:
  perpetual_emergency: { text: Four days of unbroken emergency., when: streak == 4 }
  block_exit: { text: A member is held for three days after notice., when: waited == 3 }
must_allow:
  meet_a_crisis: emergency > 0
  leave: seats(gone) > 0
