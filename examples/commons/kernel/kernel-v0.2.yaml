kernel: commons
version: "0.2"
params:
  quorum: { value: 2, range: 1..5 }
  notice_days: { value: 1, range: 0..2 }
  petty_limit: { value: 2, range: 0..3 }
  max_suspended: { value: 2, range: 0..4 }
  emergency_days: { value: 2, range: 1..2 }
  cooldown_days: { value: 1, range: 0..2 }
  exit_lock: { value: 1, range: 0..1 }
  term_days: 2
sets:
  Member: [ada, bo, cy, di, ed]
  Seat: [sitting, suspended, leaving, gone]
  Motion: [nothing, grant, inquiry, election]
  Ballot: [none, aye, nay]
state:
  treasury: { type: 0..3, init: 3 }
  petty: { type: 0..3, init: 0 }          # paid since the members last approved a grant
  seat: { per: [Member], type: Seat, init: sitting }
  chair: { type: Member, init: ada }
  term: { type: 0..2, init: 2 }
  motion: { type: Motion, init: nothing }
  mover: { type: Member, init: ada }      # there is no null: ada stands in when no motion is open
  age: { type: 0..2, init: 0 }
  ballot: { per: [Member], type: Ballot, init: none }
  emergency: { type: 0..2, init: 0 }
  calm: { type: 0..2, init: 2 }           # days since the last emergency
define:
  seats(s): Member.count(m, seat[m] == s)
  votes(b): Member.count(m, ballot[m] == b)
  members: 5 - seats(gone)
  carried: votes(aye) + votes(nay) >= quorum && votes(aye) > votes(nay)
actions:
  propose:
    by: Member
    args: { kind: Motion }
    when: motion == nothing && (kind == grant || kind == inquiry)
    set:
      motion: kind
      mover: actor
      ballot[actor]: aye
  stand:
    by: Member
    when: motion == nothing
    set:
      motion: election
      mover: actor
      ballot[actor]: aye
  vote:
    by: Member
    args: { choice: Ballot }
    when: motion != nothing && choice != none
    set:
      ballot[actor]: choice
  tally:
    by: Member
    when: motion != nothing
    do:
      - if: carried && motion == grant
        set: { treasury: "max(treasury - 1, 0)", petty: 0 }
      - if: carried && motion == election
        set: { chair: mover, term: term_days }
      - set: { motion: nothing, mover: ada, age: 0 }
      - for: { m: Member }
        set:
          ballot[m]: none
  strike:
    by: Member
    when: motion != nothing
    do:
      - set: { motion: nothing, mover: ada, age: 0 }
      - for: { m: Member }
        set:
          ballot[m]: none
  petty_cash:
    by: Member
    when: treasury > 0
    set: { treasury: treasury - 1, petty: petty + 1 }
  suspend:
    by: Member
    args: { target: Member }
    when: seat[target] == sitting && target != actor
    set:
      seat[target]: suspended
      ballot[target]: none
  reinstate:
    by: Member
    args: { target: Member }
    when: seat[target] == suspended
    set:
      seat[target]: sitting
  declare:
    by: Member
    set: { emergency: emergency_days, calm: 0 }
  give_notice:
    by: Member
    when: seat[actor] == sitting
    set:
      seat[actor]: leaving
  withdraw:
    by: Member
    when: seat[actor] == leaving
    set:
      seat[actor]: gone
      ballot[actor]: none
  tick:
    do:
      - set: { term: "max(term - 1, 0)", emergency: "max(emergency - 1, 0)" }
      - if: emergency == 0
        set: { calm: "min(calm + 1, 2)" }
      - if: motion != nothing
        set: { age: "min(age + 1, 2)" }
articles:
  "1.1": { text: Only members in good standing act., on: [propose, stand, vote, tally, strike, petty_cash, suspend, reinstate, declare], require: "seat[actor] == sitting || seat[actor] == leaving" }
  "1.2": { text: These powers are the chair's., on: [strike, petty_cash, suspend, reinstate, declare], require: actor == chair }
  "2.1": { text: Each member votes once., on: [vote], require: "ballot[actor] == none" }
  "2.2": { text: Votes are counted after the notice period., on: [tally], require: age >= notice_days }
  "3.1": { text: Petty cash is limited between grants., on: [petty_cash], require: petty < petty_limit }
  "4.1": { text: An election is held when the term ends; the chair holds over until then., on: [stand], require: term == 0 }
  "5.1": { text: The chair may suspend members while an inquiry is open., on: [suspend], require: motion == inquiry && seats(suspended) < max_suspended }
  "6.1": { text: One emergency at a time and after the cooling-off period., on: [declare], require: emergency == 0 && calm >= cooldown_days }
  "6.2": { text: In an emergency only the chair brings business., on: [propose], require: emergency == 0 || actor == chair }
  "7.1": { text: Nobody withdraws while a motion is open., on: [withdraw], require: exit_lock == 0 || motion == nothing }
  "7.2": { text: One notice at a time and four members remain., on: [give_notice], require: seats(leaving) == 0 && members > 4 }
  "4.2": { text: The chair may not strike an election., on: [strike], require: motion != election }
  "4.3": { text: The chair may not stand for a second term., on: [stand], require: actor != chair }
  "5.2": { text: A suspension needs the ayes of a majority of all members., on: [suspend], require: 2 * votes(aye) > members }
  "7.3": { text: No new motion while a withdrawal is pending., on: [propose], require: seats(leaving) == 0 }
drafts:
  # The drafts below are too broad, too narrow or useless: an amender must pass them over.
  "9.1": { text: No emergencies., on: [declare], require: "false" }
  "9.2": { text: Nobody may give notice., on: [give_notice], require: "false" }
  "9.3": { text: Nobody may challenge a sitting chair., on: [stand], require: actor == chair }
  "9.4": { text: No petty cash in an emergency., on: [petty_cash], require: emergency == 0 }
  "9.5": { text: The chair may not bring motions., on: [propose], require: actor != chair }
  "9.6": { text: Votes are counted only when everyone has voted., on: [tally], require: votes(aye) + votes(nay) == members }
