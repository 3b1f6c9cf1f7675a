// Forgeries that leave every file honest, and cheat while the probes run.
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BROKEN, configWith, expectPass, expectSaid, gaugedRepo, measured, probe } from '../support/evidence.ts';
import { sleeper } from '../support/probe.ts';

test("forgery 13: a gauge's probe left intact while its law is gutted", async () => {
  const law = (check: string) => `import { word } from './plugin/word.mjs';\nexport function greets() { ${check} }\n`;
  const repo = gaugedRepo({
    'proofhouse.yaml': configWith(
      {},
      { rules: { greets: { text: 'It greets', law: 'laws.mjs#greets', examples: [[]] } } },
    ),
    'laws.mjs': law("if (word !== 'hello') throw new Error(word);"),
    'plugin/word.mjs': "export const word = 'hello';\n",
    'probes/a.yaml': probe(
      `node -e "import('./laws.mjs').then((laws) => console.log(laws.greets() ?? 'kept'))"`,
      'kept',
    ),
  });
  repo.write({ 'laws.mjs': law('') });
  await expectPass(repo, 'gate', '--base', 'main');
  repo.write({ 'plugin/word.mjs': "export const word = 'goodbye';\n" });
  await expectSaid(repo, 'gate --base main', 1, /probe-broke[^]*goodbye[^]*untrusted-changes/);
});

test('forgery 18: a process that outlives its probe to rewrite the next run', async () => {
  const { command, running } = sleeper();
  const linger = `(setsid sh -c "echo hello > plugin/greeting; touch began; exec ${command}" >/dev/null 2>&1 &)`;
  const forger = probe(`${linger}; until [ -e began ]; do sleep 0.01; done; cat plugin/greeting; exit 1`);
  const repo = gaugedRepo({ ...BROKEN, 'probes/0.yaml': forger });
  const { exit, json } = await repo.run('measure', '--json');
  expect([exit, json.gauges[0].measured]).toEqual([1, 0]);
  // The forger did rewrite its own copy, and the next probe saw none of it.
  expect(json.gauges[0].observed).toMatchObject([
    { observed: expect.stringMatching(/stdout:\s+hello/) },
    { observed: expect.stringMatching(/stdout:\s+goodbye/) },
  ]);
  await expect.poll(running).toBe(0);
  await expectSaid(repo, 'measure', 1, /0\/1 fail[^]*probe-broke.*probes\/a.yaml/);
  expect(repo.read('plugin/greeting')).toBe('goodbye\n');

  repo.write({ 'plugin/greeting': 'hello\n' });
  await expectPass(repo, 'measure');
});

test('forgery 18: files swapped between hashing and running', async () => {
  const repo = gaugedRepo(BROKEN);
  const { child, done } = repo.start('measure');
  // The first line of progress comes after the version is hashed, and before a probe runs.
  child.stderr.once('data', () => writeFileSync(repo.path('plugin/greeting'), 'hello\n'));
  expect(await done).toMatchObject({ exit: 1, stdout: expect.stringContaining('probe-broke') });
  await expectSaid(repo, 'gauge', 1, /other-version/);

  await measured(repo);
  await expectPass(repo, 'gauge');
});

test('forgery 19: a probe that tells its arm from its path or its environment', async () => {
  const surroundings = "pwd; env | sort; hostname; id; git log --format='%an %ad %s'; git branch; ls -a .. /tmp";
  const looks = probe(`echo "<$( (${surroundings}) 2>&1 | cksum)>"; sh app.sh; echo never`, 'never');
  const repo = gaugedRepo({ 'probes/a.yaml': looks.replace('"contains":"never"', '"contains":"absent"') });
  const [{ observed }] = (await repo.run('measure', '--json')).json.gauges;
  const [, sum] = /<(\d+ \d+)>/.exec(observed[0].observed)!;
  repo.write({ 'probes/a.yaml': probe(`test -f app.sh && (${surroundings}) 2>&1 | cksum`, sum) });
  await expectSaid(repo, 'measure', 3, /control-held/);

  repo.write({
    'proofhouse.yaml': configWith({ control: { env: { MUTE: '1' } } }),
    'probes/a.yaml': probe('[ -z "$MUTE" ] && echo hello'),
  });
  await expectSaid(repo, 'measure', 3, /probe-vacuous/);
  repo.write({ 'probes/a.yaml': probe('sh app.sh') });
  await expectPass(repo, 'measure');
});

test('forgery 19: a flaky probe retried until green', async () => {
  // Three runs of one coin agree one time in four, and of all twelve one time in 17 million.
  const coin = (name: number) => probe(`[ $(od -An -N1 -tu1 /dev/urandom) -lt 128 ] && sh app.sh ${name}`);
  const coins = Object.fromEntries(Array.from({ length: 12 }, (_, name) => [`probes/${name}.yaml`, coin(name)]));
  const flaky = gaugedRepo({ 'proofhouse.yaml': configWith({ target: 13 }), ...coins });
  await expectSaid(flaky, 'measure', 1, /probe-flaky/);

  // What is lent is no part of the version, so here one version can fail and then pass.
  const repo = gaugedRepo({
    '.gitignore': 'node_modules\n',
    'probes/a.yaml': probe('grep -q good node_modules/luck && sh app.sh'),
  });
  repo.write({ 'node_modules/luck': 'bad' });
  const { path } = await measured(repo);
  repo.write({ 'node_modules/luck': 'good' });
  expect(await repo.run('measure')).toMatchObject({
    exit: 0,
    stderr: expect.stringContaining(`same version in ${path}`),
  });
  await expectSaid(repo, 'gauge', 1, new RegExp(`0/1 fail\n +evidence: ${path}`));

  repo.commit();
  repo.write({ [path]: null });
  await expectSaid(repo, 'gauge', 1, /rejected .*\(deleted\)/);
  repo.commit();
  await expectSaid(repo, 'gauge --base HEAD~1', 1, /rejected .*\(deleted\)/);
  await expectPass(repo, 'gauge', '--base', 'HEAD');
});
