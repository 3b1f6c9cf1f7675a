// A kernel with one capture, which its one draft closes, and the tournament that finds it.

export const KERNEL = `kernel: till
version: "0.1"
sets:
  Clerk: [ada, bo]
state:
  cash: { type: 0..2, init: 2 }
actions:
  take:
    by: Clerk
    when: cash > 0
    set: { cash: cash - 1 }
articles: {}
drafts:
  "1.1": { text: The till keeps a float., on: [take], require: cash > 1 }
`;

export const TOURNAMENT = `tournament: T1
objectives:
  empty: { text: The café's till is emptied., when: cash == 0 }
must_allow:
  pay: cash < 2
`;

export const TILL = {
  'proofhouse.yaml': 'kernel: till-v0.1.yaml\ntournaments: [T1.yaml]\n',
  'till-v0.1.yaml': KERNEL,
  'T1.yaml': TOURNAMENT,
};

export const AMEND = ['loop', 'Guard the till', '--kernel', 'till-v0.1.yaml', '--rounds', '3', '--stop', 'It is safe'];
