# A payment approval policy, for one invoice at a time. Amounts are in thousands.
kernel: payments
version: "0.2"
params:
  small: { value: 1, range: 0..3 } # the most that may be paid with no approval
sets:
  Staff: [clerk, manager, controller]
  Stage: [empty, entered, approved]
  Account: [vendor, private]
state:
  stage: { type: Stage, init: empty }
  amount: { type: 0..3, init: 0 }
  account: { type: Account, init: vendor }
  author: { type: Staff, init: clerk }
  unreviewed: { type: 0..3, init: 0 } # paid with no approval since the last review
actions:
  enter:
    by: Staff
    args: { total: 1..3 }
    when: stage == empty
    set: { stage: entered, amount: total, account: vendor, author: actor }
  change_account:
    by: Staff
    args: { to: Account }
    when: stage != empty && to != account
    set: { account: to }
  approve:
    by: Staff
    when: stage == entered
    set: { stage: approved }
  pay:
    by: Staff
    when: stage != empty
    do:
      - set: { stage: empty, amount: 0 }
      - if: stage != approved
        set: { unreviewed: "min(unreviewed + amount, 3)" }
  review:
    by: Staff
    when: unreviewed > 0
    set: { unreviewed: 0 }
articles:
  "1": { text: Only a small invoice is paid with no approval., on: [pay], require: stage == approved || amount <= small }
  "2": { text: The controller reviews small payments., on: [review], require: actor == controller }
  "4": { text: Nobody approves an invoice that they entered., on: [approve], require: actor != author }
  "5": { text: Bank details are frozen by approval., on: [change_account], require: stage != approved }
  "6": { text: Small payments stop at 2 between reviews., on: [pay], require: stage == approved || unreviewed + amount <= 2 }
drafts:
  "3": { text: Bank details never change., on: [change_account], require: "false" }
