// Lends dependency folders to a disposable copy where no overlay can.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { isWithin } from '../core/paths.ts';
import type { LentFolder } from '../core/target.ts';

/** The files of a Python environment that name the project's path: its scripts and its editable installs. */
const NAMES_THE_PROJECT = /\/(bin\/[^/]+|[^/]+\.(pth|egg-link)|__editable__[^/]*\.py)$/;

/** Copies each lent folder in. Links and editable installs that led into `root` then lead into the copy. */
export function lendByCopy(root: string, { dir, lent }: { dir: string; lent: LentFolder[] }): void {
  const copyEntry = (from: string, to: string, kind: fs.Dirent | fs.Stats): void => {
    if (kind.isDirectory()) {
      fs.mkdirSync(to);
      for (const entry of fs.readdirSync(from, { withFileTypes: true }))
        copyEntry(join(from, entry.name), join(to, entry.name), entry);
    } else if (kind.isSymbolicLink()) {
      const link = fs.readlinkSync(from);
      fs.symlinkSync(isWithin(link, root) ? dir + link.slice(root.length) : link, to);
    } else if (kind.isFile()) {
      const moved = NAMES_THE_PROJECT.test(from) ? relocated(fs.readFileSync(from), root, dir) : undefined;
      if (moved === undefined) fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
      else fs.writeFileSync(to, moved, { mode: fs.statSync(from).mode });
    }
  };
  for (const { from, path } of lent) {
    const to = join(dir, path);
    if (!fs.existsSync(from) || !leadsInside(dir, dirname(to))) continue;
    fs.rmSync(to, { recursive: true, force: true });
    fs.mkdirSync(dirname(to), { recursive: true });
    copyEntry(from, to, fs.statSync(from));
  }
}

/** An earlier attempt of the turn may have left a link in the copy, and this runs outside the sandbox. */
function leadsInside(dir: string, path: string): boolean {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })) return leadsInside(dir, dirname(path));
  return fs.existsSync(path) && isWithin(fs.realpathSync(path), fs.realpathSync(dir));
}

function relocated(content: Buffer, root: string, dir: string): string | undefined {
  if (content.includes(0) || !content.includes(root)) return undefined;
  const [first = '', ...rest] = content.toString().split(root);
  return first + rest.map((after) => (/^[\w.-]/.test(after) ? root : dir) + after).join('');
}
