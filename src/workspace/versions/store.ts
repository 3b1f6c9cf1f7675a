// Versions in the cache. Content is appended to packs, a few large files, since writing thousands of small ones is slow.
// Nothing read from here is trusted: a manifest must give its digest, and a blob its hash.
import * as fs from 'node:fs';
import { sha256, digestOf } from '../../core/digest.ts';
import { MachineError, systemCode } from '../../core/errors.ts';
import { readIfPresent, statOf } from '../../core/files.ts';
import type { Version } from '../../core/types.ts';
import { recent, remember } from '../../core/memo.ts';
import { digestOfManifest, type Blob, type FileEntry, type Manifest, type Mode } from './manifest.ts';
import { addToIndex, newPackName, readIndexes } from './pack-index.ts';
import type { Settings } from './settings.ts';
import { pin, shelf, touch, writeCached } from './shelves.ts';

export { shelf, touch, writeCached };

type Row = [path: string, mode: Mode, hash: string, pack: string, offset: number, size: number];

const FLUSH_BYTES = 4 * 2 ** 20;
/** A pack stays while any of its content is needed, so large content does not share one. */
const OWN_PACK_BYTES = 2 ** 17;
/** A manifest of 5,000 files takes about 1 MB, and a gate may see a thousand versions. */
const MANIFESTS_IN_MEMORY = 16;

/** Holds the version that the working tree last had. */
export const snapshotNote = (root: string): string => shelf('notes', sha256(root));

interface Stored {
  manifest: Manifest;
  settings?: Settings;
}

const versionOf = ({ manifest, settings }: Stored): Version =>
  settings ? digestOf([digestOfManifest(manifest), settings]) : digestOfManifest(manifest);

export interface Store {
  /** Keeps content. It reaches the disk with the next `save` or `read`. */
  put(content: Buffer): Blob;
  read(blob: Blob): Buffer;
  /** The same files under other settings are another version. */
  save(manifest: Manifest, settings?: Settings): Version;
  load(version: Version): Manifest;
  /** Those that it was saved with, if any. */
  settings(version: Version): Settings | undefined;
}

/** `onSave` is called whenever a version has been stored. */
export function openStore(root: string, onSave: () => void): Store {
  const manifests = recent<Stored>(MANIFESTS_IN_MEMORY);
  const pack = newPackName(root);
  let pending: { blob: Blob; content: Buffer }[] = [];
  let written = 0;
  let size = 0;
  let window: { pack: string; start: number; bytes: Buffer } | undefined;

  // What the working tree held at its last snapshot need not be stored again.
  const known = new Map<string, Blob>();
  const earlier = readManifest(readIfPresent(snapshotNote(root))?.toString() ?? 'none');
  for (const { blob } of earlier?.manifest.values() ?? []) known.set(blob.hash, blob);

  // Nor need anything else that a pack holds. The indexes are read only once something new turns up.
  let indexed: Map<string, Blob> | undefined;
  const lengths = new Map<string, number>();
  const inPacks = (hash: string, length: number): Blob | undefined => {
    const blob = (indexed ??= readIndexes(root)).get(hash);
    if (blob?.size !== length) return undefined;
    const file = shelf('packs', blob.pack);
    const held = remember(lengths, blob.pack, () => (touch(file) ? (statOf(file)?.size ?? 0) : 0));
    return blob.offset + length <= held ? blob : undefined;
  };

  const flush = (): void => {
    if (size === written) return;
    fs.mkdirSync(shelf('packs'), { recursive: true, mode: 0o700 });
    pin(shelf('packs', pack));
    // Written at its offset, so that a write that a full disk cut short can be repeated.
    const fd = fs.openSync(shelf('packs', pack), fs.constants.O_WRONLY | fs.constants.O_CREAT, 0o600);
    try {
      const bytes = Buffer.concat(pending.map(({ content }) => content));
      for (let done = 0; done < bytes.length;)
        done += fs.writeSync(fd, bytes, done, bytes.length - done, written + done);
    } finally {
      fs.closeSync(fd);
    }
    addToIndex(
      pack,
      pending.map(({ blob }) => blob),
    );
    pending = [];
    written = size;
  };

  const open = (version: Version): Stored => {
    const stored = manifests.get(version) ?? readManifest(version);
    if (!stored) {
      const message = `The cache no longer holds version ${version.slice(0, 12)}.`;
      throw new MachineError('no-version', message, 'Start the command afresh.');
    }
    manifests.set(version, stored);
    return stored;
  };

  return {
    put(content) {
      const hash = sha256(content);
      if (content.length >= OWN_PACK_BYTES) return remember(known, hash, () => inOwnPack(hash, content));
      let blob = known.get(hash) ?? inPacks(hash, content.length);
      if (!blob) {
        blob = { hash, pack: content.length > 0 ? pack : '', offset: size, size: content.length };
        known.set(hash, blob);
        if (content.length > 0) pending.push({ blob, content });
        size += content.length;
        if (size - written > FLUSH_BYTES) flush();
      }
      return blob;
    },
    read(blob) {
      if (blob.size === 0) return Buffer.alloc(0);
      flush();
      const end = blob.offset + blob.size;
      if (window?.pack !== blob.pack || blob.offset < window.start || end > window.start + window.bytes.length)
        window = { pack: blob.pack, start: blob.offset, bytes: readPack(blob) };
      const content = window.bytes.subarray(blob.offset - window.start, end - window.start);
      if (blob.size > FLUSH_BYTES) window = undefined;
      if (sha256(content) === blob.hash) return content;
      fs.rmSync(shelf('packs', blob.pack), { force: true });
      const message = `The cache file ${shelf('packs', blob.pack)} was damaged, and has been removed.`;
      throw new MachineError('cache-damaged', message, 'Run the command again.');
    },
    save(manifest, settings) {
      flush();
      const version = versionOf({ manifest, settings });
      if (manifests.get(version)) return version;
      const files = [...manifest].map(([path, { mode, blob }]): Row => [
        path,
        mode,
        blob.hash,
        blob.pack,
        blob.offset,
        blob.size,
      ]);
      writeCached(
        shelf('versions', version),
        JSON.stringify({ format: 1, packs: [...new Set(files.map((row) => row[3]))], files, settings }),
      );
      manifests.set(version, { manifest, settings });
      onSave();
      return version;
    },
    load: (version) => open(version).manifest,
    settings: (version) => open(version).settings,
  };
}

