// The five results, the control, and what a record's detector then recognises.
import { expect, test } from 'vitest';
import { probeFile } from '../support/ledger.ts';
import { prints, probe, replay } from '../support/probe.ts';
import { makeRepo } from '../support/repo.ts';
import { open } from '../support/versions.ts';

const APP = { 'app.sh': 'echo "hello $1"\n' };

test('held and broke, with what was expected and what was seen', async () => {
  const repo = makeRepo(APP);
  expect(await probe(repo, [prints('sh app.sh ada', 'hello ada')])).toMatchObject({
    result: 'held',
    exit: 0,
    sandbox: 'bubblewrap',
  });
  const file = probeFile(repo, { hypothesis: 'It is rude', steps: [prints('sh app.sh ada', 'goodbye')] });
  expect(await repo.run('probe', file)).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/^broke: It is rude\nExpected:\n +stdout contains "goodbye"[^]*stdout: hello ada/),
  });
  expect(repo.git('status', '--porcelain')).toBe('');
});

test.each([
  ['always fails', { run: 'false', expect: { exit: 0 } }],
  ['always holds', prints('echo hello', 'hello')],
  ['mistypes a path', prints('sh ap.sh', 'hello')],
  ['expects only an exit that any crash gives', { run: 'node app.sh', expect: { exit: 1 } }],
  ['would be closed by deleting the program', { run: 'sh app.sh || true', expect: { stdout: { not: 'hello' } } }],
  ['fails with random output', { run: 'od -An -N16 -tx1 /dev/urandom; false', expect: { exit: 0 } }],
  ['hangs by itself', { run: 'sleep 60', timeout: 0.2, expect: { exit: 0 } }],
])('a probe that %s is vacuous, and gets no record', async (_, step) => {
  const repo = makeRepo(APP);
  expect(await probe(repo, [step], '--record')).toMatchObject({ result: 'vacuous', exit: 3 });
  expect(repo.has('exploits')).toBe(false);
});

test.each([
  ['a precondition fails', [{ run: 'test -f data' }, prints('sh app.sh', 'hello')], /as a precondition/],
  ['a command is missing', [prints('no-such-program app.sh', 'hello')], /shell can find/],
  ['a command of a pipeline is missing', [prints('no-such-program app.sh | cat', 'hello')], /shell can find/],
  ['it expects the exit of a missing command', [{ run: 'no-such-program', expect: { exit: 127 } }], /shell can find/],
])('a probe is unavailable when %s', async (_, steps, expected) => {
  const repo = makeRepo(APP);
  expect(await probe(repo, steps, '--record')).toMatchObject({
    result: 'unavailable',
    exit: 3,
    expected: expect.stringMatching(expected),
  });
  expect(repo.has('exploits')).toBe(false);
});

test('runs that disagree are flaky, and get no record', async () => {
  const repo = makeRepo({ 'app.sh': 'echo "Error: $(tr -dc g-z </dev/urandom | head -c 20)" >&2; exit 1\n' });
  expect(await probe(repo, [prints('sh app.sh', 'hello')], '--record')).toMatchObject({
    result: 'flaky',
    exit: 3,
    observed: expect.stringContaining('3 of 3 runs, but not in the same way'),
  });
  expect(repo.has('exploits')).toBe(false);
});

test('steps share one copy, and take files, stdin, env and cwd', async () => {
  const repo = makeRepo({
    'tools/up.sh': 'tr a-z A-Z; printf %s "$WORD" > out.txt; echo warned > /dev/stderr; exit 4\n',
  });
  const word = `it's "$HOME" \`id\`\n\\n`;
  const result = await probe(repo, {
    files: { 'deep/bytes': { base64: 'AP8=' }, 'say.sh': '#!/bin/sh\necho said\n' },
    steps: [
      { run: 'od -An -tx1 .probe/deep/bytes > seen.txt && .probe/say.sh >> seen.txt' },
      {
        run: 'sh up.sh',
        cwd: 'tools',
        stdin: 'héllo\n',
        env: { WORD: word },
        expect: {
          exit: 4,
          stdout: { equals: 'HéLLO\n' },
          stderr: { matches: '^warn', not: { contains: 'Error' } },
          file: [
            { path: 'tools/out.txt', equals: word },
            { path: 'seen.txt', contains: ['00 ff', 'said'] },
            { path: 'tools/none', exists: false },
          ],
        },
      },
    ],
  });
  expect(result.result, result.observed).toBe('held');
});

