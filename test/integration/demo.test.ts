import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { npmEnv } from '../support/npm.ts';
import { CHECKOUT, scratchDir, start } from '../support/repo.ts';

test('the demo finds a real bug from a law, closes six captures, and says where its files are', async () => {
  const base = scratchDir();
  const env = { ...npmEnv(base), TMPDIR: base };
  const { exit, stdout, stderr } = await start([process.execPath, 'scripts/demo.mjs'], CHECKOUT, env).done;
  expect(exit, stderr).toBe(0);
  expect(stdout.match(/^(clean|pass)\b/gm)).toEqual(['clean', 'pass', 'clean', 'pass']);

  const files = /^The files are in (.+)$/m.exec(stdout)![1]!;
  const read = (path: string) => readFileSync(join(files, path), 'utf8');
  expect(JSON.parse(read('settings/exploits/EXP-001.json')).id).toBe('EXP-001');
  expect(JSON.parse(read('settings/package.json')).dependencies.json5).toBe('2.2.3');
  expect(readdirSync(join(files, 'commons/exploits')).filter((name) => name.startsWith('EXP-'))).toHaveLength(6);
  expect(read('commons/proofhouse.yaml')).toContain('kernel-v0.2.yaml');
});
