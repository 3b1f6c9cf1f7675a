// A change to a small project, reviewed with time for its mutants.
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

export async function reviewed(repo: Repo, ...flags: string[]) {
  const { json } = await repo.run('review', '--base', 'HEAD', '--seconds', '200', '--json', ...flags);
  const untested = json.findings.filter(({ kind }) => kind === 'untested-change');
  const { mutants } = json.examined;
  return {
    ...json,
    mutants,
    survivors: mutants?.survivors.map(({ line, from, to }) => `${line}: ${from} → ${to}`),
    asked: untested.flatMap(({ places = [] }) => places.map(({ name }) => name)),
    noted: untested.filter(({ level }) => level === 'note').map(({ title }) => title),
  };
}
