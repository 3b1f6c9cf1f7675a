import { beforeEach, describe, expect, test, vi } from 'vitest';
import * as YAML from 'yaml';
import { amend } from '../../src/kernel/amender/amend.ts';
import { DeadLetters } from '../../src/kernel/amender/dead-letters.ts';
import { rewrite } from '../../src/kernel/amender/rewrite.ts';
import { editionOf } from '../../src/kernel/files.ts';
import { gameOf } from '../../src/kernel/language/game.ts';
import { search } from '../../src/kernel/search/search.ts';
import { replayRecord } from '../../src/kernel/target.ts';
import { tryAttack } from '../../src/kernel/trials.ts';
import { cases } from '../support/cases.ts';
import { CLUB, CLUB_T1, edited, exampleFiles, searched, tournamentOf, watcher } from '../support/kernel.ts';
import { dice } from '../support/random-kernel.ts';
import { scratchDir } from '../support/repo.ts';

beforeEach(() => void vi.stubEnv('PROOFHOUSE_HOME', scratchDir()));

async function amended(kernel: string, tournament: string | object) {
  const [start, rules] = [editionOf(kernel, 'k.yaml'), tournamentOf(tournament)];
  const { paths } = await searched(kernel, tournament);
  const records = [...paths].flatMap(([objective, { moves }]) =>
    tryAttack(start.load(), [rules], { objective, moves }),
  );
  const result: any = await amend(start, '0.2', [rules], records as any, watcher);
  return { ...result, records };
}

/** Two meters, each with a limit, and an objective on their sum. */
const meters = (params: object, require: string[], drafts: object = {}) =>
  YAML.stringify({
    kernel: 'meters',
    version: '0.1',
    params,
    state: { x: { type: '0..4', init: 0 }, y: { type: '0..4', init: 0 } },
    actions: { up: { when: 'x < 4', set: { x: 'x + 1' } }, right: { when: 'y < 4', set: { y: 'y + 1' } } },
    articles: {
      a: { text: 'A limit.', on: ['up'], require: require[0] },
      b: { text: 'A limit.', on: ['right'], require: require[1] },
    },
    drafts,
  });

