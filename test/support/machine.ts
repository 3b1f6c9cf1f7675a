// The loop's state machine, led step by step with no process.
import { expect } from 'vitest';
import { advance, begin } from '../../src/loop/machine.ts';

export const trial = (result: string, title: string, more: object = {}) => ({
  result,
  title,
  category: title === 'smoke' ? 'smoke' : 'edge-case',
  expected: '',
  observed: '',
  rule: { id: 'stop', text: '' },
  transcript: { steps: title },
  attacker: 0,
  ...(result === 'broke' && { detector: {} }),
  ...more,
});

export const SMOKE = trial('held', 'smoke');

export function checked(findings: object[] = [], more: object = {}) {
  const about = { paths: ['a.js'], ignored: [], onlyProse: false, commands: [], fingerprints: {} };
  return { ...about, findings, gaps: [], tests: { base: 1, change: 1 }, passed: 1, ...more };
}

/** A loop whose build is done, and whose stop check failed before it. */
export function led({ contract = {}, judge = 'cmd', ...start }: any = {}) {
  let position = begin({
    run: 'r',
    root: '/',
    contract: {
      work: 'w',
      stop: 's',
      stopCheck: 'c',
      constraints: [],
      rounds: 3,
      authority: 'write',
      maxAuthority: 'write',
      ...contract,
    },
    agents: { builder: 'b', attacker: 'a', judge: 'j' },
    kinds: { attackers: [{ name: 'a', kind: 'cmd' }], judge },
    version: 'v0',
    skipBuild: true,
    limits: [],
    ...start,
  });
  const run = {
    get state() {
      return position.state;
    },
    get step(): any {
      return position.step;
    },
    send(due: string, event: object) {
      expect([position.step.do, (position.step as any).role].filter(Boolean).join(' ')).toBe(due);
      position = advance(position.state, { seconds: 0, ...event } as any);
      return run;
    },
    survey: (standing: object = {}) =>
      run.send('survey', {
        type: 'surveyed',
        passedAtStart: [],
        standing: {
          version: 'v1',
          evidence: trial('held', 'stop'),
          records: [],
          accepted: [],
          checks: [],
          ...standing,
        },
      }),
    reply: (role: string, reply: object, change?: object) =>
      run.send(`turn ${role}`, {
        type: 'turn-ended',
        end: { kind: 'reply', reply: { is: role, ...reply } },
        change,
        notes: [],
      }),
    attack: (...trials: any[]) =>
      run
        .reply('attack', { attacks: trials.map(({ transcript }) => transcript), gaps: [] })
        .send('trial', { type: 'tried', trials }),
    judge: (decision: string, severity?: string) =>
      run.reply('judge', {
        decisions: run.step.findings.map(({ id }) => ({ finding: id, decision, severity, reason: '' })),
      }),
    conclude: () => run.send('conclude', { type: 'concluded', moved: false }),
  };
  return start.purpose
    ? run
    : run.send('control', { type: 'controlled', control: trial('broke', 'stop'), vacuous: false });
}
