// A past fix, recorded and replayed in the two shapes of project whose imports most easily escape a copy.
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MACHINES, prints, probe, replay } from '../support/probe.ts';
import { CHECKOUT, makeRepo, type Repo } from '../support/repo.ts';

const run = (repo: Repo, command: string) =>
  execFileSync('sh', ['-ec', command], { cwd: repo.root, env: repo.env, encoding: 'utf8', stdio: 'pipe' });

/** The working tree has the fix, so a replay that is open cannot have imported it. */
async function expectPastFix(repo: Repo, given: object) {
  const recorded = await probe(repo, given, '--broken-at', 'HEAD~1');
  expect(recorded, JSON.stringify(recorded)).toMatchObject({ result: 'held', exploit: 'EXP-001' });
  expect(await replay(repo, '--at', 'discovery')).toMatchObject({
    status: 'open',
    stderr: expect.not.stringContaining('Installing'),
  });
  expect(await replay(repo)).toMatchObject({ status: 'closed' });
}

describe.each(['bubblewrap', 'unconfined'] as const)('%s', (machine) => {
  test('Python, with an editable virtual environment that git does not ignore', async () => {
    const repo = makeRepo({
      '.gitignore': '__pycache__\n*.egg-info\n',
      'pyproject.toml': '[project]\nname = "shelves"\nversion = "1.0"\n[project.scripts]\nshelves = "shelves:main"\n',
      'src/shelves/__init__.py': 'def main():\n    print("needs", 7 // 2)\n',
    });
    repo.write({ 'src/shelves/__init__.py': 'def main():\n    print("needs", -(-7 // 2))\n' });
    repo.commit('Round up');
    // Debian's pip, setuptools and wheel do the install, so that it needs no index.
    run(repo, '/usr/bin/python3 -m venv --system-site-packages .venv');
    run(repo, '.venv/bin/pip install -q --no-index --no-build-isolation -e .');
    await expectPastFix(MACHINES[machine](repo), {
      steps: [prints('shelves && python -c "import shelves; shelves.main()"', 'needs 4\nneeds 4')],
    });
  });

  test('TypeScript, with workspaces and a build step', async () => {
    const workspace = (name: string, source: string, dependencies = {}) => ({
      [`packages/${name}/package.json`]: JSON.stringify({
        name: `@shop/${name}`,
        version: '1.0.0',
        type: 'module',
        exports: './dist/index.js',
        dependencies,
      }),
      [`packages/${name}/src/index.ts`]: source,
    });
    const rounding = (how: string) => workspace('count', `export const shelves = (n: number) => Math.${how}(n / 2);\n`);
    const compile = 'for dir in packages/*; do esbuild $dir/src/index.ts --outdir=$dir/dist; done';
    const repo = makeRepo({
      '.gitignore': 'node_modules\ndist\n',
      'proofhouse.yaml': 'build: npm run build\n',
      'package.json': JSON.stringify({ private: true, workspaces: ['packages/*'], scripts: { build: compile } }),
      ...rounding('floor'),
      ...workspace('cli', "import { shelves } from '@shop/count';\nconsole.log('needs', shelves(7));\n", {
        '@shop/count': '1.0.0',
      }),
    });
    run(repo, 'npm install --offline --no-audit --no-fund');
    // As `npm link` would: a package that lives outside the project.
    mkdirSync(repo.path('node_modules/.bin'));
    symlinkSync(join(CHECKOUT, `node_modules/@esbuild/linux-${process.arch}`), repo.path('node_modules/esbuild'));
    symlinkSync('../esbuild/bin/esbuild', repo.path('node_modules/.bin/esbuild'));
    run(repo, 'npm run build');
    repo.commit('Lock');
    repo.write(rounding('ceil'));
    repo.commit('Round up');

    await expectPastFix(MACHINES[machine](repo), { steps: [prints('node packages/cli/dist/index.js', 'needs 4')] });
    expect(run(repo, 'node packages/cli/dist/index.js')).toBe('needs 3\n');
  });
});
