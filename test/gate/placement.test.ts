import { expect, test } from 'vitest';
import * as YAML from 'yaml';
import { githubWorkflow } from '../../src/gate/workflow.ts';
import {
  cloneOf,
  CONFIG,
  failsWith,
  findAndFix,
  gate,
  PASS,
  probeFile,
  probeOf,
  sharedLedger,
  WRONG,
} from '../support/ledger.ts';
import { makeRepo } from '../support/repo.ts';

const project = sharedLedger();

test('a sparse checkout without the ledger is refused by name, and the command that it gives works', async () => {
  const repo = cloneOf(await project(), '--sparse');
  repo.git('sparse-checkout', 'set', 'parts');
  repo.write({ 'parts/b.sh': WRONG });
  const recorded = await repo.run('probe', probeFile(repo, probeOf('b')), '--record');
  expect([recorded.exit, (await repo.run('generate-tests')).exit]).toEqual([2, 2]);
  expect(repo.git('status', '--porcelain')).toBe('?? parts/b.sh');
  expect(await gate(repo)).toMatchObject({ verdict: 'error', codes: ['sparse-checkout'] });
  repo.git(.../"git (sparse-checkout [^"]+)"/.exec(recorded.stderr)![1]!.split(' '));
  expect(await gate(repo)).toMatchObject({ ...PASS, exploits: [{ id: 'EXP-001' }] });
});

test('a committed record keeps its id while its file is gone', async () => {
  const repo = await project();
  repo.git('rm', '-q', 'exploits/EXP-001.json');
  expect(await findAndFix(repo, 'b')).toBe('EXP-002');
});

test('a record outside the ledger fails, unless it is a copy, no record, or another project’s', async () => {
  const repo = await project();
  const copy = repo.read('exploits/EXP-001.json');
  const other = copy.replace('wrong word', 'other word');
  repo.write({
    'docs/EXP-001.json': copy,
    'lab/EXP-001.json': '{}',
    'demo/proofhouse.yaml': CONFIG,
    'demo/exploits/EXP-001.json': other,
  });
  expect(await gate(repo)).toMatchObject(PASS);
  repo.write({ 'old/EXP-001.json': other });
  const problems = [{ file: 'old/EXP-001.json', message: expect.stringContaining('exploits/EXP-002.json') }];
  expect(await gate(repo)).toMatchObject({ ...failsWith('stranded-record'), problems });
  repo.commit();
  repo.git('sparse-checkout', 'set', 'parts', 'exploits', 'tests');
  expect(await gate(repo)).toMatchObject({ problems });
});

test('the workflow checks out submodules and LFS files where the project has them', () => {
  const inputs = (files: Record<string, string>) =>
    YAML.parse(githubWorkflow(makeRepo(files).root).text).jobs.gate.steps[0].with;
  const plain = inputs({ 'a.bin': 'a' });
  expect(Object.keys(plain)).toEqual(['path', 'fetch-depth', 'persist-credentials']);
  const files = { '.gitmodules': '', 'art/.gitattributes': '*.bin filter=lfs\n', 'art/a.bin': 'a' };
  expect(inputs(files)).toEqual({ ...plain, submodules: 'recursive', lfs: true });
});
