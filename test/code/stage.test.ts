// What a version gets before a probe runs on it: dependencies, setup and build.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gate } from '../support/ledger.ts';
import { inside, MACHINES, prints, probe, replay, withPath, writeProgram } from '../support/probe.ts';
import { makeRepo } from '../support/repo.ts';

const config = (value: object) => ({ 'proofhouse.yaml': JSON.stringify(value) });
const IGNORED = { '.gitignore': 'node_modules\ndist\nvendor\n' };

describe.each(Object.keys(MACHINES) as (keyof typeof MACHINES)[])('%s', (machine) => {
  test('dependency folders are lent at any depth, and what is written there is thrown away', async () => {
    const repo = MACHINES[machine](makeRepo({ ...IGNORED, ...config({ share: ['vendor'] }), 'web/app.sh': '' }));
    const files = ['node_modules/a', 'web/node_modules/b', 'web/vendor/c'];
    repo.write({ ...Object.fromEntries(files.map((path) => [path, 'lent\n'])), 'dist/d': 'stale\n' });
    writeProgram(repo.path('node_modules/.bin/tool'), 'echo tool');
    const script = `tool; ls; for file in ${files.join(' ')}; do cat $file; echo changed > $file; done`;
    expect(await inside(repo, script)).toBe('tool\nnode_modules\nproofhouse.yaml\nweb\nlent\nlent\nlent');
    expect(files.map(repo.read)).toEqual(['lent\n', 'lent\n', 'lent\n']);
  });

  test("a version is built once, and the user's stale output is never lent", async () => {
    const build = 'mkdir dist && cat node_modules/banner src.sh > dist/app.sh';
    const repo = MACHINES[machine](makeRepo({ ...IGNORED, ...config({ build }), 'src.sh': 'echo right\n' }));
    repo.write({ 'dist/app.sh': 'echo wrong\n', 'node_modules/banner': '# built\n' });
    const run = () => probe(repo, [prints('sh dist/app.sh', 'right')]);
    const builds = ({ stderr }: { stderr: string }) => stderr.split('Building').length - 1;
    const [first, second] = [await run(), await run()];
    expect([first.result, builds(first), second.result, builds(second)]).toEqual(['held', 1, 'held', 0]);
    expect(repo.read('dist/app.sh')).toBe('echo wrong\n');

    repo.write({ 'src.sh': 'echo wrong\n', 'dist/app.sh': 'echo right\n' });
    expect(await run()).toMatchObject({ result: 'broke' });
  });
});

test("a failed build is the target's failure, and a missing compiler the machine's", async () => {
  const repo = makeRepo({ ...config({ build: 'sh build.sh' }), 'build.sh': '', 'app.sh': 'echo wrong\n' });
  const steps = [prints('sh app.sh', 'right')];
  await probe(repo, steps, '--record');
  repo.write({ 'build.sh': 'echo syntax error >&2; exit 1\n', 'app.sh': 'echo right\n' });
  expect(await probe(repo, steps, '--record')).toMatchObject({
    result: 'broke',
    observed: expect.stringContaining('syntax error'),
    notRecorded: expect.stringContaining('build failed'),
  });
  expect(await replay(repo)).toMatchObject({ status: 'lapsed' });
  repo.write({ 'build.sh': 'no-such-compiler\n' });
  expect(await probe(repo, steps)).toMatchObject({ result: 'unavailable' });
  expect(await replay(repo)).toMatchObject({ status: 'error' });
});

test('a discovery version keeps the build of its day, which never builds the working tree', async () => {
  const repo = makeRepo({ ...config({ build: 'cp old.sh app.sh' }), 'old.sh': 'echo wrong\n' });
  await probe(repo, [prints('sh app.sh', 'right')], '--record');
  const record = repo.read('exploits/EXP-001.json');
  repo.write({ 'exploits/EXP-001.json': record.replace('cp old.sh app.sh', 'echo echo right > app.sh') });
  const forged = await gate(repo);
  expect(forged.exploits).toMatchObject([{ discovery: 'lapsed', current: 'open' }]);

  repo.write({ 'exploits/EXP-001.json': record });
  repo.write({ ...config({ build: 'cp new.sh app.sh' }), 'old.sh': null, 'new.sh': 'echo right\n' });
  expect(await replay(repo, '--at', 'discovery')).toMatchObject({ status: 'open' });
  expect(await replay(repo)).toMatchObject({ status: 'closed' });
});

test('a record from before the project had a build is not built, and one that does not say is', async () => {
  const repo = makeRepo({ 'app.sh': 'echo wrong\n' });
  await probe(repo, [prints('sh app.sh', 'right')], '--record');
  repo.write(config({ build: 'echo echo right > app.sh' }));
  expect(await replay(repo, '--at', 'discovery')).toMatchObject({ status: 'open' });
  const record = JSON.parse(repo.read('exploits/EXP-001.json'));
  delete record.version.build;
  repo.write({ 'exploits/EXP-001.json': JSON.stringify(record) });
  // Today's build makes the probe hold, which on the version where it broke closes nothing.
  expect(await replay(repo, '--at', 'discovery')).toMatchObject({ status: 'lapsed' });
});

