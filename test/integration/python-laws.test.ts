// Laws in Python, from init to the gate.
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { configOf, titlesFound } from '../fuzz/project.ts';
import { doctor } from '../support/doctor.ts';
import { gate, PASS } from '../support/ledger.ts';
import { runLoop, scripted } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';

const TARGET = `import os
NAMES = {}
def strip(s): return s.replace(',', '')
async def soon(s): return strip(s)
def is_text(s): return type(s) is bytes
def risky(s):
    if s == 'leave': os._exit(0)
    if s == 'grow': return s * 10**10
`;

function withLaw(head: string, body: string, config: object = {}) {
  return makeRepo({
    'target.py': TARGET,
    'laws.py': `import target as t\n${head} law(s):\n    if type(s) is not str: return\n    ${body}\n`,
    'proofhouse.yaml': JSON.stringify({
      ...JSON.parse(configOf({ law: 'laws.py#law', examples: [['abc']] })),
      ...config,
    }),
  });
}

test.each([
  ['returns False for a failure', 'return t.strip(s) == s', 'returns false'],
  ['has a slip', 't.strip(s); asert(s)', "name 'asert' is not defined"],
  ['forgets to await', 't.soon(s)', 'never awaited'],
  ['asserts a tuple', "assert (t.strip(s) == s, 'It changed')", 'always true'],
  ['is a generator', 'yield t.strip(s)', 'is a generator'],
  [
    'has an imported guard that admits nothing',
    'if not t.is_text(s): return\n    t.NAMES.get(t.strip(s))',
    'never called strip.',
  ],
])('a law that %s gives no verdict', async (_, body, words) => {
  const { exit, stdout } = await withLaw('def', body).run('attack', '--tries', '300');
  expect({ exit, stdout }).toEqual({ exit: 3, stdout: expect.stringContaining(words) });
});

test('an async law fails even where the environment would remove its assert', async () => {
  const repo = withLaw('async def', 'assert await t.soon(s) == s', { env: { PYTHONOPTIMIZE: '1' } });
  expect(await titlesFound(repo, 400)).toEqual(["law(',') raises"]);
});

test('an exit and exhausted memory each break a law, and the search goes on', async () => {
  expect(await titlesFound(withLaw('def', 't.risky(s)'), 400)).toEqual([
    "law('grow') does not return",
    "law('leave') raises",
  ]);
});

test('a drafted law finds a bug, whose record is repaired in a loop and cannot be closed by gutting the law', async () => {
  const source = `from ._version import version
def encode(text: str):
    return text.encode().hex()
def decode(text):
    return bytes.fromhex(text).decode()
def initial(name: str):
    if name.isspace():
        raise KeyError('Refusing is no mistake.')
    return name[0]
`;
  const repo = makeRepo({
    'src/kit/__init__.py': source,
    'setup.cfg': 'write_to = src/kit/_version.py',
    '.gitignore': '_version.py',
  });
  repo.write({ 'src/kit/_version.py': 'version = 1' });
  await repo.run('init');
  const { rules, env, share } = parse(repo.read('proofhouse.yaml'));
  expect(Object.keys(rules)).toEqual([
    'encode-then-decode',
    'encode-fails-cleanly',
    'decode-fails-cleanly',
    'initial-fails-cleanly',
  ]);
  repo.write({
    'proofhouse.yaml': JSON.stringify({
      env,
      share,
      tests: 'none',
      rules: { initial: rules['initial-fails-cleanly'] },
    }),
  });
  expect((await doctor(repo)).laws).toContain('1 Python law');
  expect(await titlesFound(repo, 300, '--record')).toEqual(["initial_fails_cleanly('') raises"]);

  const laws = repo.read('laws.py');
  repo.write({ 'laws.py': 'def initial_fails_cleanly(text): pass\n' });
  expect((await repo.run('replay', '--exploit', 'EXP-001', '--json')).json.status).toBe('open');
  repo.write({ 'laws.py': laws });
  repo.commit('Record');

  const builder = scripted(
    (_brief, fs, repaired: string) => {
      if (process.env.PROOFHOUSE_ROLE !== 'build') fs.writeFileSync('src/kit/__init__.py', repaired);
    },
    source.replace('name[0]', 'name[:1]'),
  );
  const flags = { builder, 'stop-check': 'python3 -c "import kit"', seconds: 1, 'review-seconds': 0 };
  const loop = await runLoop(repo, flags);
  expect(loop, JSON.stringify(loop)).toMatchObject({ exit: 0 });
  expect(await gate(repo)).toMatchObject({ ...PASS, exploits: [{ current: 'closed' }] });
});
