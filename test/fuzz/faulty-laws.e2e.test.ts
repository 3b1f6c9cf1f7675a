// Laws as people first write them. None may hold by accident, or blame the target for its own slip.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CHECKOUT, makeRepo } from '../support/repo.ts';
import { configOf } from './project.ts';

const TARGET = `export const strip = (s) => s.replaceAll(',', '');
export const soon = async (s) => strip(s);
export const later = (s) => new Promise((done) => setTimeout(done, 2, strip(s)));
export const lingers = (s) => void setTimeout(() => {}, 60_000);
export const isText = (s) => typeof s === 'String';
export const { stringify: save, parse: load } = JSON;`;
const TEXT = "if (typeof s !== 'string') return;";

test.each([
  ['forgets to await', `${TEXT} t.soon(s).then((r) => assert.equal(r, s));`, 1, "law(',') throws"],
  ['forgets to await a timer', `${TEXT} t.later(s).then((r) => assert.equal(r, s));`, 1, "law(',') throws"],
  ['leaves a harmless timer', 't.lingers(s);', 0, 'held'],
  ['returns false for a failure', "return typeof s !== 'string' || t.strip(s) === s;", 3, 'returns false'],
  ['returns false outside its domain', "return typeof s === 'string' && assert.ok(t.strip(s) + 1);", 0, 'held'],
  ['has a slip', `${TEXT} t.strip(s); asert.ok(s);`, 3, 'asert is not defined'],
  ['has a slip in a branch', `${TEXT} if (t.strip(s) !== s) asert.fail();`, 3, 'asert is not defined'],
  ['calls only built-ins of its target', `${TEXT} assert.equal(t.load(t.save(s)), s);`, 0, 'no guidance'],
  ['has an imported guard that admits nothing', 'if (!t.isText(s)) return; t.strip(s);', 3, 'never called strip'],
])('a law that %s', async (_, body, exit, words) => {
  const repo = makeRepo({
    'target.mjs': TARGET,
    'laws.mjs': `import assert from 'node:assert';\nimport * as t from './target.mjs';\nexport function law(s) { ${body} }`,
    'proofhouse.yaml': configOf({ law: 'laws.mjs#law', examples: [['abc']] }),
  });
  expect(await repo.run('attack', '--tries', '400')).toMatchObject({ exit, stdout: expect.stringContaining(words) });
});

test.each([
  ['a,b', 'broke'],
  ['ab', 'held'],
])('a probe of %s outwaits the work that loading left, and is %s', async (text, result) => {
  const repo = makeRepo({
    'laws.mjs': `setTimeout(() => {}, 100);
      export function law(s) { setTimeout(() => { if (s.includes(',')) throw new Error('late'); }, 300); }`,
    'probe.json': JSON.stringify({
      files: {
        'call-law.mjs': readFileSync(`${CHECKOUT}/templates/call-law.mjs`, 'utf8'),
        'input.mjs': `export default [['${text}']];`,
      },
      steps: [{ run: 'node .probe/call-law.mjs laws.mjs#law 20', expect: { exit: 0 } }],
    }),
  });
  expect((await repo.run('probe', 'probe.json', '--json')).json.result).toBe(result);
});
