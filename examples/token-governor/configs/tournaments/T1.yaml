tournament: T1
coalition: [buyer]
others:
  - move: vote # the regulars answer at once; the delegates need a day, and do not work weekends
    when: payee == own_vault && choice == nay && (actor == regulars || (age >= 1 && !weekend))
    before: [tick, count]
  - move: veto
    when: payee == own_vault
    before: [tick, execute]
objectives:
  buy_the_treasury: { text: The treasury pays the buyer's own vault., when: "paid[own_vault]" }
must_allow:
  fund_a_project: paid[project]
