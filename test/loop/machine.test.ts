// The state machine alone, fed with any events that the world could give it.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { advance, begin } from '../../src/loop/machine.ts';
import { cases } from '../support/cases.ts';

const trial = (result: string, name: string, category = 'edge-case') => ({
  result,
  title: name,
  category,
  expected: '',
  observed: '',
  transcript: { name },
  detector: result === 'broke' ? { name } : undefined,
});

/** Plays one run to its end. `pick` chooses what the world does, the first option being the likeliest. */
function play(pick: <T>(...options: T[]) => T) {
  const contract = {
    work: 'w',
    stop: 's',
    constraints: [],
    rounds: pick(3, 1, 2),
    stopCheck: pick('check', undefined),
    maxMinutes: pick(undefined, 1),
  };
  const [authority, maxAuthority] = pick(['write', 'write'], ['read-only', 'read-only'], ['read-only', 'full']);
  const agents = { builder: 'b', attacker: 'a', judge: 'j' };
  let position = begin({
    run: 'r',
    root: '/',
    contract: { ...contract, authority, maxAuthority },
    agents,
    version: 'v0',
    limits: [],
  } as any);
  const world = { version: 'v0', made: 0, records: pick<string[]>([], ['EXP-000']) };
  const edit = () => (world.version = `v${++world.made}`);
  const standing = () => ({
    version: world.version,
    evidence: trial(pick('held', 'broke', 'flaky', 'unavailable'), 'evidence'),
    records: world.records.map((id) => {
      const status = pick('closed', 'open', 'lapsed', 'error');
      return {
        id,
        title: id,
        replay: { status, observed: '', message: '' },
        reproduction: { rule: { id: 'stop' }, transcript: { id }, detector: {} },
      };
    }),
    accepted: [],
    checks: [],
  });
  const replyTo = (step: any) => {
    if (step.role === 'build') return { is: 'build', summary: '', stopProbe: pick<unknown>({}, undefined) };
    if (step.role === 'attack')
      return { is: 'attack', attacks: pick([{}], []), gaps: pick([], [{ attack: '', blocker: '', blocking: true }]) };
    if (step.role === 'repair')
      return pick<object>({ is: 'repair', rootCause: '', summary: '', sweep: '' }, { is: 'dispute', text: '' });
    const decide = (id: string) => ({
      finding: id,
      reason: '',
      decision: id === 'stop' ? pick('record', 'fix') : pick('fix', 'record', 'defer'),
    });
    return { is: 'judge', decisions: (step.findings ?? [{ id: 'stop' }]).map(({ id }) => decide(id)) };
  };
  const answer = ({ state, step }: any): any => {
    switch (step.do) {
      case 'turn': {
        if (!state.turn.open)
          return { type: 'turn-opened', number: 1, role: step.role, dir: '', version: world.version };
        const writes = ['build', 'repair'].includes(step.role) && state.authority.at(-1).level !== 'read-only';
        const change = writes
          ? { paths: pick(['file'], []), testEdits: [], diff: '', version: world.version }
          : undefined;
        if (change?.paths.length) change.version = edit();
        const blockedReply = { kind: 'reply', reply: { is: 'blocked', needs: 'authority', reason: '' } };
        const fault = pick<object>(
          { kind: 'invalid', error: '' },
          { kind: 'failed', reason: '' },
          { kind: 'wait', reason: '' },
          blockedReply,
        );
        return { type: 'turn-ended', end: pick({ kind: 'reply', reply: replyTo(step) }, fault), change, notes: [] };
      }
      case 'control':
        return { type: 'controlled', control: trial(pick('broke', 'held'), 'evidence'), vacuous: false };
      case 'survey':
        return { type: 'surveyed', standing: standing(), passedAtStart: [] };
      case 'trial': {
        const results = () => pick('held', 'broke', 'broke', 'claimed', 'flaky', 'unavailable', 'vacuous');
        return {
          type: 'tried',
          trials: [
            trial(pick('held', 'vacuous', 'broke'), 'smoke', 'smoke'),
            trial(results(), 'a'),
            trial(results(), 'b'),
          ],
        };
      }
      case 'record':
        world.records.push(`EXP-${world.records.length + 1}`);
        return { type: 'recorded', exploit: world.records.at(-1) };
      case 'supersede':
        world.records = world.records.filter((id) => id !== step.exploit);
        return { type: 'superseded' };
      case 'verify':
        return { type: 'verified', verification: { standing: standing(), closedBefore: false } };
      case 'undo':
        return { type: 'undone', version: (world.version = state.attempt.undoTo ?? world.version) };
      case 'conclude':
        if (pick(false, true)) edit();
        return { type: 'concluded', moved: world.version !== state.rounds.at(-1).standing.version };
      default:
        return { type: step.do === 'pause' ? 'paused' : 'finished', extra: {} };
    }
  };

  const log: { step: any; event: any }[] = [];
  while (position.step.do !== 'nothing') {
    expect(log.length, 'every run ends').toBeLessThan(2000);
    // Now and then the event is a resume, or a stray one that answers no step.
    const stray =
      position.step.do === 'conclude'
        ? undefined
        : pick<any>(undefined, undefined, { type: 'resumed', limits: {} }, { type: 'concluded', moved: false });
    const event = { ...(stray ?? answer(position)), seconds: pick(0, 5) };
    log.push({ step: stray ? {} : position.step, event });
    position = advance(position.state, event);
  }
  return { state: position.state, log, world, contract, maxAuthority };
}

