// What only a real Python can show.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { titlesFound, withCommand } from '../fuzz/project.ts';
import { doctor } from '../support/doctor.ts';
import { probe } from '../support/probe.ts';
import { makeRepo, repoAt } from '../support/repo.ts';

const like = (pattern) => expect.stringMatching(pattern);
const succeeds = (run: string) => ({ run, expect: { exit: 0 } });

test.each([
  ['a mistyped module', 'vacuous', [succeeds('python3 -m calc.typo')]],
  ["the program's own complaint", 'broke', [succeeds('python3 -m calc.read none.csv')]],
  ['a module that a first step insists on', 'broke', [{ run: 'test -d calc' }, succeeds('python3 -m calc.sum')]],
  ['a module that the rule asks for', 'broke', [succeeds('python3 -m calc.mean')]],
])('%s is %s', async (_, result, steps) => {
  const repo = makeRepo({ 'calc/__init__.py': 'ONE = 1\n', 'calc/read.py': 'import sys\nopen(sys.argv[1])\n' });
  expect(await probe(repo, { rule: { id: 'work', text: 'Add calc.mean.' }, steps })).toMatchObject({ result });
});

test('a stack trace breaks the rule, and refusing the file cleanly closes the record', async () => {
  const reader = 'import sys\nfor row in sys.stdin.read().splitlines()[1:]:\n    row.split(",")[1]\n';
  const repo = withCommand('python3 -S import.py', { 'import.py': reader });
  expect(await titlesFound(repo, 5, '--record')).toEqual([
    'my people.csv with a blank line at the end crashes the program',
  ]);
  const { stdout, stderr } = await repo.run('attack', '--tries', '5');
  expect(stdout).toMatch(/people.csv holds '.*\\n\\n'\n[^]*\n +exit 1\n/);
  expect(stderr).toContain(' 5 tries');
  repo.write({ 'import.py': reader.replace('row.split(",")[1]', '"," in row or sys.exit("Error: a short row")') });
  expect((await repo.run('replay', '--exploit', 'EXP-001', '--json')).json.status).toBe('closed');
});

test('a Python package must be installed as editable, not as a second copy', async () => {
  const repo = makeRepo({
    '.gitignore': '.venv\n',
    'proofhouse.yaml': 'checks: [test -d src]\n',
    'pyproject.toml': '',
    'src/shop/__init__.py': '',
  });
  const run = (...argv) => execFileSync(argv[0], argv.slice(1), { cwd: repo.root, encoding: 'utf8' }).trim();
  run('python3', '-m', 'venv', '--without-pip', '.venv');
  const site = repoAt(run('.venv/bin/python', '-c', 'import site; print(site.getsitepackages()[0])'), {});
  expect((await doctor(repo)).failed).toEqual({ imports: like(/shop is not found.*pip install -e/s) });
  site.write({ 'shop.pth': repo.path('src') });
  expect((await doctor(repo)).imports).toContain('shop from src/shop/__init__.py');
  site.write({ 'shop.pth': null, 'shop/__init__.py': '' });
  expect((await doctor(repo)).failed).toEqual({ imports: like(/site-packages.*pip install -e/s) });
});
