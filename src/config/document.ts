// The one reader of files that people and agents write: configs, probes, kernels, tournaments, drills and replies.
import { readFileSync, statSync } from 'node:fs';
import * as YAML from 'yaml';
import type { ZodType } from 'zod';
import { explain, systemCode, UsageError } from '../core/errors.ts';
import { decodeText, unfence } from './decode.ts';
import { checkValue, showPath, type KeyPath } from './schema-errors.ts';

/** Far above any honest file, and small enough to parse in about a second. */
const MAX_BYTES = 2 * 1024 * 1024;
const MAX_DEPTH = 64;
const MAX_ALIASES = 100;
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
    return readFileSync(file);
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
    const cause = systemCode(error) === 'ENOENT' ? 'there is no such file' : explain(error);
    throw new UsageError('unreadable-file', `Cannot read ${name}: ${cause}.`, 'Check the path.');
  }
}

export function readDocument<T>(file: string, schema: ZodType<T>, name = file): T {
  return checkSource(parseSource(readUserFile(file, name), name), schema);
}

export function parseSource(content: Uint8Array | string, name: string): Source {
  checkSize(content.length, name);
  const text = unfence(decodeText(typeof content === 'string' ? Buffer.from(content) : content, name));
  const lines = new YAML.LineCounter();
  const atOffset = (offset: number): string => {
    const { line, col } = lines.linePos(offset);
    return `${name}:${line}:${col}`;
  };
  const yaml = compose(text, lines, atOffset);
  const at = (path: KeyPath, atKey = false): string => atOffset(offsetOf(yaml, path, atKey));
  try {
    return { name, text, yaml, value: yaml.toJS({ maxAliasCount: MAX_ALIASES }), atOffset, at };
  } catch (error) {
    throw new UsageError(
      'bad-syntax',
      `${name}: ${explain(error)}`,
      'Write the values out, or quote text that starts with *.',
    );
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

function compose(text: string, lines: YAML.LineCounter, atOffset: (offset: number) => string): YAML.Document {
  const parser = new YAML.Parser(lines.addNewLine);
  const tokens: YAML.CST.Token[] = [];
  lines.addNewLine(0);
  for (const lexeme of new YAML.Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) {
      throw new UsageError(
        'too-deep',
        `${atOffset(parser.offset)}: nesting passes the limit of ${MAX_DEPTH} levels.`,
        'Flatten it.',
      );
    }
  }
  tokens.push(...parser.end());
  const documents = [
    ...new YAML.Composer({ uniqueKeys: false, merge: true, logLevel: 'error' }).compose(tokens, true, text.length),
  ];
  const [yaml = new YAML.Document(), ...rest] = documents;
  const fail = (offset: number, message: string, hint?: string): never => {
    throw new UsageError('bad-syntax', `${atOffset(offset)}: ${message}`, hint);
  };
  const fault = yaml.errors[0] ?? yaml.warnings.find((warning) => warning.code === 'TAG_RESOLVE_FAILED');
  if (fault)
    fail(
      fault.pos[0],
      `${fault.message.replace(/\.$/, '')}.`,
      SYNTAX_HINTS[fault.code] ?? 'Fix the YAML or JSON there; text with punctuation needs quotes.',
    );
  const second = rest.find((document) => document.toJS() !== null);
  if (second) fail(second.range[0], 'a second document starts here.', 'Keep one document in a file.');
  YAML.visit(yaml, {
    // The library's own check of keys is quadratic.
    Map(_key, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        if (!YAML.isScalar(key)) continue;
        if (seen.has(String(key.value)))
          fail(key.range?.[0] ?? 0, `the key "${String(key.value)}" appears twice.`, 'Keep one.');
        seen.add(String(key.value));
      }
    },
    Scalar(_key, scalar) {
      if (scalar.tag === '!') fail(scalar.range?.[0] ?? 0, 'YAML drops a leading !.', SYNTAX_HINTS.TAG_RESOLVE_FAILED);
    },
    Alias(_key, alias, ancestors) {
      const named = alias.resolve(yaml);
      if (named && ancestors.includes(named))
        fail(alias.range?.[0] ?? 0, 'this alias contains itself.', 'Write the value out.');
    },
  });
  return yaml;
}

const SYNTAX_HINTS: Partial<Record<YAML.ErrorCode, string>> = {
  TAB_AS_INDENT: 'YAML is indented with spaces: replace the tabs.',
  TAG_RESOLVE_FAILED: 'YAML reads a leading ! as a tag: put the whole value in quotes.',
  BLOCK_AS_IMPLICIT_KEY:
    'YAML reads ": " inside a value, as in a ternary, as a new key: put the whole value in quotes.',
  BLOCK_IN_FLOW: 'YAML reads ": " inside { } as a new key: put the whole value in quotes.',
  UNEXPECTED_TOKEN: 'Inside { } and [ ], a value that holds [, ] or a comma needs quotes.',
};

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
