// Text to a YAML document, within limits, and with YAML's traps named.
import * as YAML from 'yaml';
import type { ErrorCode } from '../core/error-codes.ts';
import { UsageError } from '../core/errors.ts';
import { oneLine } from '../core/text.ts';

const MAX_DEPTH = 64;
/** The library looks each alias up among all the others. */
const MAX_ALIASES = 1000;
/** Values and characters that aliases may add, written out. */
const MAX_EXPANSION = 2 * 1024 * 1024;

type Fail = (offset: number, message: string, hint: string, code?: ErrorCode) => never;

const TOO_DEEP = [`nesting passes the limit of ${MAX_DEPTH} levels.`, 'Flatten it.', 'too-deep'] as const;
const LEADING_BANG = 'YAML reads a leading ! as a tag: put the whole value in quotes.';
const IN_FLOW = 'Inside { } and [ ], a value that holds [, ] or a comma needs quotes.';
const TABS = 'YAML is indented with spaces: replace the tabs.';

const SYNTAX_HINTS: Partial<Record<YAML.ErrorCode, string>> = {
  TAB_AS_INDENT: TABS,
  TAG_RESOLVE_FAILED: LEADING_BANG,
  BLOCK_AS_IMPLICIT_KEY:
    'YAML reads ": " inside a value, as in a ternary, as a new key: put the whole value in quotes.',
  BLOCK_IN_FLOW: 'YAML reads ": " inside { } as a new key: put the whole value in quotes.',
  UNEXPECTED_TOKEN: IN_FLOW,
  BAD_DQ_ESCAPE: 'A backslash inside double quotes starts an escape: double it, or use single quotes.',
};

/** What a line with a fault shows of its cause. The library's own code for these varies with what follows. */
const LINE_HINTS: [RegExp, string][] = [
  [/^(<{7}|={7}|>{7})/m, 'This is a merge conflict: resolve it.'],
  [/^ *\t/m, TABS],
  [/(:|^ *-) +!\S/m, LEADING_BANG],
  [/\{[^}"'\n]*\w\[/, IN_FLOW],
  [/(^|[ \t])(\/\/|\/\*)/m, 'Comments start with #, also in JSON.'],
  [/[\u00a0\u2000-\u200b\u3000\ufeff]/, 'A no-break or invisible space stands here: type a plain one.'],
  [/[“”‘’]/, 'Curly quotes are not quotes: type straight ones.'],
];

/** For a law's examples: see sections/example.ts. */
const BIGINT: YAML.ScalarTag = {
  tag: 'tag:yaml.org,2002:bigint',
  resolve(digits, onError) {
    if (!/^-?\d+$/.test(digits)) onError('!!bigint takes a whole number in decimal digits');
    return { '!!bigint': digits };
  },
};

export function compose(text: string, lines: YAML.LineCounter, atOffset: (offset: number) => string): YAML.Document {
  const fail: Fail = (offset, message, hint, code = 'bad-syntax') => {
    throw new UsageError(code, `${atOffset(offset)}: ${message}`, hint);
  };
  const composer = new YAML.Composer({ uniqueKeys: false, merge: true, logLevel: 'error', customTags: [BIGINT] });
  let yaml: YAML.Document | undefined;
  for (const document of composer.compose(tokensOf(text, lines, fail), true, text.length)) {
    const fault = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (fault) fail(fault.pos[0], `${oneLine(fault.message).replace(/\.$/, '')}.`, hintFor(fault, text));
    if (yaml && !isEmpty(document)) {
      if (!isEmpty(yaml)) fail(document.range[0], 'a second document starts here.', 'Keep one document in a file.');
      yaml = document;
    }
    yaml ??= document;
  }
  yaml ??= new YAML.Document();
  checkNodes(yaml, fail);
  return yaml;
}

const isEmpty = ({ contents }: YAML.Document): boolean =>
  contents === null || (YAML.isScalar(contents) && contents.value === null);

/** Ends at the first token that is an error, since a file of nothing else would make a million of them. */
function* tokensOf(text: string, lines: YAML.LineCounter, fail: Fail): Generator<YAML.CST.Token> {
  const parser = new YAML.Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new YAML.Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') return;
    }
    // The stack also holds the document, and the value in hand.
    if (parser.stack.length > MAX_DEPTH + 2) fail(parser.offset, ...TOO_DEEP);
  }
  yield* parser.end();
}

