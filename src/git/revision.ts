// The files of one commit. git serves an overwritten object without complaint, so every object is hashed again here.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { PolicySource } from '../config/project.ts';
import { git, readObjects, treeRows } from './git.ts';

/** `read` follows links inside the commit, as reading a checkout would. */
export interface Revision extends PolicySource {
  commit: string;
  /** The content of each file directly in a folder, by name, in one call to git. */
  readFolder(dir: string): Map<string, Buffer>;
}

const LINK = '120000';
const MAX_LINKS = 16;

export function openRevision(root: string, commit: string): Revision {
  const top = /^tree (\w+)/.exec(readObjects(root, [commit])[0]?.content.toString() ?? '')?.[1] ?? commit;
  const files = new Map<string, { mode: string; id: string }>();
  const trees = new Set([top]);
  for (const { mode, type, id, path } of treeRows(git(root, ['ls-tree', '-r', '-t', '-z', '--full-tree', top]))) {
    if (type === 'tree') trees.add(id);
    if (type === 'blob') files.set(path, { mode, id });
  }
  readObjects(root, [...trees]);

  const contents = new Map<string, Buffer | undefined>();
  const content = (id: string): Buffer | undefined =>
    contents.get(id) ?? contents.set(id, readObjects(root, [id])[0]?.content).get(id);
  const follow = (path: string, links = 0): string => {
    const parts = path.split('/');
    for (let length = 1; length <= parts.length && links < MAX_LINKS; length++) {
      const file = files.get(parts.slice(0, length).join('/'));
      if (file?.mode !== LINK) continue;
      return follow(
        posix.join(...parts.slice(0, length - 1), String(content(file.id)), ...parts.slice(length)),
        links + 1,
      );
    }
    return path;
  };
  const read = (path: string): Buffer | undefined => {
    const file = files.get(follow(posix.normalize(path)));
    return file && file.mode !== LINK ? content(file.id) : undefined;
  };

  return {
    commit,
    read,
    glob(pattern) {
      const { base, isGlob } = picomatch.scan(pattern);
      if (!isGlob) return read(base) ? [base] : [];
      const real = follow(base);
      const below = [...files.keys()].filter((path) => base === '' || path.startsWith(`${real}/`));
      const isMatch = picomatch(pattern, { dot: true });
      return below
        .map((path) => base + path.slice(real.length))
        .filter((path) => isMatch(path))
        .toSorted();
    },
    readFolder(dir) {
      const real = follow(posix.normalize(dir));
      const inside = [...files].filter(([path]) => posix.dirname(path) === real);
      const objects = readObjects(
        root,
        inside.map(([, { id }]) => id),
      );
      return new Map(inside.map(([path], at) => [posix.basename(path), objects[at]?.content ?? Buffer.alloc(0)]));
    },
  };
}