/** The pack is named for its content, so every project finds it with no index. */
function inOwnPack(hash: string, content: Buffer): Blob {
  const pack = hash.slice(0, 16);
  const file = shelf('packs', pack);
  if (!touch(file) || statOf(file)?.size !== content.length) writeCached(file, content);
  return { hash, pack, offset: 0, size: content.length };
}

/** The blob and some of what follows it, which is usually read next. */
function readPack({ pack, offset, size }: Blob): Buffer {
  if (!fs.existsSync(shelf('packs', pack))) return Buffer.alloc(0);
  const bytes = Buffer.allocUnsafe(Math.max(size, 2 ** 16));
  const fd = fs.openSync(shelf('packs', pack), 'r');
  try {
    return bytes.subarray(0, fs.readSync(fd, bytes, 0, bytes.length, offset));
  } finally {
    fs.closeSync(fd);
  }
}

/** A version whose list and packs are all there. */
function readManifest(version: Version): Stored | undefined {
  try {
    if (!touch(shelf('versions', version))) return undefined;
    const { packs, files, settings } = JSON.parse(fs.readFileSync(shelf('versions', version), 'utf8')) as {
      packs: string[];
      files: Row[];
      settings?: Settings;
    };
    const manifest = new Map<string, FileEntry>();
    for (const [path, mode, hash, pack, offset, size] of files)
      manifest.set(path, { mode, blob: { hash, pack, offset, size } });
    if (!packs.every((pack) => pack === '' || touch(shelf('packs', pack)))) return undefined;
    return versionOf({ manifest, settings }) === version ? { manifest, settings } : undefined;
  } catch {
    return undefined;
  }
}

/** The packs that a stored version needs. They head its file, so that pruning need not parse thousands of rows. */
export function packsOf(version: Version): string[] {
  let fd: number | undefined;
  try {
    fd = fs.openSync(shelf('versions', version), 'r');
    const chunk = Buffer.allocUnsafe(2 ** 12);
    let text = '';
    for (let got = 1; got > 0 && !text.includes(']'); text += chunk.toString('latin1', 0, got))
      got = fs.readSync(fd, chunk);
    return text.slice(0, text.indexOf(']')).match(/[0-9a-f]{16}/g) ?? [];
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return [];
    throw error;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}
