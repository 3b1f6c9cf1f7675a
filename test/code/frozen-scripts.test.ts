// Tests that are reached through make or a package script, and the scripts themselves.
import { expect, test } from 'vitest';
import { freezing } from '../../src/probe/freeze.ts';
import { putBackInMakefile } from '../../src/probe/makefile.ts';
import { probeFile } from '../support/ledger.ts';
import { probe, replay } from '../support/probe.ts';
import { makeRepo } from '../support/repo.ts';
import { open } from '../support/versions.ts';

const MAKEFILE = `RUN = sh
SUITE := tests/b.sh
SOURCES = lib.sh tests/c.sh
.PHONY: all test
all: build test
build:
\tcp lib.sh out.sh
test: build unit
\t@$(RUN) \\
\t  tests/a.sh

unit: ; $(RUN) $(SUITE)
joined: $(SOURCES)
\tcat $^ > $@
deep:
\t$(MAKE) -C sub check
round: again
again: round
\tnpm run round
`;

test('what a probe freezes through scripts', async () => {
  const scripts = {
    pretest: 'npm run build',
    test: 'make unit',
    build: 'cp tests/c.sh out',
    start: 'sh lib.sh',
    round: 'make round',
  };
  const target = open(
    makeRepo({
      Makefile: MAKEFILE,
      'package.json': JSON.stringify({ scripts }),
      'sub/Makefile': 'check:\n\tsh x_test.py\n',
      ...Object.fromEntries(
        ['lib.sh', 'tests/a.sh', 'tests/b.sh', 'tests/c.sh', 'tests/a b.sh', 'sub/x_test.py'].map((path) => [path, '']),
      ),
    }),
  );
  const version = await target.snapshot();
  const frozenBy = (run: string) => {
    const { frozen = {}, frozenScripts = {} } = freezing(target.project, { steps: [{ run }] }, version).probe;
    return [...Object.keys(frozen), ...Object.values(frozenScripts).flatMap(Object.keys)].toSorted().join(' ');
  };
  const cases = {
    'make test': '$(SUITE) test tests/a.sh tests/b.sh unit',
    make: '$(SUITE) all test tests/a.sh tests/b.sh unit',
    'make -s -j 2 unit': '$(SUITE) tests/b.sh unit',
    'make deep': 'check deep sub/x_test.py',
    'make --directory=sub': 'check sub/x_test.py',
    'make joined': 'tests/c.sh',
    'make build': '',
    'make round': '',
    'npm test': '$(SUITE) test tests/b.sh tests/c.sh unit',
    'npm start -- tests/a.sh': 'tests/a.sh',
    'sh "tests/a b.sh" # not tests/a.sh\nsh tests/b.sh ${': 'tests/a b.sh tests/b.sh',
  };
  expect(Object.fromEntries(Object.keys(cases).map((run) => [run, frozenBy(run)]))).toEqual(cases);
});

const RULE = { test: 'test: unit\n\tsh tests/a.sh\n' };

test.each([
  ['X = é\ntest: new unit\n\tsh tests/a.sh\nother:\n\ttrue\n', RULE, undefined],
  ['test: unit\n\ttrue\nother:\n', RULE, 'test: unit\n\tsh tests/a.sh\n\nother:\n'],
  ['test: new ; true', RULE, 'test: new unit\n\tsh tests/a.sh\n'],
  ['test other:\n\ttrue', RULE, 'test: unit\n\tsh tests/a.sh\nother:\n\ttrue\n'],
  ['other:', RULE, 'other:\ntest: unit\n\tsh tests/a.sh\n\n'],
  ['T = tests/a.sh\nT :=\n', { '$(T)': 'T = tests/a.sh' }, 'T = tests/a.sh\nT = tests/a.sh\n'],
])('the Makefile %j gets its rule back', (now, kept, restored) => {
  expect(putBackInMakefile(Buffer.from(now), kept).toString()).toBe(restored ?? now);
});

test('neither an emptied test nor a rewritten script closes a record, and a repair that changes the package does', async () => {
  const manifest = (script: string, more = {}) => JSON.stringify({ name: 'x', scripts: { test: script }, ...more });
  const repo = makeRepo({
    'package.json': manifest('sh tests/add.sh'),
    'lib.sh': 'echo 4',
    'tests/add.sh': 'sh lib.sh | grep 3',
  });
  const steps = [{ run: 'npm test', expect: { exit: 0 } }];
  expect(await probe(repo, steps, '--record')).toMatchObject({ frozen: ['tests/add.sh', 'package.json#test'] });
  repo.write({ 'tests/add.sh': '', 'package.json': manifest('true') });
  expect(await replay(repo)).toMatchObject({ status: 'open', observed: expect.stringContaining('package.json') });
  repo.write({ 'lib.sh': 'echo $npm_package_version', 'package.json': manifest('true', { version: '3.0.0' }) });
  expect((await replay(repo)).status).toBe('closed');

  repo.write({ 'tests/sum.sh': 'sh lib.sh | grep 3', 'package.json': manifest('sh tests/sum.sh') });
  const shown = probeFile(repo, (await repo.run('ledger', 'show', '1', '--json')).json.probe);
  await repo.run('ledger', 'supersede', '1', '--reason', 'Moved', '--probe', shown);
  const { json } = await repo.run('ledger', 'show', '1', '--json');
  expect(json.probe.frozenScripts).toEqual({ 'package.json': { test: 'sh tests/sum.sh' } });
});
