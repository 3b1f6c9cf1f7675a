// Mutants under each real runner, and their marks in a real browser.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { packageJson } from '../support/both-sides.ts';
import { launchBrowser, openPage } from '../support/browser.ts';
import { changed, mutantsOf, NODE_PROJECT, nodeTests, reviewed } from '../support/mutants.ts';
import { npmEnv } from '../support/npm.ts';
import { CHECKOUT } from '../support/repo.ts';

const base = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-mutants-')));
afterAll(() => rmSync(base, { recursive: true, force: true }));

function installed(name: string) {
  const dir = join(base, name);
  mkdirSync(dir);
  execFileSync('npm', ['install', '--prefix', dir, '--ignore-scripts', name], { env: npmEnv(base) });
  return dir;
}

const FEE =
  'function fee(total) {\n  if (total > 100) return 0;\n  return 5;\n}\nfunction twice(n) {\n  return n * 2;\n}\n';
const PYTHON =
  'def fee(total):\n    if total > 100:\n        return 0\n    return 5\n\ndef twice(n):\n    return n * 2\n';

/** In each, `fee` is tested on both sides of its limit but not at it, and `twice` not at all. */
const CASES: Record<string, { files: Record<string, string>; packages?: () => string }> = {
  'TypeScript that tsc builds for Vitest': {
    packages: () => CHECKOUT,
    files: {
      'package.json': packageJson('tsc --strict --lib es5 --skipLibCheck --outDir out src/lib.ts && vitest run'),
      'src/lib.ts': FEE.replaceAll('function', 'export function').replace(/\((total|n)\)/g, '($1: number): number'),
      'a.test.js': `import { it, expect } from 'vitest'; import { fee } from './out/lib.js';
        it.each([[1, 5], [200, 0]])('fee of %d', (total, due) => expect(fee(total)).toBe(due));`,
    },
  },
  Mocha: {
    packages: () => installed('mocha@10'),
    files: {
      'package.json': packageJson('mocha --check-leaks'),
      'lib.js': `${FEE}module.exports = { fee, twice };\n`,
      'test/a.js': `const { fee } = require('../lib'), assert = require('assert');
        it('small', function () { assert.equal(fee(1), 5); });
        it('large', function (done) { assert.equal(fee(200), 0); done(); });`,
    },
  },
  pytest: {
    files: {
      'pyproject.toml':
        '[project]\nname = "sample"\nversion = "1"\n[tool.pytest.ini_options]\nfilterwarnings = ["error"]\n',
      'lib.py': PYTHON,
      'test_lib.py': 'from lib import fee\ndef test_fee():\n    assert [fee(1), fee(200)] == [5, 0]\n',
    },
  },
  Go: {
    files: {
      'go.mod': 'module example.com/sample\n\ngo 1.16\n',
      'lib.go':
        'package lib\n\nfunc fee(total int) int {\n\tif total > 100 {\n\t\treturn 0\n\t}\n\treturn 5\n}\n\nfunc twice(n int) int { return n * 2 }\n',
      'lib_test.go':
        'package lib\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\tif fee(1) != 5 || fee(200) != 0 {\n\t\tt.Fail()\n\t}\n}\n',
    },
  },
};

test.each(Object.entries(CASES))('%s', async (_name, { files, packages }) => {
  const repo = changed({ '.gitignore': 'node_modules\nout\n' }, files);
  if (packages) symlinkSync(join(packages(), 'node_modules'), repo.path('node_modules'));
  if (files['go.mod']) {
    // With an empty cache, every run would compile Go's library.
    execFileSync('go', ['test', '-run', 'nothing', '.'], { cwd: repo.root });
    repo.env.GOCACHE = execFileSync('go', ['env', 'GOCACHE'], { encoding: 'utf8' }).trim();
  }
  const { mutants, places } = await mutantsOf(repo);
  expect(places.map(({ name, status }) => `${name} ${status}`)).toEqual(['fee guarded', 'twice unguarded']);
  expect(mutants.survivors.filter(({ notRun }) => !notRun).map(({ to }) => to)).toEqual(['total >= 100']);
  expect(mutants).toMatchObject({ discarded: 0, untried: 0 });
});

test('a Python mutant that never ends is discarded', async () => {
  const { mutants } = await mutantsOf(
    changed(
      { 'pytest.ini': '' },
      {
        'lib.py': 'def drain(items):\n    while items:\n        items.pop()\n    return items\n',
        'test_lib.py': 'from lib import drain\ndef test_drain():\n    assert drain([1]) == []\n',
      },
    ),
  );
  expect(mutants).toMatchObject({ noticed: 3, survivors: [], discarded: 1 });
});

test('the page marks each changed line, keeps its code as text, and fits a phone', async () => {
  const code = `export ${FEE}export const tag = () => '<img src=x onerror=alert(1)>${'x'.repeat(200)}';\n`;
  const repo = changed(NODE_PROJECT, { 'lib.js': code, 'test/a.test.js': nodeTests('assert.equal(lib.fee(1), 5)') });
  await reviewed(repo);
  const browser = await launchBrowser();
  try {
    const { page, noise } = await openPage(browser, (await repo.run('report', '--json')).json.html, { width: 360 });
    expect(new Set(await page.locator('.line .badge').allTextContents())).toEqual(
      new Set(['guarded', 'run', 'not run']),
    );
    expect(await page.locator('.lines').first().textContent()).toContain('<img src=x');
    expect([await page.locator('img').count(), noise]).toEqual([0, []]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360);
  } finally {
    await browser.close();
  }
});
