// Policy and the ledger are sealed around each turn: whatever the turn does to them is put back.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { readSection, withoutSection, withSection } from '../config/changelog-section.ts';
import { CONFIG_FILE } from '../config/config.ts';
import { isOwnFile, unlessNone } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import { systemCode } from '../core/errors.ts';
import { listFiles, readIfPresent, writeAtomic } from '../core/files.ts';
import { foldersAbove, isWithin } from '../core/paths.ts';

type Item = { link: string } | { base64: string; mode: number };

interface Seal {
  format: 1;
  files: Record<string, Item>;
  /** The real folders above those files. */
  folders: string[];
  section?: string;
}

export interface Sealed {
  project: Project;
  /** Root-relative. Asked again after a turn, to find what it added. */
  policyFiles: () => string[];
  runDir: string;
}

const sealFile = (runDir: string): string => join(runDir, 'seal.json');

export function seal(sealed: Sealed): void {
  const { root } = sealed.project;
  const files: Record<string, Item> = {};
  for (const path of sealedPaths(sealed)) {
    const item = itemAt(join(root, path));
    if (item) files[path] = item;
  }
  const folders = [...new Set(Object.keys(files).flatMap(foldersAbove))].filter((dir) =>
    lstat(join(root, dir))?.isDirectory(),
  );
  const changelog = readChangelog(sealed.project);
  const content: Seal = { format: 1, files, folders: folders.toSorted(), section: changelog && readSection(changelog) };
  writeAtomic(sealFile(sealed.runDir), JSON.stringify(content));
}

const readSeal = (runDir: string): Seal => JSON.parse(fs.readFileSync(sealFile(runDir), 'utf8')) as Seal;

/** What differs from the seal in a way that could make a verdict kinder. A new record, with its files, cannot. */
export function changedSinceSeal(sealed: Sealed): string[] {
  const { root, config } = sealed.project;
  const { files } = readSeal(sealed.runDir);
  const policy = sealed.policyFiles();
  const judges = (path: string): boolean =>
    // The run keeps the config that it started with.
    path !== CONFIG_FILE &&
    (policy.includes(path) ||
      isWithin(path, join(config.exploits, 'events')) ||
      (Object.hasOwn(files, path) && /(^|\/)EXP-\d+\.json$/.test(path)));
  return [...new Set([...Object.keys(files), ...sealedPaths(sealed)])].filter(
    (path) => judges(path) && JSON.stringify(itemAt(join(root, path))) !== JSON.stringify(files[path]),
  );
}

/** Puts back what differs from the seal, after copying it into `keepDir`. Gives the paths that it put back. */
export function unseal(sealed: Sealed, keepDir: string): string[] {
  const { root } = sealed.project;
  const { files, folders, section } = readSeal(sealed.runDir);
  const changed = new Set<string>();
  const takeOut = (path: string): void => {
    keepCopy(join(root, path), join(keepDir, path));
    fs.rmSync(join(root, path), { recursive: true, force: true });
    changed.add(path);
  };

  // A folder that was swapped for a link would send the writes below somewhere else.
  for (const dir of folders) if (lstat(join(root, dir))?.isDirectory() === false) takeOut(dir);
  for (const [path, item] of Object.entries(files)) {
    const file = join(root, path);
    if (JSON.stringify(itemAt(file)) === JSON.stringify(item)) continue;
    takeOut(path);
    fs.mkdirSync(dirname(file), { recursive: true });
    if ('link' in item) fs.symlinkSync(item.link, file);
    else writeAtomic(file, Buffer.from(item.base64, 'base64'), item.mode);
  }
  for (const path of sealedPaths(sealed)) {
    if (Object.hasOwn(files, path) || !lstat(join(root, path))) continue;
    takeOut(foldersAbove(path).find((dir) => isNewLink(root, dir, files)) ?? path);
  }

  const changelog = readChangelog(sealed.project);
  const path = unlessNone(sealed.project.config.changelog);
  if (path !== undefined && (changelog && readSection(changelog)) !== section) {
    const restored = section === undefined ? changelog && withoutSection(changelog) : withSection(changelog, section);
    keepCopy(join(root, path), join(keepDir, path));
    if (restored) writeAtomic(join(root, path), restored);
    else fs.rmSync(join(root, path));
    changed.add(path);
  }
  return [...changed];
}

/** Copies a file, link or folder out of the user's tree, if there is one. */
export function keepCopy(from: string, to: string): void {
  const stat = lstat(from);
  if (!stat || !(stat.isFile() || stat.isSymbolicLink() || stat.isDirectory())) return;
  fs.mkdirSync(dirname(to), { recursive: true });
  fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
}

function sealedPaths({ project: { root, config }, policyFiles }: Sealed): string[] {
  const below = (dir: string | undefined): string[] => {
    if (dir === undefined) return [];
    return dir === '.' ? fs.readdirSync(root) : listFiles(join(root, dir)).map((path) => `${dir}/${path}`);
  };
  const content = (path: string): Buffer =>
    (lstat(join(root, path))?.isFile() && readIfPresent(join(root, path))) || Buffer.alloc(0);
  const own = [config.exploits, unlessNone(config.tests), config.evidence, config.ratifications]
    .flatMap(below)
    // What only takes a receipt's name is put back too.
    .filter((path) => path.endsWith('.sigstore.json') || isOwnFile(config, path, () => content(path)));
  return [...new Set([...policyFiles(), ...own, ...(config.exploits === '.' ? [] : below(config.exploits))])];
}

/** A link where the seal knew of nothing: removing a file through it would remove it from somewhere else. */
function isNewLink(root: string, dir: string, files: Seal['files']): boolean {
  return (
    lstat(join(root, dir))?.isSymbolicLink() === true && !Object.keys(files).some((path) => path.startsWith(`${dir}/`))
  );
}

function readChangelog({ root, config }: Project): Buffer | undefined {
  const path = unlessNone(config.changelog);
  return path === undefined ? undefined : readIfPresent(join(root, path));
}

function itemAt(file: string): Item | undefined {
  const stat = lstat(file);
  if (stat?.isSymbolicLink()) return { link: fs.readlinkSync(file) };
  return stat?.isFile()
    ? { base64: readIfPresent(file)?.toString('base64') ?? '', mode: stat.mode & 0o777 }
    : undefined;
}

function lstat(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (systemCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}
