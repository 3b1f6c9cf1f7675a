// A box is one sandboxed, throwaway view of a project. This file says what goes in one; each sandbox then builds it.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { MachineError } from '../core/errors.ts';
import { removeTree } from '../core/files.ts';
import { isWithin } from '../core/paths.ts';
import { runProcess, type Launch } from './process.ts';

/** A folder that a box may write, and whose changes are thrown away. */
export interface Layered {
  /** Where it appears. */
  at: string;
  /** Host folders, bottom first. */
  layers: string[];
}

export interface Box {
  /** The project's own path. */
  root: string;
  /** What appears at `root`: layers, or a host folder that keeps what is written. */
  tree: { layers: string[] } | { keep: string };
  /** A host folder to be the home folder and keep what is written. Otherwise it is empty and thrown away. */
  home?: string;
  lent: Layered[];
  /** Host paths that appear where they are. */
  readOnly: string[];
  writable: string[];
  /** Root-relative paths that the layers hold and the box must not. */
  absent: string[];
  env: Record<string, string>;
  /** The folder of proofhouse's own programs, which the box finds at `$PROOFHOUSE_TOOLS`. */
  tools: string;
  network: boolean;
  /** It does not run as user 0, whom PostgreSQL refuses. */
  isUnprivileged?: boolean;
  /** A second version, at a path of its own. `lent` is relative to that, and `env` is as it would be at `root`. */
  base?: { layers: string[]; lent: Layered[]; absent: string[]; env: Record<string, string> };
}

/** A box made ready to start. */
export interface Built {
  /** `argv` is the prefix that runs a command inside. */
  launch: Launch;
  /** Where the project's root and the folder of pipes are, seen from inside. */
  root: string;
  pipes: string;
  base?: string;
  /** Its folder for temporary files, where that is one of the machine's. */
  tmp?: string;
  /** Whether the first process is a PID namespace's, so that all others end with it. It is reported on descriptor 3. */
  namespace: boolean;
}

/** Copies layers into one real folder, where there are no overlays. */
export async function flatten(layers: string[], dir: string): Promise<void> {
  fs.mkdirSync(dir, { recursive: true });
  for (const [index, layer] of layers.entries()) {
    if (index > 0) clearWay(layer, dir);
    // macOS clones files, but only within one volume, and not on every file system.
    const clones = process.platform === 'darwin' && fs.statSync(layer).dev === fs.statSync(dir).dev;
    const copy = (flags: string) => runProcess({ argv: ['/bin/cp', flags, `${layer}/.`, dir], env: {} });
    const cloned = clones ? await copy('-pRc') : undefined;
    if (cloned?.exit === 0) continue;
    if (cloned) clearWay(layer, dir);
    const { exit, stderr } = await copy('-pPR');
    if (exit !== 0) throw new MachineError('copy-failed', `Cannot copy ${layer}: ${stderr.toString().trim()}`);
  }
}

/** `cp` would write through a link that an upper layer replaces. */
function clearWay(layer: string, dir: string): void {
  for (const entry of fs.readdirSync(layer, { withFileTypes: true })) {
    const path = join(dir, entry.name);
    const merges = entry.isDirectory() && fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
    if (merges) clearWay(join(layer, entry.name), path);
    else removeTree(path);
  }
}

/** The variables that list folders, with those below `from` moved to `to`. */
export function movedPaths(env: Record<string, string>, from: string, to: string): Record<string, string> {
  const moved = (dir: string): string => (isWithin(dir, from) ? to + dir.slice(from.length) : dir);
  const listings = Object.entries(env).filter(([name]) => name === 'PATH' || name === 'PYTHONPATH');
  return Object.fromEntries(listings.map(([name, value]) => [name, value.split(':').map(moved).join(':')]));
}

/** Writes files below a folder that holds no links. */
export function writeFiles(dir: string, files: Record<string, string | Uint8Array>): void {
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(dir, path)), { recursive: true });
    const isScript = Buffer.from(content.slice(0, 2)).toString() === '#!';
    fs.writeFileSync(join(dir, path), content, { mode: isScript ? 0o755 : 0o644 });
  }
}
