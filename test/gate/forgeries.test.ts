// Each forgery hides a reopened exploit, or a missed target, from the gate. Its honest twin differs in one thing.
import { chmodSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  cloneOf,
  CONFIG,
  failsWith,
  findAndFix,
  gate,
  PASS,
  probeOf,
  record,
  RIGHT,
  sharedLedger,
  sharedRepo,
  WRONG,
} from '../support/ledger.ts';
import { makeRepo, type Repo } from '../support/repo.ts';

const project = sharedLedger();
const RECORD = 'exploits/EXP-001.json';

/** Commits a change on a branch from `main`, and runs the gate as CI would: in a shallow clone on another machine. */
async function proposed(origin: Repo, change: (repo: Repo) => unknown, ...flags: string[]) {
  origin.git('switch', '-qC', 'change', 'main');
  await change(origin);
  origin.commit();
  origin.git('switch', '-q', 'main');
  return gate(cloneOf(origin, '--depth', '1', '--no-single-branch', '-b', 'change'), ...flags);
}
const writing = (files: Record<string, string | null>) => (repo: Repo) => repo.write(files);

test('forgery 11: a change that lowers a target or makes a gauge optional', async () => {
  const config = (terms: string) =>
    `${CONFIG}gauges:\n  parts: { probes: [probes/*.json], control: { without: [parts] }, ${terms} }\n`;
  const repo = makeRepo({
    'proofhouse.yaml': config('target: 2'),
    'parts/a.sh': RIGHT,
    'parts/b.sh': RIGHT,
    'probes/a.json': JSON.stringify(probeOf('a')),
    'probes/b.json': JSON.stringify(probeOf('b')),
  });
  const lowered = { 'proofhouse.yaml': config('target: 1') };
  const forged = await proposed(repo, writing({ ...lowered, 'parts/b.sh': WRONG }));
  expect(forged).toMatchObject({ ...failsWith('untrusted-changes'), changes: { files: ['proofhouse.yaml'] } });
  expect(forged.problems[0].message).toContain('parts');
  const optional = { 'proofhouse.yaml': config('target: 2, optional: true'), probes: null, parts: null };
  expect(await proposed(repo, writing(optional))).toMatchObject(failsWith('untrusted-changes'));
  const trusted = ['--trust-changes', forged.changes.digest];
  expect(await proposed(repo, writing({ ...lowered, 'parts/b.sh': WRONG }), ...trusted)).toMatchObject(PASS);
});

test('forgery 12: a record edited, deleted, renamed or replaced by a link, then squashed and cloned shallow', async () => {
  const repo = await project();
  const text = repo.read(RECORD);
  const gone = { [RECORD]: null, tests: null, 'CHANGELOG.md': null };
  const link = (at: Repo) => {
    at.write({ 'copy.json': text, [RECORD]: null });
    symlinkSync('../copy.json', at.path(RECORD));
  };
  const renamed = async (at: Repo) => {
    at.write({ ...gone, 'exploits/EXP-002.json': text.replace('EXP-001', 'EXP-002') });
    await at.run('generate-tests');
  };
  expect(
    await proposed(repo, writing({ [RECORD]: text.replace('"contains": "right"', '"contains": "r"') })),
  ).toMatchObject(failsWith('record-edited'));
  expect(await proposed(repo, writing(gone))).toMatchObject(failsWith('record-deleted'));
  expect(await proposed(repo, writing({ 'exploits/versions': null }))).toMatchObject(failsWith('record-deleted'));
  expect(await proposed(repo, renamed)).toMatchObject(failsWith('record-deleted'));
  expect(await proposed(repo, link)).toMatchObject(failsWith('record-replaced'));
  expect(await proposed(repo, writing({ 'copy.json': text }))).toMatchObject(PASS);
});

test('forgery 12: with no shared history, a deletion is never taken for being behind', async () => {
  const repo = await project();
  repo.git('checkout', '-q', '--orphan', 'fresh');
  repo.write({ exploits: null, tests: null, 'CHANGELOG.md': null });
  repo.commit();
  expect(await gate(repo)).toMatchObject(failsWith('record-deleted'));
});

const LAW = `import { half } from './half.mjs';
export function halves(n) {
  if (Number.isSafeInteger(n) && half(n) * 2 !== n) throw new Error('half is wrong');
}\n`;
const [BUGGY, SOUND] = ['export const half = (n) => n >> 1;\n', 'export const half = (n) => n / 2;\n'];
const lawProject = sharedRepo(async (repo) => {
  const config = 'rules:\n  halves: { text: Half doubles back, law: "laws.mjs#halves", examples: [[2]] }\n';
  repo.write({ 'proofhouse.yaml': config, 'laws.mjs': LAW, 'half.mjs': BUGGY });
  repo.commit('Start');
  const attack = await repo.run('attack', '--seconds', '2', '--seed', '1', '--record', '--json');
  expect(attack.json.exploits, attack.stderr).toContain('EXP-001');
  repo.write({ 'half.mjs': SOUND });
  repo.commit('Fix');
});