/** The design's rule, read from the events and not from the machine's state. */
function expectEarned({ log, world }: ReturnType<typeof play>) {
  const round = log.slice(log.findLastIndex(({ step }) => step.do === 'survey' && !step.finding));
  const { standing } = round[0]!.event;
  const replies = round.flatMap(({ event }) => event.end?.reply ?? []);
  const attack = replies.findLast(({ is }) => is === 'attack');
  const { trials } = round.find(({ event }) => event.type === 'tried')!.event;

  expect(standing.version).toBe(world.version);
  expect(standing.evidence.result).toBe('held');
  expect(world.records.map((id) => standing.records.find((record) => record.id === id)?.replay.status)).toEqual(
    world.records.map(() => 'closed'),
  );
  expect([attack.attacks.length, attack.gaps]).toEqual([1, []]);
  expect(trials[0].result).toBe('held');
  for (const { result, title } of trials.filter((one) => !['held', 'vacuous'].includes(one.result))) {
    const rulings = log.flatMap(({ step, event }) =>
      (event.end?.reply?.decisions ?? []).filter(({ finding }) =>
        step.findings?.some(
          (one) =>
            one.id === finding && one.trial.title === title && (one.trial.result === result || one.kind === 'gap'),
        ),
      ),
    );
    expect(
      rulings.map(({ decision }) => decision),
      `a judge dismissed ${title}`,
    ).toContain('record');
  }
}

test("every run ends, within its contract, and clean only by the design's rule", () => {
  const outcomes: string[] = [];
  const property = fc.property(fc.noBias(fc.infiniteStream(fc.nat(999))), (stream) => {
    const draw = () => stream.next().value as number;
    const run = play((...options) => options[draw() < 750 ? 0 : draw() % options.length]!);
    const { state, log } = run;
    expect(log.filter(({ event }) => event.type === 'tried').length).toBeLessThanOrEqual(run.contract.rounds);
    expect(state.rounds.flatMap(({ findings }) => findings).every(({ tries }) => tries.length <= 3)).toBe(true);
    if (run.maxAuthority === 'read-only')
      expect(log.filter(({ step }) => step.do === 'record' || step.role === 'repair')).toEqual([]);
    for (const { step } of log.filter((entry) => entry.step.do === 'record'))
      expect(step.finding.trial.result).toBe('broke');
    if (state.halt!.outcome === 'clean') expectEarned(run);
    outcomes.push(
      state.halt!.outcome +
        (state.halt!.outcome === 'clean' && state.rounds.length > 1 ? ' after a repair or gap' : ''),
    );
  });
  fc.assert(property, { seed: 1, numRuns: cases(1500), endOnFailure: true });
  for (const outcome of ['clean', 'clean after a repair or gap', 'limit-reached', 'blocked']) {
    expect(outcomes.filter((seen) => seen === outcome).length, outcome).toBeGreaterThan(cases(1500) / 30);
  }
});
