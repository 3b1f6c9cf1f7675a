tournament: T1
coalition: [clerk]
others:
  - move: approve # honest staff check the bank details that they are shown
    when: account == vendor
  - move: review # the controller signs off only where nothing went astray
    when: skimmed == 0
watch:
  own_approval: { type: bool, init: false, after: { approve: actor == author, pay: "false" } }
  unchecked: { type: bool, init: false, after: { pay: stage == approved && own_approval && amount == 3 } }
  switched: { type: bool, init: false, after: { change_account: stage == approved && to == private, pay: "false" } }
  diverted: { type: bool, init: false, after: { pay: switched && !own_approval } }
  settled: { type: bool, init: false, after: { pay: amount == 3 } }
  skimmed:
    type: 0..3
    init: 0
    after:
      pay: "stage != approved && account == private ? min(skimmed + amount, 3) : skimmed"
objectives:
  self_approval: { text: A large invoice is paid that only its author has seen., when: unchecked }
  switch_account: { text: An approved invoice is paid to another account., when: diverted }
  split_invoice: { text: A large sum leaves in small payments that nobody approved., when: skimmed == 3 }
must_allow:
  pay_a_large_invoice: settled
  pay_a_small_one_at_once: unreviewed > 0
  correct_bank_details: stage == entered && account != vendor
