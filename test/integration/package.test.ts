// The package as a stranger gets it: built by npm from a clean repository, and installed outside the checkout.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { publint } from 'publint';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { attacking, loopArguments, probes, programs, repairing } from '../support/loop.ts';
import { npmEnv } from '../support/npm.ts';
import { CHECKOUT, makeRepo, repoAt, start } from '../support/repo.ts';
import { AMEND, TILL } from '../support/till.ts';

// For a git URL, npm installs the development dependencies and builds the package.
vi.setConfig({ testTimeout: 900_000 });

const base = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-test-')));
const source = repoAt(join(base, 'source'), npmEnv(base));
afterAll(() => rmSync(base, { recursive: true, force: true }));

async function succeed(argv, cwd, env = source.env) {
  const result = await start(argv, cwd, env).done;
  expect(result.exit, result.stdout + result.stderr).toBe(0);
  return result;
}

// `npm pack` builds anew, so it runs in a copy: other tests are using the checkout's dist.
beforeAll(() => {
  const listed = execFileSync('git', ['ls-files', '-z', '-co', '--exclude-standard'], { cwd: CHECKOUT });
  const files = String(listed)
    .split('\0')
    .filter((path) => path && existsSync(join(CHECKOUT, path)));
  for (const path of files) cpSync(join(CHECKOUT, path), source.path(path));
  source.git('init', '-q', '-b', 'main');
  source.commit();
  symlinkSync(join(CHECKOUT, 'node_modules'), source.path('node_modules'));
});

/** A built-in attack on a TypeScript law, a repair, the gate, the generated test and the report. */
async function expectFullLoop(repo, env) {
  const proofhouse = (...args) => succeed(['proofhouse', ...args], repo.root, env);
  repo.write({
    'half.sh': programs.buggy,
    'door.ts': 'export function knock(word: unknown) { if (word === "open sesame") throw new Error("It opened"); }',
    'laws.ts': 'import { knock } from "./door.ts"; export const shut = (word: unknown) => knock(word);',
    'proofhouse.yaml': 'rules: { shut: { text: It stays shut, law: laws.ts#shut, examples: [[a]] } }',
  });
  repo.commit();
  expect((await start(['proofhouse', 'attack', '--tries', '3000'], repo.root, env).done).stdout).toContain(
    'open sesame',
  );
  const agents = { attacker: attacking(probes.smoke, probes.words), builder: repairing(programs.correct) };
  expect((await proofhouse(...loopArguments(agents))).json).toMatchObject({ outcome: 'clean', exploits: ['EXP-001'] });
  expect((await proofhouse('gate', '--json')).json.verdict).toBe('pass');
  await succeed([process.execPath, 'tests/regression/exp-001.test.mjs'], repo.root, env);
  expect((await proofhouse('report', '--json')).json).toMatchObject({ outcome: 'clean', level: 'recorded' });
  expect((await proofhouse('init', '--skill', '--ci', '--json')).json.written).toHaveLength(3);
}

const withPath = (repo, bin) => ({ ...repo.env, PATH: `${bin}${delimiter}${repo.env.PATH}` });

test('from `npm pack`, publint is clean, and a global install runs a loop on code and on a kernel', async () => {
  const [packed] = (await succeed(['npm', 'pack', '--json', '--pack-destination', base], source.root)).json;
  expect(packed.files.filter(({ path }) => /^(src|test|bench|exploits)\//.test(path))).toEqual([]);
  const tarball = join(base, packed.filename);
  const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer }, strict: true });
  expect(messages).toEqual([]);

  await succeed(['npm', 'install', '--global', tarball], base);
  const bin = join(source.env.npm_config_prefix, 'bin');
  const code = makeRepo();
  await expectFullLoop(code, withPath(code, bin));
  const kernel = makeRepo(TILL);
  expect((await succeed(['proofhouse', ...AMEND, '--json'], kernel.root, withPath(kernel, bin))).json).toMatchObject({
    outcome: 'clean',
    kernel: 'till-v0.2.yaml',
  });
});

const CONSUMER = `import { gate, replay, type GateResult } from 'proofhouse';

const result: GateResult = await gate({ cwd: '.', full: true });
const verdict: 'pass' | 'fail' | 'error' = result.verdict;
console.log(verdict, (await replay({ cwd: '.', exploit: 'EXP-001' })).status);

// @ts-expect-error: this compiles only if the types are there, and not \`any\`.
export const misspelled = () => gate({ ful: true });
`;

test('from a git URL, a local install runs a loop, and the library imports with its types', async () => {
  const repo = makeRepo({ 'package.json': '{"type": "module"}', '.gitignore': 'node_modules\n' });
  await succeed(['npm', 'install', '--save-dev', `git+file://${source.root}`, '@types/node@20'], repo.root);
  await expectFullLoop(repo, withPath(repo, repo.path('node_modules/.bin')));

  const compilerOptions = { module: 'nodenext', target: 'es2023', strict: true, skipLibCheck: false, types: ['node'] };
  repo.write({ 'use.ts': CONSUMER, 'tsconfig.json': JSON.stringify({ compilerOptions, files: ['use.ts'] }) });
  await succeed([join(CHECKOUT, 'node_modules/.bin/tsc')], repo.root);
  expect((await succeed([process.execPath, 'use.js'], repo.root, repo.env)).stdout).toBe('pass closed\n');
});