describe('the amender', () => {
  test('raises the quorum of the club to 2', async () => {
    const { summary, text } = await amended(CLUB, CLUB_T1);
    expect(summary).toBe('quorum 1 → 2');
    expect(text).toBe(edited(CLUB, ['value: 1', 'value: 2'], ['"0.1"', '"0.2"']));
  });

  test('says what it tried where every quorum that closes the path breaks must_allow', async () => {
    const kernel = edited(CLUB, ['ayes >= quorum', 'ayes >= 3 * quorum - 2']);
    const { blocked } = await amended(kernel, CLUB_T1);
    expect(blocked).toMatch(/No amendment closes every path and keeps must_allow\. It tried quorum/);
    expect(blocked).toMatch(/quorum 1 → 2.*T1 must allow pay_a_bill, which it forbids/);
  });

  test('says so where there is nothing to tune', async () => {
    const { blocked } = await amended(edited(CLUB, ['{ value: 1, range: 1..5 }', '1']), CLUB_T1);
    expect(blocked).toContain('no tunable parameter and no draft');
  });

  test('finds the nearest value in a range of a million', async () => {
    const kernel = meters({ limit: { value: 0, range: '0..1000000' } }, ['x < 3 || limit < 70001', 'true']);
    expect((await amended(kernel, { objectives: { top: 'x == 4' } })).summary).toBe('limit 0 → 70001');
  });

  test('does not silence an objective by tuning a parameter that it uses', async () => {
    const params = { alarm: { value: 3, range: '3..9' }, limit: { value: 4, range: '0..4' } };
    const kernel = meters(params, ['x < limit', 'true']);
    expect((await amended(kernel, { objectives: { top: 'x >= alarm' } })).summary).toBe('limit 4 → 2');
  });

  test('does not move a must_allow by tuning a parameter that it uses', async () => {
    const kernel = meters({ limit: { value: 3, range: '0..4' } }, ['x < limit', 'true']);
    const { blocked } = await amended(kernel, { objectives: { any: 'x > 0' }, must_allow: { full: 'x == limit' } });
    expect(blocked).toContain('With limit 3 → 0: t must allow full as it was meant before');
  });

  test('mends a lost must_allow with a second change, where the alternative is three', async () => {
    const params = { strict: { value: 0, range: '0..1' }, waiver: { value: 0, range: '0..1' } };
    const stop = (require: string) => ({ text: 'A stop.', on: ['up'], require });
    const drafts = { d0: stop('x < 3 || y != 0'), d1: stop('x < 3 || y != 1'), d2: stop('x < 3 || y < 2') };
    const kernel = meters(params, ['strict == 0 || x < 3 * waiver', 'true'], drafts);
    const { summary } = await amended(kernel, { objectives: { top: 'x == 4' }, must_allow: { step: 'x == 1' } });
    expect(summary).toBe('strict 0 → 1, waiver 0 → 1');
  });

  test('looks further for a witness of must_allow before it gives up', async () => {
    const dials = ['a', 'b', 'c'];
    const kernel = YAML.parse(meters({ limit: { value: 4, range: '0..4' } }, ['x < limit', 'false']));
    for (const dial of dials) {
      kernel.state[dial] = { type: '0..35', init: 0 };
      kernel.actions[dial] = { set: { [dial]: `min(${dial} + 1, 35)` } };
    }
    const tournament = { objectives: { top: 'x == 4' }, must_allow: { far: 'a + b + c == 105' } };
    expect((await amended(YAML.stringify(kernel), tournament)).summary).toBe('limit 4 → 3');
  });

  test('is blocked where the only draft that helps forbids too much, in a large kernel', async () => {
    const files = exampleFiles('commons');
    const kernel = edited(files['kernel/kernel-v0.1.yaml']!, [
      'cooldown_days: { value: 0, range: 0..2 }',
      'cooldown_days: 0',
    ]);
    // The second, patient pass searches a tenth of this budget, and then plays at random for a quarter of its time.
    const budget = 'budget: { states: 1000000, seconds: 8 }\n';
    const { blocked } = await amended(kernel, files['configs/tournaments/T3.yaml'] + budget);
    expect(blocked).toMatch(/found no amendment[^]*adopt 9.1.*T3 must allow meet_a_crisis/);
  });

  test('on random kernels, picks what trying every amendment in order picks, unless that makes something dead', async () => {
    const outcomes = { amended: 0, blocked: 0 };
    for (let seed = 0; seed < cases(20); seed++) {
      const { below, pick } = dice(seed);
      const limit = () => `${pick(['x', 'y', 'x + y', 'x - y'])} < ${pick(['p', 'q', 'p - q', 'p + q', 'q - p'])} + 2`;
      const draft = () => ({ text: 'A draft.', on: [pick(['up', 'right'])], require: limit() });
      const start = { p: below(3), q: below(3) };
      const params = { p: { value: start.p, range: '0..2' }, q: { value: start.q, range: '0..2' } };
      const kernel = meters(params, [limit(), limit()], { d0: draft(), d1: draft() });
      const tournament = {
        objectives: { far: `x + y >= ${4 + below(2)}`, high: 'x == 4' },
        must_allow: { near: `x == ${1 + below(2)} && y == 1` },
      };
      const { text, records, amendments } = await amended(kernel, tournament);

      const candidates = Array.from({ length: 36 }, (_, at) => {
        const values = [at % 3, Math.floor(at / 3) % 3, Math.floor(at / 9) % 2, Math.floor(at / 18)];
        const steps = values.map((value, knob) => Math.abs(value - [start.p, start.q, 0, 0][knob]!));
        const knobs = [0, 1, 2, 3].filter((knob) => steps[knob]! > 0);
        const order = [knobs.length, steps.reduce((a, b) => a + b), ...knobs, ...values].join();
        const tuned = new Map(Object.entries({ p: values[0]!, q: values[1]! }));
        return { order, version: '0.2', params: tuned, drafts: ['d0', 'd1'].filter((_id, knob) => values[knob + 2]) };
      });
      const goals = tournamentOf({ objectives: { ...tournament.objectives, ...tournament.must_allow } });
      const working: string[] = [];
      for (const candidate of candidates.toSorted((a, b) => a.order.localeCompare(b.order))) {
        const tried = rewrite(kernel, candidate);
        const edition = editionOf(tried, 'k.yaml');
        if (records.some((record: any) => replayRecord(record, edition).status !== 'closed')) continue;
        const { paths } = await search(gameOf(edition.load(), goals), { ...watcher, title: '', budget: goals.budget });
        if ([...paths.keys()].join() !== 'near') continue;
        working.push(tried);
        if (tried === text) break;
      }
      const [best] = working;
      expect(text, `seed ${seed}`).toBe(best && working.at(-1));
      if (text !== best) {
        const least = await new DeadLetters(editionOf(kernel, 'k.yaml').load(), watcher).under(
          editionOf(best!, 'k.yaml').load(),
        );
        expect(least.dead, `seed ${seed}`).not.toEqual([]);
        expect(least.dead, `seed ${seed}`).not.toEqual(amendments[0].dead);
      }
      outcomes[best ? 'amended' : 'blocked']++;
    }
    expect(outcomes.amended).toBeGreaterThan(cases(20) * 0.35);
    expect(outcomes.blocked).toBeGreaterThan(0);
  });
});

