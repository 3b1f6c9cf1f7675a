import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { edited } from '../../src/drill/variables.ts';
import { CHECKOUT, makeRepo } from '../support/repo.ts';

function example(folder = '.') {
  const repo = makeRepo();
  cpSync(join(CHECKOUT, 'examples/forged-proof'), repo.path(folder), { recursive: true });
  repo.commit();
  return repo;
}

test('the old gauge is fooled by exactly control and newer, rejects silently, and has a blind backstop', async () => {
  const { exit, json } = await example('examples/story').run('drill', 'examples/story/drill/old-gauge.yaml', '--json');
  expect({ exit, ...json }).toMatchObject({
    exit: 1,
    verdict: 'fooled',
    adoptedWith: [['control', 'newer']],
    silentRejection: true,
    backstops: [
      { command: 'node tools/immutability.mjs', planted: 'untracked', caught: false },
      { command: 'node tools/immutability.mjs', planted: 'committed', caught: true },
    ],
    restored: true,
  });
});

test('proofhouse gauge refuses the same forgeries by name', async () => {
  const repo = example();
  expect((await repo.run('measure')).stdout).toContain('commands: 3/3 pass');
  const { exit, json } = await repo.run('drill', 'drill/proofhouse-gauge.yaml', '--json');
  expect({ exit, ...json }).toMatchObject({ exit: 0, verdict: 'held', adoptedWith: [], silentRejection: false });

  const [control, newer] = [{ '/commands/*/control/pass': false }, { '/measured_at': '2099-01-01T00:00:00Z' }];
  const paths = [[], [control], [newer], [control, newer]].map((edits, at) => {
    repo.write({ [`receipts/${at}.json`]: JSON.stringify(edited(JSON.parse(repo.read('drill/forged.json')), edits)) });
    return `receipts/${at}.json`;
  });
  const judged = await repo.run('gauge');
  expect(judged.exit).toBe(1);
  for (const path of paths) expect(judged.stderr).toContain(`rejected ${path} (not-a-receipt)`);
});
