// Go and Cargo keep packages outside the project, so only they can tell whether this machine has a version's.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { shellWord } from '../../core/text.ts';
import type { Version } from '../../core/types.ts';
import { LANGUAGES } from '../../ecosystems/ecosystems.ts';
import { isSample } from '../../ecosystems/language.ts';
import { sandbox } from '../../sandbox/sandbox.ts';
import { withSession } from '../../sandbox/session.ts';
import { parentOf } from '../versions/manifest.ts';
import type { Workspace } from '../workspace.ts';
import { bareBox } from './bare-box.ts';
import { packageCaches } from './installed.ts';
import { treeOf } from './tree.ts';

const ASK_MS = 120_000;

/** The commands that fill the package caches for a version. None, where the machine's will do. */
export async function fetchesFor(workspace: Workspace, version: Version): Promise<string[]> {
  const manifest = workspace.store.load(version);
  const tops = [...manifest.keys()].filter((path) => path.split('/').length <= 2 && !isSample(path));
  const steps = Object.values(LANGUAGES).flatMap(({ caches }) => {
    const fetch = caches?.fetch;
    const declares = (path: string): boolean =>
      basename(path) === caches?.manifest && fetch?.declares.test(String(workspace.file(version, path))) === true;
    return fetch ? tops.filter(declares).map((path) => ({ cwd: parentOf(path), ...fetch })) : [];
  });
  // Only mounts can lend a cache.
  if (steps.length === 0 || sandbox().name !== 'bubblewrap') return [];
  const { layers, absent } = await treeOf(workspace, version);
  const lent = packageCaches(manifest).flatMap((at) => (existsSync(at) ? [{ at, layers: [at] }] : []));
  const box = { ...bareBox(workspace), tree: { layers }, absent, lent };
  const lacks = await withSession(box, {}, workspace.signal, async (session) => {
    for (const { cwd, isNeeded } of steps) {
      const { exit } = await session.run({ command: isNeeded, cwd }, ASK_MS);
      if (exit !== 1) return exit === 0;
    }
    return false;
  });
  // What is fetched stands in for the machine's cache, so it must hold every folder's packages.
  return lacks ? steps.map(({ cwd, command }) => `(cd ${shellWord(`./${cwd}`)} && ${command})`) : [];
}