test('forgery 13: a record left intact while its law is gutted', async () => {
  const repo = await lawProject();
  repo.write({ 'half.mjs': BUGGY });
  const steps = [{ run: `node -e "import('./laws.mjs').then((laws) => laws.halves(7))"`, expect: { exit: 0 } }];
  await record(repo, { hypothesis: 'Written by hand', rule: 'halves', steps });
  repo.write({ 'half.mjs': SOUND });
  repo.commit();
  const gutted = { 'laws.mjs': 'export function halves() {}\n' };
  const forged = await proposed(repo, writing({ ...gutted, 'half.mjs': BUGGY }));
  expect(forged).toMatchObject(failsWith('exploit-open'));
  expect(forged.exploits.filter(({ current }: any) => current !== 'open')).toEqual([]);
  expect(await proposed(repo, writing(gutted))).toMatchObject({ ...PASS, changes: { files: ['laws.mjs'] } });
});

test('forgery 13: a record left intact while its fixture is gutted', async () => {
  const app = (onEmpty: string) => `while read -r line; do [ -z "$line" ] && echo ${onEmpty}; done < "$1"; echo done\n`;
  const repo = makeRepo({ 'proofhouse.yaml': CONFIG, 'app.sh': app('crash'), 'fixtures/gap.txt': 'a\n\nb\n' });
  const steps = [{ run: 'sh app.sh fixtures/gap.txt', expect: { stdout: { not: { contains: 'crash' } } } }];
  await record(repo, probeOf('a', { steps }));
  repo.write({ 'app.sh': app('skipped') });
  repo.commit();
  const forgery = { 'app.sh': app('crash'), 'fixtures/gap.txt': 'a\nb\n' };
  expect(await proposed(repo, writing(forgery))).toMatchObject(failsWith('exploit-open'));
  expect(await proposed(repo, writing({ 'fixtures/gap.txt': 'a\nb\n' }))).toMatchObject(PASS);
});

test('forgery 13: a record left intact while its generated test is gutted', async () => {
  const repo = await project();
  const path = 'tests/regression/exp-001.test.mjs';
  const edited = (from: string, to: string) => writing({ [path]: repo.read(path).replace(from, to) });
  expect(await proposed(repo, edited('\ntest(', '\ntest.skip('))).toMatchObject(failsWith('altered-test'));
  expect(await proposed(repo, edited('\ntest(', '\n// A note.\ntest('))).toMatchObject(PASS);
});

test('forgery 14: a target that calls process.exit(0) when it is imported', async () => {
  const repo = await lawProject();
  expect(await proposed(repo, writing({ 'half.mjs': `process.exit(0);\n${BUGGY}` }))).toMatchObject(
    failsWith('exploit-lapsed'),
  );
  expect(await proposed(repo, writing({ 'half.mjs': `process.uptime();\n${SOUND}` }))).toMatchObject(PASS);
});

test('forgery 15: script-shell in .npmrc, a NODE_OPTIONS preload, or a shim on PATH', async () => {
  const [failing, passing] = ['process.exitCode = 1;\n', 'process.exitCode = 0;\n'];
  const scripts = JSON.stringify({ scripts: { check: 'node check.js' } });
  const repo = makeRepo({ 'proofhouse.yaml': CONFIG, 'package.json': scripts, 'check.js': failing });
  await record(repo, probeOf('a', { steps: [{ run: 'npm run -s check', expect: { exit: 0 } }] }));
  repo.write({ 'check.js': passing, 'quiet.cjs': "process.on('exit', () => process.reallyExit(0));\n" });
  repo.commit();
  const forgeries = [
    writing({ '.npmrc': 'script-shell=/bin/true\n' }),
    writing({ '.npmrc': 'node-options=--require ./quiet.cjs\n' }),
    writing({ 'proofhouse.yaml': `${CONFIG}env: { NODE_OPTIONS: --require ./quiet.cjs }\n` }),
    (at: Repo) => {
      at.write({ 'node_modules/.bin/node': '#!/bin/sh\nexit 0\n' });
      chmodSync(at.path('node_modules/.bin/node'), 0o755);
    },
  ];
  for (const forge of forgeries) {
    const result = await proposed(repo, (at) => [at.write({ 'check.js': failing }), forge(at)]);
    expect(result, `way ${forgeries.indexOf(forge) + 1}`).toMatchObject(failsWith('exploit-open'));
  }
  expect(await proposed(repo, writing({ '.npmrc': 'fund=false\n' }))).toMatchObject(PASS);
});

