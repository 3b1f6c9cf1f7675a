// The version in the user's tree. Each file is read once, and the bytes that are hashed are the bytes that are kept.
import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { isOwnFile } from '../../config/own-files.ts';
import { explain, systemCode, UsageError } from '../../core/errors.ts';
import { encodeNames } from '../../core/file-names.ts';
import { READ_PLAIN } from '../../core/files.ts';
import { home } from '../../core/home.ts';
import { isWithin } from '../../core/paths.ts';
import type { WorkingTree, Workspace } from '../workspace.ts';
import { USUAL_PERMISSIONS, writeDiskNote, type DiskNote } from './disk-note.ts';
import { lfsObjectOf } from './missing-content.ts';
import { attributesOf, convertedByGit, isAllCrlf, toLf } from './line-ends.ts';
import { LARGE_BYTES, leaveOut, refuseLargeEdit } from './left-out.ts';
import { listWorkingTree, requireRepository } from './listing.ts';
import { foldersOf, parentOf, type FileEntry, type Mode } from './manifest.ts';
import { withoutOwnContent } from './own-content.ts';
import { writeCached } from './shelves.ts';
import { snapshotNote } from './store.ts';

export const MAX_FILE_BYTES: number = 2 ** 30;

export function snapshot(workspace: Workspace): WorkingTree {
  const { root, config } = workspace;
  requireRepository(root);
  const { store } = workspace;
  const { paths, missing, autocrlf, fileMode } = listWorkingTree(root, config.share);
  const folders = realFolders(root, paths.keys());
  const ownFolders = Object.values(home()).flatMap((dir: string) => (isWithin(dir, root) ? [relative(root, dir)] : []));
  const manifest = new Map<string, FileEntry>();
  const crlf: string[] = [];
  const pointers: string[] = [];
  const permissions: DiskNote['permissions'] = [];
  // Most of proofhouse's own files are known by their name, and so are never read, however large.
  const wanted = [...paths].filter(
    ([path, indexMode]) =>
      folders.has(parentOf(path)) &&
      !ownFolders.some((dir) => isWithin(path, dir)) &&
      !(indexMode === '' && workspace.runFiles.has(path)) &&
      !isOwnFile(config, path, () => new Uint8Array()),
  );
  const untracked = wanted.flatMap(([path, indexMode]) => (indexMode === '' ? [path] : []));
  const leftOut = leaveOut(workspace, untracked, (path) => readFromDisk(root, path)?.content.toString('latin1') ?? '');
  for (const [path, indexMode] of wanted) {
    const file = leftOut.has(path) ? undefined : readFromDisk(root, path, (size) => refuseLargeEdit(root, path, size));
    if (!file || isOwnFile(config, path, () => file.content)) continue;
    const isLink = file.mode === '120000';
    const mode = fileMode || isLink ? file.mode : indexMode === '100755' ? indexMode : '100644';
    const entry = withoutOwnContent(config, store, path, { mode, blob: store.put(file.content) });
    if (!entry) continue;
    manifest.set(path, entry);
    if (mode === '120000') continue;
    if (lfsObjectOf(file.content)) pointers.push(path);
    if (file.content.length <= LARGE_BYTES && isAllCrlf(file.content)) crlf.push(path);
    if (file.bits !== USUAL_PERMISSIONS[mode]) permissions.push([path, file.bits]);
  }
  const converted = convertedByGit(root, crlf, autocrlf);
  for (const path of converted) {
    const { mode, blob } = manifest.get(path) as FileEntry;
    manifest.set(path, { mode, blob: store.put(toLf(store.read(blob))) });
  }
  const version = store.save(manifest);
  writeCached(snapshotNote(root), version);
  writeDiskNote(root, version, { crlf: converted, permissions, leftOut: [...leftOut] });
  const unfetched =
    pointers.length > 0 ? [...attributesOf(root, pointers)].filter(([, { filter }]) => filter === 'lfs') : [];
  workspace.missingContent.set(version, [...missing, ...unfetched.map(([path]) => path)]);
  return { version, manifest, stages: new Map() };
}

export function refuseHugeFile(name: string): never {
  throw new UsageError(
    'too-large',
    `${name} is larger than the limit of 1 GiB.`,
    'Untrack it with `git rm --cached`, ignore it in .gitignore, and lend it with `share`.',
  );
}

/** The folders of these paths that no link leads to. The index may still list files below what is now a link. */
export function realFolders(root: string, paths: Iterable<string>): Set<string> {
  const real = new Set(['']);
  for (const dir of foldersOf(paths)) {
    if (real.has(parentOf(dir)) && fs.lstatSync(encodeNames(join(root, dir)), { throwIfNoEntry: false })?.isDirectory())
      real.add(dir);
  }
  return real;
}

/** A file, or a link's text. Anything else, such as a folder or a socket, is nothing. */
export function readFromDisk(
  root: string,
  path: string,
  checkSize?: (size: number) => void,
): { mode: Mode; bits: number; content: Buffer } | undefined {
  const file = encodeNames(`${root}/${path}`);
  let fd: number | undefined;
  try {
    fd = fs.openSync(file, READ_PLAIN);
    const stat = fs.fstatSync(fd);
    if (!stat.isFile()) return undefined;
    if (stat.size > MAX_FILE_BYTES) refuseHugeFile(path);
    checkSize?.(stat.size);
    const content = Buffer.allocUnsafe(stat.size);
    let size = 0;
    for (let got = 1; got > 0 && size < stat.size; size += got)
      got = fs.readSync(fd, content, size, stat.size - size, size);
    return {
      mode: stat.mode & 0o100 ? '100755' : '100644',
      bits: stat.mode & 0o777,
      content: content.subarray(0, size),
    };
  } catch (error) {
    const code = systemCode(error);
    if (code === 'ELOOP') return { mode: '120000', bits: 0o777, content: fs.readlinkSync(file, 'buffer') };
    if (code === 'ENOENT' || code === 'ENOTDIR' || code === 'ENXIO') return undefined;
    if (code !== 'EACCES') throw error;
    throw new UsageError(
      'unreadable-file',
      `Cannot read ${path}: ${explain(error)}.`,
      'Make it readable, or ignore it in .gitignore.',
    );
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}