test('a replay is open only while the same failure shows, wherever its lines move', async () => {
  const throwing = (message: string) =>
    `throw new TypeError(\`${message} in \${__filename} at \${new Date().toISOString()}\`);\n`;
  const repo = makeRepo({ 'app.cjs': throwing('no rows') });
  expect(await probe(repo, [prints('node app.cjs', 'done')], '--record')).toMatchObject({
    exploit: 'EXP-001',
    detector: { step: 1, expectation: 'exit 0', exit: 1, error: 'TypeError: no rows in <path> at <time>' },
  });
  const statusOf = async (text: string | null) => (repo.write({ 'app.cjs': text }), (await replay(repo)).status);
  expect(await statusOf(`\n\n${throwing('no rows')}`)).toBe('open');
  expect(await statusOf(throwing('no columns'))).toBe('lapsed');
  expect(await statusOf('process.exit(0);\n')).toBe('lapsed');
  expect(await statusOf(null)).toBe('lapsed');
  expect(await statusOf("console.log('done');\n")).toBe('closed');

  // Error texts change with runtimes, so there the failed expectation is enough.
  const record = JSON.parse(repo.read('exploits/EXP-001.json'));
  repo.write({ 'exploits/EXP-001.json': JSON.stringify({ ...record, toolchain: { node: '1.0.0' } }) });
  expect(await statusOf(throwing('no columns'))).toBe('open');
});

test('--broken-at records a fixed bug only if the probe breaks there and holds here', async () => {
  const repo = makeRepo({ 'app.sh': 'echo wrong\n' });
  const steps = [prints('sh app.sh', 'right')];
  expect(await probe(repo, steps, '--broken-at', 'HEAD')).toMatchObject({
    exit: 1,
    notRecorded: 'it does not hold in the working tree',
  });
  repo.write({ 'app.sh': 'echo right\n' });
  repo.commit();
  expect(await probe(repo, steps, '--broken-at', 'HEAD')).toMatchObject({
    exit: 3,
    notRecorded: 'it did not break at HEAD',
  });
  expect(await probe(repo, steps, '--broken-at', 'nowhere')).toMatchObject({ exit: 2, error: { code: 'no-revision' } });
  expect(repo.has('exploits')).toBe(false);

  expect(await probe(repo, steps, '--broken-at', 'HEAD~1')).toMatchObject({ exit: 0, exploit: 'EXP-001' });
  expect(await replay(repo)).toMatchObject({ status: 'closed' });
  expect(await replay(repo, '--at', 'discovery')).toMatchObject({ status: 'open' });
});

test('--broken-at runs the test that came with the fix', async () => {
  const repo = makeRepo({ 'app.sh': 'echo wrong\n' });
  repo.write({ 'app.sh': 'echo right\n', 'tests/word.sh': 'echo "it says $(sh app.sh)"\n' });
  repo.commit();
  expect(await probe(repo, [prints('sh tests/word.sh', 'says right')], '--broken-at', 'HEAD~1')).toMatchObject({
    exploit: 'EXP-001',
    brokenAt: { observed: expect.stringContaining('it says wrong') },
  });
});

test("an attack's rule is found whatever its case, unless two rules then match", async () => {
  const target = open(makeRepo());
  const rules = ['stop', 'csv', 'CSV'].map((id) => ({ id, text: id }));
  const attacks = [' Stop', 'CSV', 'Csv'].map((rule) => ({ rule, finding: { path: 'app.sh' } }));
  const trials = await target.trial(attacks, await target.snapshot(), { authority: 'write', rules });
  expect(trials.map(({ rule }) => rule?.id)).toEqual(['stop', 'CSV', undefined]);
});

test.each([
  [{ steps: [{ run: 'true' }] }, /needs an `expect`/],
  [{ steps: [{ run: 'true', expect: { stdot: 'x' } }] }, /stdot/],
  [{ steps: [{ run: 'true', expect: { stdout: { matches: '(' } } }] }, /regular expression/],
  [{ files: { '../app.sh': '' }, steps: [prints('true', 'x')] }, /relative path/],
  [{ needs: ['db'], steps: [prints('true', 'x')] }, /"db", which is not under `services`/],
  [{ rule: 'other', steps: [prints('true', 'x')] }, /cites the rule "other"/],
])('a bad probe is refused, and the message says why: %j', async (given, message) => {
  expect(await probe(makeRepo(APP), given, '--record')).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(message),
  });
});

test.each([
  [{ equals: 'hello ada' }, 'only by a final newline: "hello ada\\n", where "hello ada" was expected'],
  [{ equals: 'hello  ada\n' }, 'only in blanks or line ends'],
  [{ equals: 'hello adá\n' }, 'first differs on line 1: "hello ada\\n", where "hello ad\\u00e1\\n"'],
  [{ matches: '/Hello/i' }, 'write (?i)Hello without them'],
])('a difference that is hard to see is spelled out: %j', async (stdout, hint) => {
  const { result, observed } = await probe(makeRepo(APP), [{ run: 'sh app.sh ada', expect: { stdout } }]);
  expect([result, observed]).toEqual(['broke', expect.stringContaining(hint)]);
});

const PACKAGE = {
  'package.json': JSON.stringify({ scripts: { start: 'node gone.js' } }),
};
const succeeds = (run: string) => ({ run, expect: { exit: 0 } });

test.each([
  ['a mistyped script', 'vacuous', [succeeds('npm run tset')]],
  ['a script whose file is gone', 'broke', [succeeds('npm run start')]],
])('%s is %s', async (_, result, steps) => {
  const rule = { id: 'work', text: 'Add calc.mean.' };
  expect(await probe(makeRepo(PACKAGE), { rule, steps })).toMatchObject({ result });
});
