// A version as folders that a box can mount. A version near one that is already written takes only a thin layer on it.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../core/digest.ts';
import { listFiles } from '../../core/files.ts';
import { isWithin, stepsTo } from '../../core/paths.ts';
import type { Version } from '../../core/types.ts';
import { remember } from '../../core/memo.ts';
import { changedPaths, foldersOf, only, type Manifest } from '../versions/manifest.ts';
import { importCommits, initRepository, type Import } from '../versions/repository.ts';
import { readFromDisk } from '../versions/snapshot.ts';
import { shelf, type Store } from '../versions/store.ts';
import { makeFolders, writeEntry } from '../versions/write-tree.ts';
import type { Workspace } from '../workspace.ts';
import { cachedFolder } from './cached-folder.ts';

/** Below this many files, a whole tree is as quick to write as a layer. */
const MIN_FILES_FOR_LAYERS = 200;
/** Each removed file is named on a command line in every run. */
const MAX_REMOVED = 200;

export interface Tree {
  layers: string[];
  /** Files of the lower layer that the version lacks, and the same as whole folders where it lacks those. */
  removed: string[];
  absent: string[];
}

export interface WholeTree {
  version: Version;
  manifest: Manifest;
  dir: Promise<string>;
}

export function treeOf(workspace: Workspace, version: Version): Promise<Tree> {
  const { store } = workspace;
  return remember(workspace.trees, version, async () => {
    const manifest = withoutProbeFolder(store.load(version));
    const whole = workspace.wholeTree;
    if (whole) {
      const changed = changedPaths(whole.manifest, manifest);
      const removed = changed.filter((path) => !manifest.has(path));
      if (changed.length * 4 < manifest.size && removed.length <= MAX_REMOVED) {
        const [files, absent] = [only(manifest, changed), wholeFolders(removed, manifest)];
        const lower = await whole.dir;
        const onto = { tree: treeId(lower), objects: join(lower, '.git/objects'), removed };
        return { layers: [lower, await layer(store, `${version}-${whole.version}`, files, onto)], removed, absent };
      }
    }
    const dir = layer(store, version, manifest);
    if (manifest.size >= MIN_FILES_FOR_LAYERS) workspace.wholeTree = { version, manifest, dir };
    return { layers: [await dir], removed: [], absent: [] };
  });
}

/** What to take out of a tree that has these files laid over it. They stay, even where the version lacks their folder. */
export function leaving(paths: string[], { absent, removed }: Omit<Tree, 'layers'>): string[] {
  const holdsOne = (dir: string): boolean => paths.some((path) => isWithin(path, dir));
  return absent.flatMap((dir) =>
    holdsOne(dir) ? removed.filter((path) => isWithin(path, dir) && !holdsOne(path)) : [dir],
  );
}

/** Writes files into an empty folder, with a repository of one commit. */
export async function checkOut(store: Store, files: Manifest, dir: string, onto?: Import['onto']): Promise<void> {
  initRepository(dir);
  makeFolders(files, dir);
  const each: Import['each'] = (path, entry, content) => writeEntry(`${dir}/${path}`, entry, content);
  const index = 'git read-tree HEAD && git rev-parse HEAD: > .git/tree';
  await importCommits(store, dir, [{ branch: 'main', files, onto, each }], index);
}

const treeId = (dir: string): string => fs.readFileSync(join(dir, '.git/tree'), 'utf8').trim();

function layer(store: Store, name: string, files: Manifest, onto?: Import['onto']): Promise<string> {
  const dir = shelf('trees', name);
  return cachedFolder(
    dir,
    (scratch) => checkOut(store, files, scratch, onto),
    () => holdsExactly(dir, files),
  );
}

/** A tree that another process wrote is hashed again before anything runs on it. */
function holdsExactly(dir: string, files: Manifest): boolean {
  const found = listFiles(dir).filter((path) => !path.startsWith('.git/'));
  const matches = (path: string): boolean => {
    const [file, entry] = [readFromDisk(dir, path), files.get(path)];
    return file !== undefined && file.mode === entry?.mode && sha256(file.content) === entry.blob.hash;
  };
  return found.length === files.size && fs.existsSync(join(dir, '.git/tree')) && found.every(matches);
}

/** `.probe/` is the probe's alone: a version could otherwise plant a module beside the probe's own files. */
function withoutProbeFolder(manifest: Manifest): Manifest {
  const kept = [...manifest.keys()].filter((path) => !isWithin(path, '.probe'));
  return kept.length === manifest.size ? manifest : only(manifest, kept);
}

function wholeFolders(removed: string[], manifest: Manifest): string[] {
  if (removed.length === 0) return [];
  const folders = foldersOf(manifest.keys());
  const highest = removed.flatMap((path) => stepsTo(path).find((step) => !folders.has(step)) ?? []);
  return [...new Set(highest)].filter((path) => !manifest.has(path));
}
