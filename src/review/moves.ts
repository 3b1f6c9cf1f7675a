// Source files that a change moved or renamed. One side's tests and calls must find them under the other side's name too.
import { posix } from 'node:path';
import type { Version } from '../core/types.ts';
import { hasRoomFor } from '../workspace/stage/shared-files.ts';
import type { FileEntry } from '../workspace/versions/manifest.ts';
import type { Workspace } from '../workspace/workspace.ts';

export type Move = [from: string, to: string];

/** Their runtimes load a module through a link. */
const MODULE = /(?<!\.d)\.([cm]?[jt]sx?|py)$/;
const LEAST_LIKENESS = 0.6;
const MAX_FILES = 200;

/** `paths` are the changed files of code. */
export function movesAmong(workspace: Workspace, base: Version, version: Version, paths: string[]): Move[] {
  const wordsOnlyIn = (own: Version, other: Version): [string, Set<string>][] =>
    paths
      .filter((path) => MODULE.test(path) && !workspace.store.load(other).has(path))
      .slice(0, MAX_FILES)
      .map((path) => [path, new Set(workspace.file(own, path)?.toString().match(/\w+/g))]);
  const gone = wordsOnlyIn(base, version);
  const added = gone.length > 0 ? wordsOnlyIn(version, base) : [];
  const pairs = gone.flatMap(([from, before]) =>
    added
      .filter(([to]) => posix.extname(to) === posix.extname(from))
      .map(([to, after]) => {
        const shared = [...before].filter((word) => after.has(word)).length;
        return { from, to, likeness: shared / (before.size + after.size - shared) };
      })
      .filter(({ likeness }) => likeness >= LEAST_LIKENESS),
  );
  const moves: Move[] = [];
  for (const { from, to } of pairs.toSorted((a, b) => b.likeness - a.likeness))
    if (!moves.some((move) => move[0] === from || move[1] === to)) moves.push([from, to]);
  return moves;
}

/** The version with a link at each name that it lacks, to the file under the name that it has. */
export function underBothNames(workspace: Workspace, version: Version, moves: Move[]): Version {
  const { store } = workspace;
  const manifest = store.load(version);
  const links = moves
    .map(([from, to]): Move => (manifest.has(from) ? [to, from] : [from, to]))
    .filter(([name]) => hasRoomFor(manifest, name))
    .map(([name, file]): [string, FileEntry] => {
      const target = posix.relative(`/${posix.dirname(name)}`, `/${file}`);
      return [name, { mode: '120000', blob: store.put(Buffer.from(target)) }];
    });
  return links.length > 0 ? workspace.derive(version, links) : version;
}
