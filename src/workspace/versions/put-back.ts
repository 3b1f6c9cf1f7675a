// Undoes a try in the user's tree. It may destroy only what `after` holds, so that nothing is lost for good.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { readSection, withoutSection, withSection } from '../../config/changelog-section.ts';
import { unlessNone } from '../../config/own-files.ts';
import { encodeNames } from '../../core/file-names.ts';
import { listFiles, writeAtomic } from '../../core/files.ts';
import { home } from '../../core/home.ts';
import { stepsTo } from '../../core/paths.ts';
import type { Version } from '../../core/types.ts';
import { withScratch } from '../../sandbox/scratch.ts';
import type { Workspace } from '../workspace.ts';
import { readDiskNote, USUAL_PERMISSIONS } from './disk-note.ts';
import { toCrlf, toLf } from './line-ends.ts';
import { ignoredAmong } from './listing.ts';
import { changedPaths, foldersOf, only, parentOf, type FileEntry, type Manifest } from './manifest.ts';
import { initRepository } from './repository.ts';
import { readFromDisk, realFolders } from './snapshot.ts';
import { writeTree } from './write-tree.ts';

const onDisk = (dir: string, path: string): fs.PathLike => encodeNames(join(dir, path));

/** Can be repeated after a kill. */
export async function putBack(workspace: Workspace, before: Version, after: Version): Promise<void> {
  const { root } = workspace;
  const { store } = workspace;
  const [wanted, tried] = [store.load(before), store.load(after)];
  const paths = changedPaths(wanted, tried);
  const added = paths.filter((path) => !wanted.has(path));
  const note = readDiskNote(root, before);
  // A try that stages a file which was left out brings it into its version. It is still the user's.
  const spared = new Set([...(await ignoredBefore(workspace, wanted, added)), ...(note.leftOut ?? [])]);
  const [crlf, permissions] = [new Set(note.crlf), new Map(note.permissions)];
  const changelog = unlessNone(workspace.config.changelog);
  workspace.lastSnapshot = undefined;

  const undo = (path: string): void => {
    const file = onDisk(root, path);
    const found = realFolders(root, [path]).has(parentOf(path)) ? readFromDisk(root, path) : undefined;
    const section = path === changelog && found ? readSection(found.content) : undefined;
    const now = section === undefined ? found?.content : withoutSection(found?.content ?? Buffer.alloc(0));
    const holds = (entry: FileEntry | undefined): boolean =>
      entry !== undefined && [now, now && toLf(now)].some((bytes) => bytes?.equals(store.read(entry.blob)));
    // The loop keeps a copy of the try's files, but cannot copy one whose name is not UTF-8.
    const isKept = holds(wanted.get(path)) || (holds(tried.get(path)) && path.isWellFormed());
    if (now && !isKept) rescue(workspace, path, 'copy');

    const entry = wanted.get(path);
    let content = entry && store.read(entry.blob);
    if (content && crlf.has(path)) content = toCrlf(content);
    if (section !== undefined && entry?.mode !== '120000') content = withSection(content, section);
    if (!content) return found && fs.rmSync(file);
    clearWay(workspace, path);
    if (entry?.mode === '120000') {
      fs.rmSync(file, { force: true });
      return fs.symlinkSync(content, file);
    }
    writeAtomic(join(root, path), content, permissions.get(path) ?? USUAL_PERMISSIONS[entry?.mode ?? '100644']);
  };

  // Removals come first: a file that the try added may stand where a folder was.
  added.filter((path) => !spared.has(path)).forEach(undo);
  const kept = foldersOf(wanted.keys());
  for (const dir of [...realFolders(root, added)].toReversed()) {
    if (!kept.has(dir) && fs.readdirSync(onDisk(root, dir)).length === 0) fs.rmdirSync(onDisk(root, dir));
  }
  paths.filter((path) => wanted.has(path)).forEach(undo);
  tighten(root, permissions);
}

/** No version shows that a try opened a private file to others. */
function tighten(root: string, permissions: Map<string, number>): void {
  const real = realFolders(root, permissions.keys());
  for (const [path, bits] of permissions) {
    const stat = real.has(parentOf(path)) ? fs.lstatSync(onDisk(root, path), { throwIfNoEntry: false }) : undefined;
    const opened = stat?.isFile() ? stat.mode & 0o077 & ~bits : 0;
    if (stat && opened) fs.chmodSync(onDisk(root, path), stat.mode & ~opened);
  }
}

/** A try that edits .gitignore brings the user's ignored files into its version. They are not the try's to remove. */
function ignoredBefore(workspace: Workspace, before: Manifest, added: string[]): Promise<Set<string>> {
  return withScratch((dir) => {
    const rules = [...before.keys()].filter((path) => /(^|\/)\.gitignore$/.test(path));
    initRepository(dir);
    writeTree(workspace.store, only(before, rules), dir);
    return ignoredAmong(dir, added);
  });
}

/** Moves aside whatever is not a folder on the way to a path, or is a folder at it. */
function clearWay(workspace: Workspace, path: string): void {
  for (const step of stepsTo(path)) {
    const stat = fs.lstatSync(onDisk(workspace.root, step), { throwIfNoEntry: false });
    if (stat && stat.isDirectory() === (step === path)) rescue(workspace, step, 'move');
  }
  fs.mkdirSync(onDisk(workspace.root, parentOf(path)), { recursive: true });
}

/** Keeps something that neither version holds, such as an edit that the user made meanwhile. */
function rescue(workspace: Workspace, path: string, how: 'copy' | 'move'): void {
  const folder = join(dirname(home().runs), 'rescued');
  fs.mkdirSync(folder, { recursive: true });
  const kept = join(fs.mkdtempSync(join(folder, `${new Date().toISOString().slice(0, 10)}-`)), path);
  // fs.cpSync takes only names that are UTF-8.
  const isFolder = fs.lstatSync(onDisk(workspace.root, path)).isDirectory();
  for (const below of isFolder ? listFiles(join(workspace.root, path)) : ['']) {
    const [from, to] = [onDisk(workspace.root, join(path, below)), onDisk(kept, below)];
    fs.mkdirSync(encodeNames(dirname(join(kept, below))), { recursive: true });
    const stat = fs.lstatSync(from);
    if (stat.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, 'buffer'), to);
    else if (stat.isFile()) fs.copyFileSync(from, to);
  }
  if (how === 'move') fs.rmSync(onDisk(workspace.root, path), { recursive: true });
  workspace.progress.warn(`${path} was in the way of putting a try back. What it held is kept at ${kept}.`);
}