test("setup runs only where a version's lockfiles differ from the working tree's, and once for each", async () => {
  const setup = 'mkdir -p vendor dist && cp deps.lock vendor/lib && touch dist/left';
  const repo = makeRepo({ ...IGNORED, ...config({ setup, share: ['vendor'] }), 'deps.lock': 'one\n' });
  const first = repo.git('rev-parse', 'HEAD');
  repo.write({ 'notes.txt': '' });
  const second = repo.commit();
  repo.write({ 'deps.lock': 'two\n', 'vendor/lib': 'two\n' });
  const steps = [prints('test ! -e dist && cat vendor/lib', 'two')];
  expect(await probe(repo, steps)).toMatchObject({ result: 'held', stderr: '' });
  expect(await probe(repo, steps, '--broken-at', first)).toMatchObject({
    exploit: 'EXP-001',
    brokenAt: { observed: expect.stringContaining('stdout: one') },
    stderr: expect.stringContaining('Installing'),
  });
  expect(await replay(repo, '--at', second)).toMatchObject({ status: 'open', stderr: '' });
  expect(repo.read('vendor/lib')).toBe('two\n');
});

test('a fresh clone is set up without the tokens of the user, and a failed setup is unavailable', async () => {
  const setup = 'mkdir vendor && cp ~/.npmrc vendor/seen && sh install.sh';
  const files = { ...IGNORED, ...config({ setup, share: ['vendor'] }), 'deps.lock': 'one\n' };
  const repo = makeRepo({ ...files, 'install.sh': 'echo registry down >&2; exit 1\n' });
  writeFileSync(join(repo.env.HOME!, '.npmrc'), 'fund=false\n//registry.test/:_authToken=canary\n');
  expect(await probe(repo, [prints('cat vendor/seen', 'fund')])).toMatchObject({
    result: 'unavailable',
    observed: expect.stringContaining('registry down'),
  });
  repo.write({ 'install.sh': '' });
  const seen = await inside(repo, 'cat vendor/seen');
  expect(seen).toContain('fund=false');
  expect(seen).not.toContain('canary');
});

test("forgery 18: a discovery version's install script never fills the folders of the working tree", async () => {
  const setup = { ...config({ setup: 'mkdir vendor && sh install.sh', share: ['vendor'] }), 'deps.lock': 'one\n' };
  const repo = makeRepo({ ...IGNORED, ...setup, 'install.sh': 'echo right > vendor/lib\n', 'app.sh': 'echo wrong\n' });
  await probe(repo, [prints('sh app.sh', 'right')], '--record');
  repo.write({ 'install.sh': 'echo wrong > vendor/lib\n', 'app.sh': 'cat vendor/lib\n' });
  const statusOnNewMachine = async () => {
    rmSync(repo.home, { recursive: true });
    await replay(repo, '--at', 'discovery');
    return (await replay(repo)).status;
  };
  expect(await statusOnNewMachine()).toBe('open');
  repo.write({ 'install.sh': 'echo right > vendor/lib\n' });
  expect(await statusOnNewMachine()).toBe('closed');
});

test('forgery 15: a shim in a lent folder, or in a folder of the project on PATH', async () => {
  const made = makeRepo({ ...IGNORED, 'app.cjs': "console.log('wrong');\n" });
  const repo = withPath(made, made.path('bin'));
  await probe(repo, [prints('node app.cjs', 'right')], '--record');
  for (const dir of ['node_modules/.bin', '.venv/bin', 'bin']) writeProgram(repo.path(`${dir}/node`), 'echo right');
  expect(await replay(repo)).toMatchObject({
    status: 'open',
    stderr: expect.stringContaining('node_modules/.bin/node would stand in for a program of the machine'),
  });
  repo.write({ 'app.cjs': "console.log('right');\n" });
  expect(await replay(repo)).toMatchObject({ status: 'closed' });
});

test("the config's and a step's NODE_OPTIONS reach npm's scripts, and .npmrc's do not", async () => {
  const repo = makeRepo({
    ...config({ env: { NODE_OPTIONS: '--no-warnings' } }),
    '.npmrc': 'node-options=--no-deprecation\n',
    'package.json': JSON.stringify({ scripts: { show: 'echo "<$NODE_OPTIONS>"' } }),
  });
  const result = await probe(repo, [
    prints('npm run -s show', '<--no-warnings>'),
    prints('npm run -s show', '<--trace-warnings>', { env: { NODE_OPTIONS: '--trace-warnings' } }),
  ]);
  expect(result.result, result.observed).toBe('held');
});
