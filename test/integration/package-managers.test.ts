// A probe, a record and a gate under each real package manager, installed and in a fresh clone.
import { execFileSync } from 'node:child_process';

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cloneOf, failsWith, gate, PASS, record } from '../support/ledger.ts';
import { npmEnv } from '../support/npm.ts';
import { makeRepo, repoAt, scratchDir, start, type Repo } from '../support/repo.ts';
import { onNode, runtimeBin } from '../support/runtimes.ts';

const RULE = { id: 'tests', text: 'The tests pass' };

async function sh(repo: Repo, command: string) {
  const { exit, stdout, stderr } = await start(['sh', '-ec', command], repo.root, repo.env).done;
  expect(exit, stdout + stderr).toBe(0);
}

const MANAGERS = {
  pnpm: { package: 'pnpm@11', check: 'pnpm test', sabotage: { 'pnpm-workspace.yaml': 'scriptShell: /usr/bin/true\n' } },
  yarn: { package: '@yarnpkg/cli-dist@4', check: 'yarn test', sabotage: {} },
  bun: {
    package: `@oven/bun-linux-${process.arch === 'x64' ? 'x64-baseline' : 'aarch64'}@1`,
    check: 'bun run test',
    sabotage: {},
  },
};

test.each(Object.entries(MANAGERS))('%s', async (name, { package: wanted, check, sabotage }) => {
  const tools = scratchDir();
  const { npm_config_registry: registry, ...npm } = npmEnv(tools);
  execFileSync('npm', ['install', '--prefix', tools, wanted], { env: { ...npm, npm_config_registry: registry } });
  const bin = join(tools, 'node_modules', name === 'bun' ? `${wanted.slice(0, -2)}/bin` : '.bin');
  const equipped = ({ root, env }: Repo) => {
    const yarn = { YARN_NPM_REGISTRY_SERVER: registry, YARN_UNSAFE_HTTP_WHITELIST: new URL(registry).hostname };
    return onNode(
      repoAt(root, {
        ...npm,
        ...env,
        ...yarn,
        npm_config_registry: registry,
        pnpm_config_registry: registry,
        PATH: `${bin}:${env.PATH}`,
      }),
      22,
    );
  };
  const code = (answer: string) => ({
    'index.js': `const isNumber = require('is-number');\nexports.check = (value) => ${answer};\n`,
  });
  const repo = equipped(
    makeRepo({
      'package.json': JSON.stringify({
        name: 'sample',
        scripts: { test: 'node --test' },
        dependencies: { 'is-number': '7.0.0' },
      }),
      '.gitignore': 'node_modules\n.pnp.*\n.yarn\n',
      'index.test.js':
        "require('node:test')('checks', () => require('node:assert').equal(require('./index.js').check('5'), true));\n",
      ...code('isNumber(value)'),
    }),
  );
  await sh(repo, `${name} install`);
  await repo.run('init', '--no-laws');
  expect(repo.read('proofhouse.yaml')).toContain(`- ${check}\n`);
  expect(repo.has('.pnp.cjs')).toBe(name === 'yarn');
  repo.commit();

  repo.write(code('!isNumber(value)'));
  const review = await repo.run('review', '--json');
  expect(review.json, review.stderr).toMatchObject({ findings: [{ kind: 'broken-test' }], gaps: [] });
  expect(review.stderr, 'what is installed is used').not.toContain('Installing');
  await record(repo, { rule: RULE, steps: [{ run: check, expect: { exit: 0 } }] });
  repo.write({ 'notes.txt': '', ...sabotage });
  expect(await gate(repo)).toMatchObject(failsWith('exploit-open'));
  repo.git('clean', '-qf', '--', 'pnpm-workspace.yaml');
  repo.write(code('Boolean(isNumber(value))'));
  repo.commit();
  const fresh = await gate(equipped(cloneOf(repo)), '--full');
  expect(fresh, fresh.stderr).toMatchObject(PASS);
  expect(fresh.stderr).toContain(`${name} install`);
});

test('uv, also with an interpreter that it brought into the home folder', async () => {
  const withUv = ({ root, env }: Repo) => repoAt(root, { ...env, PATH: `${runtimeBin('uv')}:/usr/bin:${env.PATH}` });
  const repo = withUv(
    makeRepo({
      'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\n',
      '.gitignore': '.venv\n__pycache__\n',
      'shop.py': 'def half(n):\n    return n // 3\n',
    }),
  );
  await sh(repo, 'uv sync --offline');
  await repo.run('init', '--no-laws');
  expect(repo.read('proofhouse.yaml')).toContain('setup: uv sync --frozen\n');
  repo.commit();
  const run = 'uv run python -c "import shop, sys; print(shop.half(8), sys.base_prefix)"';
  await record(repo, { rule: RULE, steps: [{ run, expect: { stdout: { contains: '4 /' } } }] });
  repo.write({ 'shop.py': 'def half(n):\n    return n // 2\n' });
  repo.commit();
  expect(await gate(withUv(cloneOf(repo)), '--full')).toMatchObject(PASS);

  // No interpreter can be downloaded here, so `setup` puts a copy of the system's where uv would.
  const managed = '$HOME/.local/share/uv/python/copy';
  const setup = `mkdir -p ${managed}/bin ${managed}/lib && cp -L /usr/bin/python3 ${managed}/bin && ln -s /usr/lib/python3.* ${managed}/lib && uv sync --frozen --python ${managed}/bin/python3`;
  const clone = withUv(cloneOf(repo));
  clone.write({
    'proofhouse.yaml': JSON.stringify({ setup }),
    'probe.json': JSON.stringify({ steps: [{ run, expect: { stdout: { contains: '.local/share/uv/python/copy' } } }] }),
  });
  const { json } = await clone.run('probe', 'probe.json', '--json');
  expect(json.result, json.observed).toBe('held');
});

test.each([
  ['make', { Makefile: 'check: app\n\t./app\napp: app.c\n\tcc -o app app.c\n' }],
  [
    'CMake',
    {
      'CMakeLists.txt':
        'cmake_minimum_required(VERSION 3.10)\nproject(app C)\nenable_testing()\nadd_executable(app app.c)\nadd_test(NAME runs COMMAND app)\n',
    },
  ],
])('%s: a review runs the tests with no config, and after init doctor is ready', async (_, files) => {
  const repo = makeRepo({ ...files, 'app.c': 'int main(void) { return 0; }\n' });
  repo.write({ 'app.c': 'int main(void) { return 1; }\n' });
  expect((await repo.run('review', '--json')).json.findings).toMatchObject([{ kind: 'broken-test' }]);
  repo.git('checkout', '-q', '.');
  await repo.run('init');
  expect((await repo.run('doctor', '--checks', '--json')).json.ready).toBe(true);
});

test('a setup that fails gives its cause in a few lines', async () => {
  const repo = makeRepo({
    'package.json': '{ "dependencies": { "left-pad": "1" } }',
    'proofhouse.yaml': 'setup: npm install --registry http://127.0.0.1:1\nchecks: [npm test]\n',
  });
  const { detail } = (await repo.run('doctor', '--json')).json.checks.find(({ status }: any) => status === 'failed');
  expect(detail).toContain('ECONNREFUSED');
  expect(detail.split('\n').length).toBeLessThan(10);
});
