// A project's own program folders come first on PATH, so a change could put a `node` there that only exits 0.
import { readlinkSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { entriesOf } from '../../core/files.ts';
import type { Manifest } from '../versions/manifest.ts';
import type { Store } from '../versions/store.ts';
import type { Installed } from './installed.ts';

const MACHINES_OWN = new Set(
  `node nodejs npm npx yarn pnpm bun deno sh bash dash zsh env git make go cargo rustc java ruby perl php cc gcc g++
   awk cat cmp curl cut diff find grep head jq ls sed sort tail tee test timeout tr wc xargs`.split(/\s+/),
);
const PYTHON = /^python[\d.]*$/;
const IN_PROGRAM_FOLDER = /(^|\/)(node_modules\/\.bin|\.?venv\/bin)\/[^/]+$/;
/** A link in place of one of these folders would put any of the version's files on PATH. */
const PROGRAM_FOLDER = /(^|\/)(node_modules(\/\.bin)?|\.?venv(\/bin)?)$/;

/** The paths, in a version or in what it is lent, that would stand in for a program of the machine. */
export function shimsIn(store: Store, manifest: Manifest, lent: Installed[]): string[] {
  const shims: string[] = [];
  for (const [path, { mode, blob }] of manifest) {
    if (!path.includes('node_modules') && !path.includes('venv')) continue;
    const link = mode === '120000' ? store.read(blob).toString() : undefined;
    if (
      IN_PROGRAM_FOLDER.test(path)
        ? isShim(path, link)
        : link !== undefined && PROGRAM_FOLDER.test(path) && !isAbsolute(link)
    )
      shims.push(path);
  }
  for (const { path, from, ecosystem } of lent) {
    const bin = ecosystem === 'node' ? '.bin' : 'bin';
    for (const entry of ecosystem === 'other' ? [] : entriesOf(join(from, bin))) {
      const isInterpreter = ecosystem === 'python' && PYTHON.test(entry.name);
      const link =
        entry.isSymbolicLink() && PYTHON.test(entry.name) ? readlinkSync(join(from, bin, entry.name)) : undefined;
      if (!isInterpreter && isShim(`${path}/${bin}/${entry.name}`, link)) shims.push(`${path}/${bin}/${entry.name}`);
    }
  }
  return [...new Set(shims)];
}

function isShim(path: string, link: string | undefined): boolean {
  if (!PYTHON.test(basename(path))) return MACHINES_OWN.has(basename(path));
  // A virtual environment's interpreter is a link to the machine's, or to its neighbour.
  return link === undefined || !PYTHON.test(isAbsolute(link) ? basename(link) : link);
}
