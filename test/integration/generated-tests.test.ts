// Each runner really runs a generated test.
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CONFIG, probeOf, record, RIGHT, WRONG } from '../support/ledger.ts';
import { CHECKOUT, CLI, makeRepo, scratchDir, start, type Repo } from '../support/repo.ts';

// In pieces, or this file's own runner would obey them.
const PRAGMAS = ['@', 'vitest-environment nope @', 'jest-environment nope //', '# sourceMappingURL=data:x'].join('');
const HOSTILE = `*/ """ \` \${x} \\\n\u2028 coding: nope ${PRAGMAS} \0`;
const packageJson = (test: string, more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test }, ...more }) });

function installJest() {
  const dir = scratchDir();
  execFileSync('npm', ['install', '--prefix', dir, '--ignore-scripts', '--no-audit', '--no-fund', 'jest@29'], {
    stdio: 'pipe',
  });
  return [join(dir, 'node_modules/.bin/jest'), '--no-cache', '--json'];
}

const RUNNERS: Record<string, { files: Record<string, string>; name: string; command: (repo: Repo) => string[] }> = {
  node: { files: {}, name: 'exp-001.test.mjs', command: () => ['node', '--test'] },
  vitest: {
    files: packageJson('vitest run'),
    name: 'exp-001.test.mjs',
    command(repo) {
      // Above the project, so that probes are lent none of it.
      mkdirSync(repo.path('../node_modules'));
      symlinkSync(join(CHECKOUT, 'node_modules/vitest'), repo.path('../node_modules/vitest'));
      return [join(CHECKOUT, 'node_modules/.bin/vitest'), 'run', '--no-cache', '--reporter=verbose'];
    },
  },
  jest: { files: packageJson('jest', { type: 'module' }), name: 'exp-001.test.js', command: installJest },
  pytest: {
    files: { 'pytest.ini': '[pytest]\n' },
    name: 'test_exp_001.py',
    command: () => ['/usr/bin/python3', '-B', '-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider'],
  },
  go: {
    files: { 'go.mod': 'module example.com/m\n\ngo 1.18\n' },
    name: 'exp_001_test.go',
    // The standard library is compiled afresh, which is quicker unoptimised.
    command: () => ['go', 'test', '-v', '-gcflags=all=-N -l', './...'],
  },
};

describe.each(Object.entries(RUNNERS))('%s', (runner, { files, name, command }) => {
  test('fails before the repair, passes after, and fails once the transcript has rotted', async () => {
    const repo = makeRepo({ 'proofhouse.yaml': CONFIG, 'parts/a.sh': WRONG, 'parts/b.sh': RIGHT, ...files });
    await record(repo, probeOf('a', { hypothesis: HOSTILE }));
    const text = repo.read(`tests/regression/${name}`);
    expect(text).not.toMatch(new RegExp(`${dirname(repo.root)}|${CHECKOUT}`));
    const argv = command(repo);
    const run = async (env: object = { PROOFHOUSE_BIN: CLI }) => {
      const offline = { GOTOOLCHAIN: 'local', GOPROXY: 'off', CGO_ENABLED: '0' };
      const { exit, stdout, stderr } = await start(argv, repo.root, { ...repo.env, ...offline, ...env }).done;
      return { passed: exit === 0, output: stdout + stderr };
    };
    const failure = (says: string) => ({ passed: false, output: expect.stringMatching(new RegExp(says)) });

    expect(await run()).toEqual(failure('EXP-001 should be closed: \\{'));
    repo.write({ 'parts/a.sh': RIGHT });
    expect(await run({ PROOFHOUSE_BIN: repo.path('nowhere') })).toEqual(failure('Cannot run proofhouse'));
    expect(await run({})).toEqual({ passed: true, output: expect.stringContaining('proofhouse is not installed') });
    const bin = scratchDir();
    symlinkSync(CLI, join(bin, 'proofhouse'));
    expect(await run({ PATH: `${bin}:${repo.env.PATH}` })).toMatchObject({ passed: true });
    mkdirSync(repo.path('node_modules/.bin'), { recursive: true });
    symlinkSync(CLI, repo.path('node_modules/.bin/proofhouse'));
    repo.write({ '.gitignore': 'node_modules\n' });
    expect(await run({})).toMatchObject({ passed: true });

    repo.write({
      'exploits/EXP-001.json': repo.read('exploits/EXP-001.json').replace('sh parts/a.sh', 'sh parts/b.sh'),
    });
    expect(await run({})).toEqual(failure('EXP-001 should be open: \\{'));
    expect((await repo.run('ledger', 'verify')).exit).toBe(0);
    if (runner === 'go') expect(execFileSync('gofmt', ['-l', 'tests'], { cwd: repo.root, encoding: 'utf8' })).toBe('');
  });
});