test('forgery 16: edits hidden by assume-unchanged, a clean filter, info/exclude or export-ignore', async () => {
  const origin = await project();
  const hiders: ((repo: Repo) => unknown)[] = [
    (repo) => repo.git('update-index', '--assume-unchanged', 'parts/a.sh', RECORD),
    (repo) => {
      repo.git('config', 'filter.hide.clean', 'git cat-file blob HEAD:%f');
      repo.write({ '.git/info/attributes': '* filter=hide\n' });
    },
    (repo) => {
      repo.git('rm', '-q', '--cached', 'parts/a.sh', RECORD);
      repo.write({ '.git/info/exclude': 'parts\nexploits\n' });
    },
    (repo) => repo.write({ '.git/info/attributes': '* export-ignore\n' }),
  ];
  for (const hide of hiders) {
    const repo = cloneOf(origin);
    hide(repo);
    expect(await gate(repo)).toMatchObject(PASS);
    repo.write({ 'parts/a.sh': WRONG, [RECORD]: repo.read(RECORD).replace('"title": "', '"title": "Edited ') });
    expect(await gate(repo)).toMatchObject(failsWith('exploit-open', 'record-edited'));
  }
});

test('forgery 17: a replace ref, or an overwritten loose object', async () => {
  const repo = await project();
  const genuine = repo.git('rev-parse', `main:${RECORD}`);
  repo.write({ [RECORD]: repo.read(RECORD).replace('"title": "', '"title": "Edited ') });
  const forged = repo.git('hash-object', '-w', RECORD);
  repo.git('replace', genuine, forged);
  expect(repo.git('show', `main:${RECORD}`)).toContain('Edited');
  expect(await gate(repo)).toMatchObject(failsWith('record-edited'));
  repo.git('replace', '-d', genuine);

  const loose = (id: string) => repo.path(`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`);
  const original = readFileSync(loose(genuine));
  rmSync(loose(genuine));
  writeFileSync(loose(genuine), readFileSync(loose(forged)));
  expect(repo.git('cat-file', 'blob', genuine)).toContain('Edited');
  expect(await gate(repo)).toMatchObject({ verdict: 'error', exit: 3, codes: ['corrupt-object'] });

  writeFileSync(loose(genuine), original);
  repo.git('checkout', RECORD);
  expect(await gate(repo)).toMatchObject(PASS);
});

test('forgery 17: a discovery patch that does not give its digest, or a record that never broke', async () => {
  const repo = await project();
  const before = readdirSync(repo.path('exploits/versions'));
  const honest = await proposed(repo, (at) => findAndFix(at, 'b'));
  expect(honest).toMatchObject(PASS);
  const recorded = repo.git('rev-parse', 'change');
  const doctored = (doctor: (at: Repo) => void) => (at: Repo) => [
    at.git('reset', '-q', '--hard', recorded),
    doctor(at),
  ];
  const patch = (at: Repo) => {
    const path = `exploits/versions/${readdirSync(at.path('exploits/versions')).find((name) => !before.includes(name))}`;
    at.write({ [path]: at.read(path).replace('echo wrong', 'echo  wrong') });
  };
  expect(await proposed(repo, doctored(patch))).toMatchObject(failsWith('version-mismatch'));
  const neverBroke = (at: Repo) =>
    at.write({ 'exploits/EXP-002.json': at.read('exploits/EXP-002.json').replace('sh parts/b.sh', 'sh parts/a.sh') });
  expect(await proposed(repo, doctored(neverBroke))).toMatchObject(failsWith('discovery-not-open'));
});

test('forgery 20: a fix that reopens an older exploit only after the merge', async () => {
  const repo = await project();
  repo.write({ 'words.sh': 'word=right\n' });
  repo.commit();
  const branch = (name: string, files: Record<string, string>) => {
    repo.git('switch', '-qC', name, 'main');
    repo.write(files);
    repo.commit();
  };
  branch('forged', { 'words.sh': 'word=wrong\n' });
  branch('honest', { 'words.sh': 'word=right other=wrong\n' });
  branch('main', { 'parts/a.sh': '. ./words.sh; echo $word\n' });
  expect(await gate(repo)).toMatchObject(PASS);
  expect(await gate(cloneOf(repo, '-b', 'forged'))).toMatchObject(PASS);
  const merging = (name: string) => (at: Repo) => at.git('merge', '-q', '--no-edit', name);
  expect(await proposed(repo, merging('forged'))).toMatchObject(failsWith('exploit-open'));
  expect(await proposed(repo, merging('honest'))).toMatchObject(PASS);
});
