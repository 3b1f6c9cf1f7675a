// Nothing that a probe starts outlives it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { probeFile } from '../support/ledger.ts';
import { MACHINES, prints, probe, sleeper } from '../support/probe.ts';
import { inProcesses, makeRepo } from '../support/repo.ts';

const PATIENT = { timeout: 60_000 };
const escaping = (command: string) => `(setsid sh -c 'trap "" TERM HUP; touch started; exec ${command}' &)
until [ -e started ]; do sleep 0.01; done`;

describe.each(['bubblewrap', 'unconfined'] as const)('%s', (machine) => {
  test.each([
    ['hangs', (sleep: string) => sleep, { timeout: 1 }, { detector: { expectation: 'ends within 1 s' } }],
    ['floods', () => 'yes', {}, { detector: { expectation: 'prints at most 8 MiB' } }],
    ['double-forks', () => 'echo done', {}, { result: 'held' }],
  ])('a probe that %s leaves no process and no folder behind', async (_, last, more, expected) => {
    const { command, running } = sleeper();
    const repo = MACHINES[machine](makeRepo({ 'app.sh': `${escaping(command)}\n${last(command)}\n` }));
    const result = await probe(inProcesses(repo), [prints('sh app.sh', 'done', more)]);
    expect(result).toMatchObject(expected);
    expect(result.observed.length).toBeLessThan(20_000);
    await expect.poll(running).toBe(0);
    expect(readdirSync(join(repo.home, 'cache/scratch'))).toEqual([]);
  });
});

test.each([
  ['bubblewrap', 'SIGINT'],
  ['bubblewrap', 'SIGKILL'],
  ['unconfined', 'SIGINT'],
] as const)('%s: %s to proofhouse ends the probe too', async (machine, signal) => {
  const { command, running } = sleeper();
  const repo = MACHINES[machine](makeRepo({ 'app.sh': `${escaping(command)}\n${command}\n` }));
  const { child, done } = repo.start('probe', probeFile(repo, { steps: [prints('sh app.sh', 'done')] }));
  await expect.poll(running, PATIENT).toBeGreaterThan(1);
  child.kill(signal);
  expect((await done).exit).toBe(signal === 'SIGINT' ? 3 : null);
  await expect.poll(running, { timeout: 10_000 }).toBe(0);
});

test('Ctrl-C does not wait for a service to get ready', async () => {
  const { command, running } = sleeper();
  const repo = makeRepo();
  const steps = [{ serve: command, output: 'never', timeout: 3600 }, prints('true', 'done')];
  const { child, done } = repo.start('probe', probeFile(repo, { steps }));
  onTestFinished(() => void child.kill('SIGKILL'));
  await expect.poll(running, PATIENT).toBeGreaterThan(0);
  child.kill('SIGINT');
  await expect.poll(() => child.exitCode, { timeout: 20_000 }).toBe(3);
  expect((await done).stderr).toContain('Interrupted');
});

test('forgery 18: a target cannot report an exit code of its own choosing', async () => {
  const forge = '(echo "0 0" > /proc/1/fd/1) 2>/dev/null; echo done';
  const steps = [prints('sh app.sh', 'done')];
  expect(await probe(makeRepo({ 'app.sh': `${forge}; exit 7\n` }), steps)).toMatchObject({
    result: 'broke',
    detector: { expectation: 'exit 0', exit: 7 },
  });
  expect(await probe(makeRepo({ 'app.sh': `${forge}; exit 0\n` }), steps)).toMatchObject({ result: 'held' });
});
