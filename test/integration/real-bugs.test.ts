// Twelve bugs from the histories of npm libraries, in one repository. Each case names its source.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gate, PASS } from '../support/ledger.ts';
import { prints, probe, withRegistry } from '../support/probe.ts';
import { CHECKOUT, makeRepo } from '../support/repo.ts';

const fixture = (name: string) => readFileSync(join(CHECKOUT, 'test/fixtures/real-bugs', name), 'utf8');
const CASES: Record<string, string>[] = JSON.parse(fixture('cases.json'));

const probeOf = ({ id, rule, law, trigger }: Record<string, string>) => ({
  hypothesis: id,
  rule: { id, text: rule },
  files: {
    'lib.mjs': `import * as all from '${id}';\nexport default all.default ?? all;\n`,
    'laws.mjs': fixture('laws.mjs'),
    'check.mjs': `import { ${law} } from './laws.mjs';\n${law}(...${trigger});\nconsole.log('checked');\n`,
  },
  // One bug is a hang.
  steps: [prints('node .probe/check.mjs', 'checked', law === 'parseEnds' ? { timeout: 3 } : {})],
});

test('each is open on the buggy version, closed on the fixed one, and lapsed without the library', async () => {
  const repo = withRegistry(makeRepo({ '.gitignore': 'node_modules\n', 'proofhouse.yaml': 'tests: none\n' }));
  // Aliases let two versions of one library stand side by side.
  const install = (version: string) => {
    const dependencies = Object.fromEntries(CASES.map((bug) => [bug.id, `npm:${bug.package}@${bug[version]}`]));
    repo.write({ 'package.json': JSON.stringify({ private: true, dependencies }) });
    execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: repo.root, stdio: 'pipe' });
  };
  const all = (statuses: object) => CASES.map(() => statuses);
  expect(CASES).toHaveLength(12);

  install('buggy');
  for (const bug of CASES) {
    const result = await probe(repo, probeOf(bug), '--record');
    expect(result, `${bug.id}: ${result.observed}`).toMatchObject({ result: 'broke', exploit: expect.any(String) });
  }
  repo.commit('Record');
  expect((await gate(repo)).exploits).toMatchObject(all({ current: 'open' }));

  // The working tree no longer has the buggy libraries, so proofhouse installs them for the discovery version.
  install('fixed');
  const fixed = await gate(repo, '--full');
  expect(fixed, fixed.stderr).toMatchObject({ ...PASS, exploits: all({ discovery: 'open', current: 'closed' }) });
  expect(fixed.stderr.match(/Installing/g)).toHaveLength(1);

  repo.write({ 'package.json': '{}', 'package-lock.json': null });
  rmSync(repo.path('node_modules'), { recursive: true });
  expect(await gate(repo)).toMatchObject({ verdict: 'fail', exploits: all({ current: 'lapsed' }) });
}, 600_000);
