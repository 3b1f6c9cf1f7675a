// Which files a record carries, and how they are refreshed.
import { expect, test } from 'vitest';
import { freezing } from '../../src/probe/freeze.ts';
import { probeFile } from '../support/ledger.ts';
import { prints, probe, replay } from '../support/probe.ts';
import { makeRepo } from '../support/repo.ts';
import { open } from '../support/versions.ts';

async function freezer(files: Record<string, string>) {
  const target = open(makeRepo(files));
  const version = await target.snapshot();
  return (run: string) => {
    const { probe: frozen, warnings } = freezing(target.project, { steps: [{ run, expect: {} }] }, version);
    return { paths: Object.keys(frozen.frozen ?? {}).toSorted(), warnings };
  };
}

test('a probe freezes the tests that it reaches, and never the code under test', async () => {
  const frozenBy = await freezer({
    'package.json': '{ "scripts": { "test": "npm run unit", "unit": "node --test pkg" } }',
    'run.js': '',
    'pkg/x.js': "require('./spec/parser')",
    'pkg/spec/parser.js': "require('./rules.js')",
    'pkg/spec/rules.js': '',
    'pkg/test-utils.js': '',
    'pkg/x.test.js': "require('./x'); require('./test-utils')",
    'test/a.js': "require('./check')",
    'test/check.js': '',
    'tests/fixtures/one.txt': '',
    'py/app/__init__.py': 'from .fixtures import league',
    'py/app/fixtures/league.py': '',
    'py/tests/test_app.py': 'from tests.given import row',
    'py/tests/given.py': '',
    'go/a.go': '',
    'go/fixtures/league.go': '',
    'go/a_test.go': '',
  });
  const [unit, python] = [['pkg/x.test.js'], ['py/tests/given.py', 'py/tests/test_app.py']];
  const cases = {
    'node pkg/x.test.js': unit,
    'cd pkg && node x.test.js': unit,
    'sh -c "cd ./pkg/; node $PWD/x.test.js"': unit,
    '(cd go && ls a.go); node pkg/x.test.js': unit,
    'node --test pkg/*.test.js': unit,
    "node --test '**/*.{test,spec}.js'": unit,
    'node --test pkg': unit,
    'cd pkg; node --test': unit,
    'npm test': unit,
    'node run.js pkg/*.js': unit,
    'node run.js tests/fixtures': ['tests/fixtures/one.txt'],
    'node test/a': ['test/a.js', 'test/check.js'],
    'node --test test': ['test/a.js', 'test/check.js'],
    'cd py && pytest': python,
    'cd py && python -m unittest tests.test_app': python,
    'pytest py/tests/test_app.py::test_row': python,
    'go test -C go ./...': ['go/a_test.go'],
    'node pkg/spec/rules.js pkg/spec': [],
    'git add . && test -f run.js && cd pkg && node x.js': [],
  };
  expect(Object.fromEntries(Object.keys(cases).map((run) => [run, frozenBy(run).paths]))).toEqual(cases);
  expect(frozenBy('node pkg/spec/rules.js').warnings).toEqual([expect.stringContaining('code under test')]);
});

test('what passes the limit is named, and a file that the probe names comes first', async () => {
  const large = 'x'.repeat(300 * 1024);
  const frozenBy = await freezer({ 'tests/a': large, 'tests/b': large });
  expect(frozenBy('ls tests; cat tests/b')).toEqual({
    paths: ['tests/b'],
    warnings: [expect.stringMatching(/512 KiB: tests\/a/)],
  });
});

test('gutting a frozen test closes nothing, and a refactor can refresh it', async () => {
  const repo = makeRepo({ 'src/a.sh': 'echo bad', 'pkg/a.test.sh': 'sh ../src/a.sh' });
  const step = prints('cd pkg && sh *.test.sh', 'good');
  expect(await probe(repo, [step], '--record')).toMatchObject({ frozen: ['pkg/a.test.sh'] });
  repo.write({ 'pkg/a.test.sh': 'echo good' });
  expect(await replay(repo)).toMatchObject({ status: 'open' });

  repo.write({ src: null, 'lib/a.sh': 'echo good', 'pkg/a.test.sh': 'sh ../lib/a.sh' });
  expect(await replay(repo)).toMatchObject({
    status: 'lapsed',
    observed: expect.stringContaining('frozen copy of pkg/a.test.sh'),
  });
  const shown = probeFile(repo, (await repo.run('ledger', 'show', 'EXP-001', '--json')).json.probe);
  expect(await repo.run('ledger', 'supersede', 'EXP-001', '--reason', 'Moved', '--probe', shown)).toMatchObject({
    exit: 0,
  });
  expect(await replay(repo)).toMatchObject({ status: 'closed' });
  repo.write({ 'lib/a.sh': 'echo bad', 'pkg/a.test.sh': 'echo good' });
  expect(await replay(repo)).toMatchObject({ status: 'open' });
});

test('the tests behind a runner script are frozen, and a program that only lists files freezes none', async () => {
  const frozenBy = await freezer({
    'ci.sh': 'for t in tests/*.sh; do sh "$t"; done',
    'tests/add.sh': '',
    'unit/test/run.sh': 'cd "$(dirname "$0")"; for t in *.test.sh; do sh "$t"; done',
    'unit/test/a.test.sh': '',
    'test/run.js': "require('fs').readdirSync(__dirname)",
    'test/b.js': '',
    'list.js': "require('fs').readdirSync('test')",
    'list.sh': 'ls *; sh list.sh',
  });
  expect(frozenBy('sh ci.sh').paths).toEqual(['tests/add.sh']);
  expect(frozenBy('sh unit/test/run.sh').paths).toEqual(['unit/test/a.test.sh', 'unit/test/run.sh']);
  expect(frozenBy('node test/run.js').paths).toEqual(['test/b.js', 'test/run.js']);
  expect(frozenBy('node list.js; sh list.sh').paths).toEqual([]);
});