function hintFor({ code, pos: [start, end] }: YAML.YAMLError, text: string): string {
  const from = text.lastIndexOf('\n', start - 1) + 1;
  const to = text.indexOf('\n', end);
  const near = text.slice(Math.max(from, start - 200), Math.min(to < 0 ? text.length : to, start + 400));
  // Tabs are sound between the tokens of JSON.
  const isFlow = /^[{[]/.test(text.trimStart());
  const seen = LINE_HINTS.find(([pattern, hint]) => pattern.test(near) && !(isFlow && hint === TABS))?.[1];
  return seen ?? SYNTAX_HINTS[code] ?? 'Fix the YAML or JSON there; text with punctuation needs quotes.';
}

/** A node as it would be with its aliases written out. */
interface Extent {
  size: number;
  depth: number;
}

/** One pass, in which an alias costs no more than a scalar. */
function checkNodes(yaml: YAML.Document, fail: Fail): void {
  /** An anchor has no extent until its node has ended. */
  const anchors = new Map<string, { extent?: Extent }>();
  const added = { aliases: 0, size: 0 };

  const follow = (alias: YAML.Alias, at: number): Extent => {
    const anchor = anchors.get(alias.source);
    if (!anchor)
      return fail(
        at,
        `YAML reads *${oneLine(alias.source, 40)} as an alias, and none has that name.`,
        'Put text that starts with * in quotes.',
      );
    if (!anchor.extent) return fail(at, 'this alias contains itself.', 'Write the value out.');
    added.size += anchor.extent.size;
    if (++added.aliases > MAX_ALIASES || added.size > MAX_EXPANSION) {
      const limit = `${MAX_ALIASES} aliases that add ${MAX_EXPANSION / 2 ** 20} MiB in all`;
      fail(at, `aliases pass the limit of ${limit}.`, 'Use fewer.', 'too-large');
    }
    return anchor.extent;
  };

  const measure = (node: unknown): Extent => {
    if (!YAML.isNode(node)) return { size: 1, depth: 0 };
    const at = node.range?.[0] ?? 0;
    if (YAML.isAlias(node)) return follow(node, at);
    const anchor: { extent?: Extent } = {};
    if (node.anchor) anchors.set(node.anchor, anchor);
    if (YAML.isScalar(node)) {
      if (node.tag === '!') fail(at, 'YAML drops a leading !.', LEADING_BANG);
      return (anchor.extent = { size: 1 + (node.source?.length ?? 0), depth: 0 });
    }
    if (YAML.isMap(node)) checkKeys(node, fail);
    const extent = { size: 1, depth: 1 };
    for (const item of node.items) {
      for (const { size, depth } of (YAML.isPair(item) ? [item.key, item.value] : [item]).map(measure)) {
        extent.size += size;
        extent.depth = Math.max(extent.depth, depth + 1);
      }
    }
    if (extent.depth > MAX_DEPTH) fail(at, ...TOO_DEEP);
    return (anchor.extent = extent);
  };
  measure(yaml.contents);
}

/** Unquoted keys that YAML takes without a word, and that their writer meant otherwise. */
const MISREAD_KEYS: [RegExp, string, string][] = [
  [
    /^[\u00a0\u2000-\u200b\u3000\ufeff]/,
    'this line starts with a no-break or invisible space.',
    'Indent with plain spaces.',
  ],
  [/^[“”‘’]/, 'this key is in curly quotes.', 'Type straight quotes.'],
  [/^(\/\/|\/\*)/, 'this comment would be read as a key.', 'Comments start with #, also in JSON.'],
];

/** The library's own check for repeated keys is quadratic. */
function checkKeys(map: YAML.YAMLMap, fail: Fail): void {
  const seen = new Set<string>();
  for (const { key } of map.items) {
    if (!YAML.isScalar(key)) continue;
    const [name, at] = [String(key.value), key.range?.[0] ?? 0];
    const [, message, hint] = MISREAD_KEYS.find(([pattern]) => key.type === 'PLAIN' && pattern.test(name)) ?? [];
    if (message && hint) fail(at, message, hint);
    if (seen.has(name)) fail(at, `the key "${oneLine(name, 80)}" appears twice.`, 'Keep one.');
    seen.add(name);
  }
}
