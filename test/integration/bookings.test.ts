// The example service: one loop proves, records, repairs and closes its four bugs.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as YAML from 'yaml';
import { launchBrowser, openPage } from '../support/browser.ts';
import { gate } from '../support/ledger.ts';
import { scripted } from '../support/loop.ts';
import { npmEnv } from '../support/npm.ts';
import { CHECKOUT, makeRepo, scratchDir } from '../support/repo.ts';

const EXAMPLE = join(CHECKOUT, 'examples/bookings');
const BUGS = { migration: 'migrations/002-split-name.sql', form: 'public/form.js', race: 'book.js', cost: 'list.js' };
const textOf = (path: string) => readFileSync(join(EXAMPLE, path), 'utf8');

test('a migration, a form, a race and a slow query', { timeout: 900_000 }, async () => {
  const repo = makeRepo();
  cpSync(join(EXAMPLE, 'main'), repo.root, { recursive: true });
  execFileSync('npm', ['install', '--no-package-lock'], { cwd: repo.root, env: npmEnv(scratchDir()) });
  const base = repo.commit();
  repo.git('switch', '-qc', 'work');
  cpSync(join(EXAMPLE, 'branch'), repo.root, { recursive: true });

  const probes = Object.keys(BUGS).map((name) => YAML.parse(textOf(`probes/${name}.yaml`)));
  const smoke = {
    category: 'smoke',
    rule: 'stop',
    needs: ['db'],
    steps: [{ run: 'node migrate.js && psql -At -c "SELECT count(*) FROM seats"', expect: { stdout: '1000\n' } }],
  };
  const attacker = scripted(
    (brief, _fs, given) => ({ attacks: brief.diff.includes('elements.place') ? given : given.slice(0, 1) }),
    [smoke, ...probes],
  );
  const builder = scripted(
    (_brief, fs, repaired) => {
      fs.cpSync(repaired, '.', { recursive: true });
      return { rootCause: 'Four slips', summary: 'Each is put right' };
    },
    join(EXAMPLE, 'repaired'),
  );
  const terms = ['--base', 'main', '--rounds', '2', '--stop', 'Names are split', '--stop-check', 'npm test'];
  const { json, stderr } = await repo.run(
    'loop',
    'Split names',
    ...terms,
    '--builder',
    builder,
    '--attacker',
    attacker,
    '--json',
  );
  expect(json, stderr).toMatchObject({ outcome: 'clean', exploits: ['EXP-001', 'EXP-002', 'EXP-003', 'EXP-004'] });
  expect(json.rounds[0].findings.map(({ closed }: any) => closed)).toEqual([
    'repaired',
    'elsewhere',
    'elsewhere',
    'elsewhere',
  ]);
  const pinned = json.exploits.map((id: string) => JSON.parse(repo.read(`exploits/${id}.json`)).transcript.base);
  expect(pinned).toEqual([base, undefined, undefined, base]);

  const file = join(scratchDir(), 'report.html');
  await repo.run('report', '--no-replay', '--html', file);
  const browser = await launchBrowser();
  const { page, noise } = await openPage(browser, file);
  expect(
    await page
      .locator('img.screenshot')
      .first()
      .evaluate((image) => image.naturalWidth),
  ).toBe(1024);
  expect(noise).toEqual([]);
  await browser.close();

  // Each record is open with its own bug put back, and closed without it.
  repo.commit();
  const statusesWith = async (...bugs: (keyof typeof BUGS)[]) => {
    repo.git('checkout', '-q', '.');
    repo.write(Object.fromEntries(bugs.map((bug) => [BUGS[bug], textOf(`branch/${BUGS[bug]}`)])));
    const { verdict, exploits } = await gate(repo, '--base', 'HEAD');
    return [verdict, ...exploits.map(({ current }: any) => current)].join(' ');
  };
  expect(await statusesWith('migration', 'race')).toBe('fail open closed open closed');
  expect(await statusesWith('form', 'cost')).toBe('fail closed open closed open');
});

test("the recipes show the example's own probes", () => {
  const page = readFileSync(join(CHECKOUT, 'docs/recipes.md'), 'utf8');
  for (const name of Object.keys(BUGS)) expect(page).toContain(textOf(`probes/${name}.yaml`));
});
