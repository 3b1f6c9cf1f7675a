// A change to a small project, reviewed with time for its mutants.
import { withEnvironment } from '../../src/core/environment.ts';
import { checkMutants } from '../../src/review/mutants/check-mutants.ts';
import { checkTests } from '../../src/review/tests/check-tests.ts';
import { changedPaths } from '../../src/workspace/versions/manifest.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { makeRepo, type Repo } from './repo.ts';

export const NODE_PROJECT = { 'package.json': '{"type":"module","scripts":{"test":"node --test"}}' };

/** A file of node:test tests, which can call the exports of `lib.js` as `lib.NAME`. */
export const nodeTests = (...bodies: string[]) =>
  [
    "import assert from 'node:assert/strict';",
    "import test from 'node:test';",
    "import * as lib from '../lib.js';",
    ...bodies.map((body, at) => `test('case ${at}', async () => { ${body} });`),
  ].join('\n');

export function changed(base: Record<string, string>, change: Record<string, string | null>) {
  const repo = makeRepo(base);
  repo.write(change);
  return repo;
}

/** Only the mutants of the working tree's change, in this process and with all the time that they need. */
export function mutantsOf(repo: Repo) {
  return withEnvironment(repo.env, async () => {
    const workspace = openWorkspace({ cwd: repo.root });
    const sides = { base: await workspace.at('HEAD'), version: workspace.snapshot() };
    const paths = changedPaths(workspace.store.load(sides.base), workspace.store.load(sides.version));
    const { side } = await checkTests(workspace, sides);
    const { mutants, findings } = await checkMutants(workspace, { ...sides, paths }, side!, Infinity);
    return { places: mutants.places, ...told(mutants.figure, findings) };
  });
}

export async function reviewed(repo: Repo, ...flags: string[]) {
  const { json } = await repo.run('review', '--base', 'HEAD', '--seconds', '200', '--json', ...flags);
  return { ...json, ...told(json.examined.mutants, json.findings) };
}

function told(mutants: any, findings: any[]) {
  const untested = findings.filter(({ kind }) => kind === 'untested-change');
  return {
    mutants,
    survivors: mutants.survivors.map(({ line, from, to }) => `${line}: ${from} → ${to}`),
    asked: untested.flatMap(({ places = [] }) => places.map(({ name }) => name)),
    noted: untested.filter(({ level }) => level === 'note').map(({ title }) => title),
  };
}
