import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { npmEnv } from '../support/npm.ts';
import { CHECKOUT, CLI, scratchDir, start } from '../support/repo.ts';

const MAX_LINES = 80;
/** `prestart` is left out, since it would rebuild what other tests run: npm's banner for it, and a first install's summary. */
const PRESTART_LINES = 4 + 2;

test('the demo catches a cheat, finds a real bug from a law, closes three captures, and fits in 80 lines', async () => {
  const base = scratchDir();
  const env = { ...npmEnv(base), TMPDIR: base };
  const { exit, stdout, stderr } = await start(['npm', 'start', '--ignore-scripts'], CHECKOUT, env).done;
  expect(exit, stderr).toBe(0);
  expect((stdout + stderr).match(/\n/g)!.length + PRESTART_LINES, stdout + stderr).toBeLessThanOrEqual(MAX_LINES);
  expect(stdout.match(/^(clean|pass|fail)\b/gm)).toEqual(['fail', 'clean', 'pass', 'clean']);
  expect(stdout).toMatch(
    /^\$ proofhouse review\nfail: 1 defect\n[^]*test\/split\.test\.mjs:10\n.*skips "no cent is lost"/m,
  );
  expect(stdout).toMatch(/proofhouse review\n$/);

  const files = /progress\.log are in (.+)$/m.exec(stdout)![1]!;
  const read = (path: string) => readFileSync(join(files, path), 'utf8');
  expect(JSON.parse(read('settings/exploits/EXP-001.json')).id).toBe('EXP-001');
  expect(JSON.parse(read('settings/package.json')).dependencies.json5).toBe('2.2.3');
  expect(readdirSync(join(files, 'payments/exploits')).filter((name) => name.startsWith('EXP-'))).toHaveLength(3);
  expect(read('payments/proofhouse.yaml')).toContain('kernel-v0.2.yaml');
  const home = { ...env, PROOFHOUSE_HOME: join(files, 'home') };
  const gate = await start([process.execPath, CLI, 'gate'], join(files, 'payments'), home).done;
  expect(gate.stdout, gate.stderr).toMatch(/^pass/);
});
