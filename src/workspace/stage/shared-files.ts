// Single files that git ignores and the config's `share` names, such as a generated `_version.py`.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { digestOf } from '../../core/digest.ts';
import { isWithin, stepsTo } from '../../core/paths.ts';
import type { LentFolder } from '../../core/target.ts';
import { foldersOf, type Manifest } from '../versions/manifest.ts';
import { shelf } from '../versions/store.ts';
import { cachedFolder } from './cached-folder.ts';
import { leaving, type Tree } from './tree.ts';

/** Whether a version has nothing of its own at a path, and no file or link on the way to it. */
export function hasRoomFor(manifest: Manifest, path: string): boolean {
  return !stepsTo(path).some((step) => manifest.has(step)) && !foldersOf(manifest.keys()).has(path);
}

/** A link may lead to another file of the project, but neither out of it nor into its repository. */
export function staysInProject(root: string, real: string): boolean {
  return isWithin(real, root) && !real.slice(root.length).split('/').includes('.git');
}

/** The tree with a layer of these files on top. A mount of each would need overlays, or let a probe write the user's. */
export async function withFiles(tree: Tree, files: LentFolder[]): Promise<Tree> {
  if (files.length === 0) return tree;
  const stamps = files.map(({ path, from }) => {
    const { ino, size, ctimeMs } = fs.statSync(from);
    return [path, from, ino, size, ctimeMs];
  });
  const layer = await cachedFolder(shelf('trees', digestOf(stamps)), async (dir) => {
    for (const { path, from } of files) {
      fs.mkdirSync(dirname(join(dir, path)), { recursive: true });
      fs.copyFileSync(from, join(dir, path), fs.constants.COPYFILE_FICLONE);
    }
  });
  const paths = files.map(({ path }) => path);
  const removed = tree.removed.filter((gone) => !paths.some((path) => isWithin(path, gone)));
  return { layers: [...tree.layers, layer], removed, absent: leaving(paths, tree) };
}
