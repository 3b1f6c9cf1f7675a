// What proofhouse adds to a project passes that project's formatter and stock linter.
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gate, PASS, probeOf, record, RIGHT, WRONG } from '../support/ledger.ts';
import { npmEnv } from '../support/npm.ts';
import { makeRepo, scratchDir, start, type Repo } from '../support/repo.ts';

const LONG = {
  hypothesis: `Part a prints_the *wrong* word, ${'and more '.repeat(20)}`,
  rule: { id: 'right', text: 'It is right' },
};

async function addEverything(repo: Repo) {
  repo.git('switch', '-qc', 'work');
  expect((await repo.run('init', '--ci', '--hook', '--skill', '--schema', '--json')).json.written.join()).toContain(
    'laws.',
  );
  await record(repo, probeOf('a', { ...LONG, needs: [], freeze: ['parts/b.sh'] }));
  repo.write({ 'parts/a.sh': RIGHT });
  await repo.run('generate-tests');
  await repo.run('ledger', 'accept', '1', '--reason', 'Later', '--until', '2001-01-01');
  expect(await gate(repo)).toMatchObject(PASS);
}

async function passes(repo: Repo, command: string) {
  const { exit, stdout, stderr } = await start(['sh', '-c', command], repo.root, repo.env).done;
  expect(exit, stdout + stderr).toBe(0);
}

test.each([
  ['node --test', {}],
  ['vitest', { useTabs: true, singleQuote: true, semi: false, printWidth: 100 }],
  ['jest', { tabWidth: 4, trailingComma: 'none', arrowParens: 'avoid', printWidth: 60, bracketSpacing: false }],
])('Prettier and ESLint, with %s', async (script, options) => {
  const tools = scratchDir();
  execFileSync('npm', ['install', '--prefix', tools, 'prettier@3', 'eslint@9', '@eslint/js@9'], { env: npmEnv(tools) });
  const repo = makeRepo({
    'package.json': JSON.stringify({ type: 'module', scripts: { test: script, format: 'prettier -c .' } }),
    '.prettierrc': JSON.stringify(options),
    'eslint.config.js': "import js from '@eslint/js';\nexport default [js.configs.recommended];\n",
    'index.js':
      'export const stringify = (v) => JSON.stringify(v);\nexport const parse = (text) => JSON.parse(text);\n',
    '.gitignore': 'node_modules\n',
    'parts/a.sh': WRONG,
    'parts/b.sh': RIGHT,
  });
  symlinkSync(join(tools, 'node_modules'), repo.path('node_modules'));
  await passes(repo, 'node_modules/.bin/prettier -w .');
  repo.commit();
  await addEverything(repo);
  await passes(repo, 'node_modules/.bin/prettier -c . && node_modules/.bin/eslint --max-warnings 0 .');
});

test('Ruff, and flake8 on the generated test', async () => {
  const repo = makeRepo({
    'pyproject.toml':
      '[project]\nname = "shop"\nversion = "1"\n\n[tool.ruff]\nline-length = 100\n\n[tool.pytest.ini_options]\n',
    'shop.py': 'def shout(text):\n    return text.upper()\n',
    '.gitignore': '.venv\n',
    'parts/a.sh': WRONG,
    'parts/b.sh': RIGHT,
  });
  await passes(repo, '/usr/bin/python3 -m venv --without-pip .venv');
  await addEverything(repo);
  await passes(repo, 'ruff format --no-cache --check . && ruff check --no-cache . && flake8 tests');
});
