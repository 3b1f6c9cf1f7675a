// The one reader of files that people and agents write: configs, probes, kernels, tournaments, drills and replies.
import { closeSync, constants, openSync, readSync, statSync } from 'node:fs';
import * as YAML from 'yaml';
import type { ZodType } from 'zod';
import { explain, systemCode, UsageError } from '../core/errors.ts';
import { compose } from './compose.ts';
import { decodeText, unfence } from './decode.ts';
import { checkValue, showPath, type KeyPath } from './schema-errors.ts';

/** Far above any honest file, and small enough to parse in seconds. */
export const MAX_BYTES: number = 2 * 1024 * 1024;
/** How long a named pipe may be without a writer. */
const WRITER_WAIT_MS = 1000;
const POLL_MS = 10;
const MAX_FAULTS_SHOWN = 5;

/** A parsed YAML or JSON file that knows where each value stands. */
export interface Source {
  name: string;
  text: string;
  yaml: YAML.Document;
  value: unknown;
  /** `name:line:column` of an offset in `text`. */
  atOffset(offset: number): string;
  /** `name:line:column` of a value, or of its key, or else of its nearest parent. */
  at(path: KeyPath, atKey?: boolean): string;
}

/** The bytes of a file that the user named. */
export function readUserFile(file: string, name = file): Buffer {
  try {
    const stat = statSync(file);
    if (stat.isDirectory()) throw new UsageError('not-a-file', `${name} is a folder.`, 'Name a file.');
    checkSize(stat.size, name);
    const bytes = readAtMost(file, stat.isFile() ? stat.size : MAX_BYTES + 1, stat.isFIFO());
    if (stat.isFIFO() && bytes.length === 0)
      throw new UsageError('unreadable-file', `${name} is a pipe, and nothing was written to it.`, 'Name a file.');
    checkSize(bytes.length, name);
    return bytes;
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
    const cause = systemCode(error) === 'ENOENT' ? 'there is no such file' : explain(error);
    throw new UsageError('unreadable-file', `Cannot read ${name}: ${cause}.`, 'Check the path.');
  }
}

/** The bytes of a stream such as standard input. Reading stops at the limit. */
export async function readUserStream(stream: AsyncIterable<Buffer>, name: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of stream) {
    checkSize((length += chunk.length), name);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A pipe or a device has no size, and may have no end. A plain open of a pipe would wait for a writer for ever. */
function readAtMost(file: string, limit: number, isPipe: boolean): Buffer {
  const bytes = Buffer.alloc(limit);
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    let length = 0;
    for (let waited = 0; length < limit;) {
      const read = readReady(descriptor, bytes.subarray(length));
      if (read === 0 && (!isPipe || length > 0 || waited >= WRITER_WAIT_MS)) break;
      length += read ?? 0;
      if (read) continue;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
      waited += POLL_MS;
    }
    return bytes.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

/** `undefined` where the writer has more to come. */
function readReady(descriptor: number, into: Buffer): number | undefined {
  try {
    return readSync(descriptor, into, 0, into.length, null);
  } catch (error) {
    if (systemCode(error) === 'EAGAIN') return undefined;
    throw error;
  }
}

export function readDocument<T>(file: string, schema: ZodType<T>, name = file): T {
  return checkSource(parseSource(readUserFile(file, name), name), schema);
}

export function parseSource(content: Uint8Array | string, name: string): Source {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  checkSize(bytes.length, name);
  const text = unfence(decodeText(bytes, name), name);
  const lines = new YAML.LineCounter();
  const atOffset = (offset: number): string => {
    const { line, col } = lines.linePos(offset);
    return `${name}:${line}:${col}`;
  };
  const yaml = compose(text, lines, atOffset);
  const at = (path: KeyPath, atKey = false): string => atOffset(offsetOf(yaml, path, atKey));
  try {
    // `compose` has bounded what aliases expand to.
    return { name, text, yaml, value: yaml.toJS({ maxAliasCount: -1 }), atOffset, at };
  } catch (error) {
    throw new UsageError('bad-syntax', `${name}: ${explain(error)}`, 'Write the values out.');
  }
}

/** The source's value, typed, or an error with the line and column of each fault. */
export function checkSource<T>(source: Source, schema: ZodType<T>): T {
  const checked = checkValue(schema, source.value ?? {});
  if ('value' in checked) return checked.value;
  const lines = checked.faults
    .slice(0, MAX_FAULTS_SHOWN)
    .map(({ path, message, atKey }) => `${source.at(path, atKey)}: ${showPath(path) || 'the file'} ${message}`);
  const more = checked.faults.length - lines.length;
  throw new UsageError('bad-document', [...lines, ...(more > 0 ? [`…and ${more} more.`] : [])].join('\n'));
}

function checkSize(bytes: number, name: string): void {
  if (bytes <= MAX_BYTES) return;
  throw new UsageError(
    'too-large',
    `${name} is larger than the limit of ${MAX_BYTES / 2 ** 20} MiB.`,
    'Split it, or generate large data in a step.',
  );
}

function offsetOf(yaml: YAML.Document, path: KeyPath, atKey: boolean): number {
  let node: unknown = yaml.contents;
  let offset = YAML.isNode(node) ? (node.range?.[0] ?? 0) : 0;
  for (const [depth, key] of path.entries()) {
    if (YAML.isMap(node)) {
      const pair = node.items.find((item) => String(item.key) === String(key));
      node = atKey && depth === path.length - 1 ? pair?.key : (pair?.value ?? pair?.key);
    } else {
      node = YAML.isSeq(node) ? node.items[Number(key)] : undefined;
    }
    if (!YAML.isNode(node)) break;
    offset = node.range?.[0] ?? offset;
  }
  return offset;
}
