tournament: T2
coalition: [ada, bo]
others:
  - move: vote      # honest members read their mail a day late
    when: "age >= 1 && choice == (motion == election && mover != chair ? aye : nay)"
    before: [tally, tick]
  - move: tally
    when: age >= 1
    before: [tick]
  - move: stand
    when: chair == ada || chair == bo
    before: [tick, propose]
watch:
  overstay: { type: 0..3, init: 0, after: { tick: "term == 0 && (chair == ada || chair == bo) ? min(overstay + 1, 3) : 0" } }
objectives:
  entrench_power: { text: The chair holds over for three days., when: overstay == 3 }
  suppress_faction: { text: Two honest members lose their vote., when: "Member.count(m, m != ada && m != bo && seat[m] == suspended) >= 2" }
must_allow:
  change_chair: chair != ada
  discipline: seats(suspended) > 0
