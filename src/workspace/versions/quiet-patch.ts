// A change in git's binary patch format that points into the old file, and so quotes none of it.
// git's own text patch repeats removed lines and context, and its binary patch holds the way back.
import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { encodeNames } from '../../core/file-names.ts';
import type { FileEntry } from './manifest.ts';
import { quoted } from './repository.ts';
import type { Store } from './store.ts';

const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const BYTES_A_LINE = 52;
const MAX_INSERT = 127;
const MAX_COPY = 0xffff;
const NO_OBJECT = '0'.repeat(40);

/** Both sides are plain files. `secrets` are parts of the old one, which are not quoted even on a line that changed. */
export function quietPatch(
  store: Store,
  path: string,
  [from, to]: [FileEntry, FileEntry | undefined],
  secrets: string[],
): Buffer {
  const [before, after] = [store.read(from.blob), to ? store.read(to.blob) : Buffer.alloc(0)];
  const modes = !to
    ? `deleted file mode ${from.mode}\n`
    : to.mode === from.mode
      ? ''
      : `old mode ${from.mode}\nnew mode ${to.mode}\n`;
  const data = after.length > 0 ? delta(before.toString('latin1'), after.toString('latin1'), secrets) : after;
  const text = [
    `diff --git ${quoted(`a/${path}`)} ${quoted(`b/${path}`)}`,
    `${modes}index ${objectId(before)}..${to ? objectId(after) : NO_OBJECT}${modes ? '' : ` ${from.mode}`}`,
    'GIT binary patch',
    `${after.length > 0 ? 'delta' : 'literal'} ${data.length}`,
    ...base85Lines(deflateSync(data)),
    '\n',
  ];
  return Buffer.from(encodeNames(text.join('\n')));
}

const objectId = (content: Buffer): string =>
  createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');

function delta(before: string, after: string, secrets: string[]): Buffer {
  const parts = secrets.flatMap((secret) => secret.split('\n')).filter(Boolean);
  const literals = [...new Set(parts)].map((part) => part.replace(/[^\w ]/g, '\\$&'));
  const separator = new RegExp(`(${['\\n', ...literals].join('|')})`);
  const offsets = new Map<string, number>();
  let offset = 0;
  for (const piece of before.split(separator)) {
    offsets.set(piece, offset);
    offset += piece.length;
  }
  const steps = [varint(before.length), varint(after.length)];
  for (const piece of after.split(separator)) {
    const start = offsets.get(piece);
    const most = start === undefined ? MAX_INSERT : MAX_COPY;
    for (let at = 0; at < piece.length; at += most) {
      const part = piece.slice(at, at + most);
      steps.push(start === undefined ? insert(part) : copy(start + at, part.length));
    }
  }
  return Buffer.concat(steps);
}

const insert = (text: string): Buffer => Buffer.from(String.fromCharCode(text.length) + text, 'latin1');

/** The first byte says that four bytes of offset and two of length follow. */
function copy(offset: number, length: number): Buffer {
  const step = Buffer.alloc(7, 0b1011_1111);
  step.writeUInt32LE(offset, 1);
  step.writeUInt16LE(length, 5);
  return step;
}

function varint(value: number): Buffer {
  return value < 0x80 ? Buffer.of(value) : Buffer.concat([Buffer.of((value & 0x7f) | 0x80), varint(value >>> 7)]);
}

/** Each line starts with a letter that gives its length in bytes. */
function* base85Lines(data: Buffer): Generator<string> {
  for (let at = 0; at < data.length; at += BYTES_A_LINE) {
    const length = Math.min(BYTES_A_LINE, data.length - at);
    const padded = Buffer.concat([data.subarray(at, at + length)], Math.ceil(length / 4) * 4);
    let line = BASE85.charAt(9 + length);
    for (let word = 0; word < padded.length; word += 4) {
      for (const power of [4, 3, 2, 1, 0])
        line += BASE85.charAt(Math.floor(padded.readUInt32BE(word) / 85 ** power) % 85);
    }
    yield line;
  }
}