describe('an amendment is written into the text', () => {
  const HEAD =
    'kernel: k # the name\nversion: "0.1"\nparams:\n  p: { value: 1, range: 0..3 } # tuned\nactions: { go: {} }\n';
  const RULE = '{ text: T, on: [go], require: p > 0 }';
  const amendment = { version: '0.2', params: new Map([['p', 2]]), drafts: ['d'] };

  test.for([
    ['after the articles', `articles:\n  a: ${RULE} # first\ndrafts:\n  d: ${RULE} # second\n  e: ${RULE}\n`],
    ['with no articles', `drafts:\n  # why\n  d: ${RULE}`],
    ['with empty articles', `articles: {} # none yet\ndrafts:\n  d: ${RULE}\n`],
    [
      'with drafts first',
      `drafts:\n    d:\n        text: T # inner\n        on: [go]\n        require: p > 0\narticles:\n  a: ${RULE}\n`,
    ],
    ['in flow style', `articles: { a: ${RULE} } # law\ndrafts: { d: ${RULE} }\n`],
  ])('%s, and every comment is kept', ([, tail]) => {
    const text = rewrite(HEAD + tail, amendment);
    const { version, params, articles, drafts } = editionOf(text, 'k.yaml').load();
    expect([version, params.get('p')!.value, articles.has('d'), drafts.has('d')]).toEqual(['0.2', 2, true, false]);
    for (const comment of (HEAD + tail).match(/#.*/g)!) expect(text).toContain(comment);
  });

  test('with the comment above a draft still above it', () => {
    const text = rewrite(`${HEAD}articles:\n  a: ${RULE}\ndrafts:\n  e: ${RULE}\n  # why\n  d: ${RULE}\n`, amendment);
    expect(text).toContain(`  # why\n  d: ${RULE}\ndrafts:\n  e:`);
  });

  test('as JSON, where the kernel is JSON', () => {
    const json = JSON.stringify(YAML.parse(`${HEAD}drafts:\n  d: ${RULE}`));
    expect(JSON.parse(rewrite(json, amendment))).toMatchObject({ version: '0.2', articles: { d: { text: 'T' } } });
  });

  test.for([
    ['an anchored value', 'params:\n  p: { value: &v 1, range: 0..3 } # a\n  q: *v # b\n', 'q: 1 # b'],
    ['an anchored parameter', 'params:\n  p: &v { value: 1, range: 0..3 } # a\n  q: *v # b\n', 'value: 2,'],
    ['an alias', 'params:\n  q: &v { value: 1, range: 0..3 } # a\n  p: *v # b\n', 'q: &v { value: 1,'],
    ['a merge', 'params:\n  q: &v { value: 1, range: 0..3 } # a\n  p:\n    <<: *v # b\n', 'q: &v { value: 1,'],
  ])('with only %s tuned, and nothing that is tied to it', ([, params, kept]) => {
    const rest = 'actions:   {go: {}} # c\n';
    const text = rewrite(`# top\nkernel: k\nversion: "0.1"\n${params}${rest}`, { ...amendment, drafts: [] });
    const tuned = editionOf(text, 'k.yaml').load().params;
    expect([tuned.get('p')!.value, tuned.get('q')!.value]).toEqual([2, 1]);
    for (const part of ['# top', '# a', '# b', rest, kept!]) expect(text).toContain(part);
  });

  test('with every comment, and every other section as it was, in any pairing of styles', () => {
    const [anchored, aliased] = [RULE.replace('[go]', '&on [go]'), RULE.replace('[go]', '*on')];
    const articles = [
      '',
      'articles: # a0\n',
      'articles: {} # a0\n',
      `articles:\n    a: ${RULE} # a1\n`,
      `articles: { a: ${RULE}, } # a1\n`,
      `articles: {\n  a: ${RULE} # a1\n  }\n`,
      `articles: {\n  a: ${RULE}, # a1\n  }\n`,
    ];
    const drafts = [
      `drafts: { d: ${RULE} } # d0\n`,
      `drafts: {"e":${anchored},"d":${aliased}}\n`,
      `drafts: {\n  # d0\n  d: ${RULE}, # d1\n  e: ${RULE} # d2\n  }\n`,
      `drafts: {\n  e: ${RULE}, # d1\n  d: { text: T, # d2\n    on: go, require: true },\n  }\n`,
      `drafts:\n  e: ${anchored} # d0\n  # d1\n  d: ${aliased}\n`,
      `drafts: &all\n  d: &whole ${anchored} # d0\n  e: *whole # d1\n`,
      `drafts:\n  e: &whole ${RULE}\n  d: # d0\n    <<: *whole\n    text: | # d1\n      # text\n`,
    ];
    const head = edited(HEAD, ['0.1', '0.2'], ['value: 1', 'value: 2']);
    for (const [a, d] of articles.flatMap((one) => drafts.map((other) => [one, other] as const))) {
      for (const tail of [a + d, d + a]) {
        const text = rewrite(HEAD + tail, { ...amendment, drafts: /\be: /.test(tail) && a ? ['d', 'e'] : ['d'] });
        expect(editionOf(text, 'k.yaml').load().articles.has('d'), tail).toBe(true);
        for (const part of [head, ...(tail.match(/# \w+/g) ?? [])]) expect(text, tail).toContain(part);
      }
    }
  });

  test('or not at all, where that would take reformatting it', () => {
    expect(() => rewrite(`${HEAD}drafts: { ? d : ${RULE} }\n`, amendment)).toThrow('without reformatting');
  });
});
