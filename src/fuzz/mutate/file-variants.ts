// The ways in which real users' files differ from an example. Content is bytes, held as Latin-1 text.
import type { Random } from '../../core/random.ts';
import { NUMERALS, UNICODE, WORDS } from './awkward.ts';

export type Variant = [name: string, vary: (content: string) => string];

const utf8 = (text: string): string => Buffer.from(text).toString('latin1');
const decoded = (content: string): string => Buffer.from(content, 'latin1').toString();
const utf16 = (content: string): Buffer => Buffer.from(`\ufeff${decoded(content)}`, 'utf16le');
const linesOf = (content: string): string[] => content.match(/[^\n]*\n|[^\n]+/g) ?? [];
const ended = (content: string): string => (content.endsWith('\n') ? content : `${content}\n`);

/** A word, a number or a date: whatever stands between separators, quotes and brackets. */
const FIELD = /[^\s,;:=|"'<>()[\]{}]+/g;
/** The last separator of the last line, and what follows it. */
const LAST_FIELD = /([,;\t|=: ])[^,;\t|=: \n]*(?=\n*$)/;

const onLines = (change: (lines: string[]) => string[]) => (content: string) =>
  change(linesOf(ended(content))).join('');

/** Changes to the file as a whole, the commonest first. */
export const FILE_VARIANTS: Variant[] = [
  ['no content', () => ''],
  ['a byte order mark', (content) => utf8('\ufeff') + content],
  ['CRLF line ends', (content) => content.replace(/\r?\n/g, '\r\n')],
  ['a blank line at the end', (content) => `${ended(content)}\n`],
  ['a missing last field', (content) => content.replace(LAST_FIELD, '')],
  ['UTF-16', (content) => utf16(content).toString('latin1')],
  ['Latin-1 text', (content) => content.replace(/[a-z](?=[^a-z]*$)/, '\xe9')],
  ['its second half cut off', (content) => content.slice(0, content.length >> 1)],
  ['only its first line', onLines((lines) => lines.slice(0, 1))],
  ['semicolons for commas', (content) => content.replaceAll(',', ';')],
  ['an extra last field', (content) => content.replace(LAST_FIELD, '$&$&')],
  ['a blank line inside', onLines((lines) => lines.toSpliced(1, 0, '\n'))],
  ['no last line end', (content) => content.trimEnd()],
  ['CR line ends', (content) => content.replace(/\r?\n/g, '\r')],
  ['no first line', onLines((lines) => lines.slice(1))],
  ['a title above it', (content) => `Report\n\n${content}`],
  ['tabs for commas', (content) => content.replaceAll(',', '\t')],
  ['tabs for spaces', (content) => content.replace(/ +/g, '\t')],
  ['spaces around its separators', (content) => content.replace(/[,;=|]/g, ' $& ')],
  ['spaces at the line ends', (content) => content.replace(/\r?\n/g, ' $&')],
  ['decimal commas', (content) => content.replace(/(\d)\.(\d)/g, '$1,$2')],
  ['every field quoted', (content) => content.replace(FIELD, '"$&"')],
  ['an unclosed quote', (content) => content.replace(/[^\s,;]+(?=\s*$)/, '"$&')],
  ['its last line twice', onLines((lines) => [...lines, ...lines.slice(-1)])],
  ['its content twice', (content) => ended(content).repeat(2)],
  ['a line of empty fields', onLines((lines) => [...lines, (lines.at(-1) ?? '').replace(FIELD, '')])],
  ['a comment', (content) => `# note\n${content}`],
  ['capitals', (content) => content.replace(/[a-z]+/g, (word) => word.toUpperCase())],
  ['only a line end', () => '\n'],
  ['NUL bytes at the end', (content) => `${content}\0\0\0\0`],
  ['big-endian UTF-16', (content) => utf16(content).swap16().toString('latin1')],
  ['its lines reversed', onLines((lines) => lines.toReversed())],
  ['null for its content', () => 'null\n'],
  ['an empty list for its content', () => '[]\n'],
  ['an empty object for its content', () => '{}\n'],
  ['binary content', () => '\x1f\x8b\x08\0\xff\xfe\x80\0'],
  ['deep nesting', (content) => content.replace(/[[({]/, (open) => open.repeat(20_000))],
];

const FIELD_VALUES: [name: string, value: string][] = [
  ['an empty field', ''],
  ['text in a field', 'n/a'],
  ['a zero', '0'],
  ['a negative number', '-1'],
  ['a fraction', '1.5'],
  ['an accent and an emoji', utf8('Zoë😀')],
  ['a long field', 'a'.repeat(140_000)],
  ['a long number', '9'.repeat(30)],
  ['null', 'null'],
  ['a quoted separator and line end', '"a,\nb"'],
  ['an impossible date', '2023-02-30'],
];

function atField(index: number, name: string, value: string): Variant {
  const vary = (content: string): string => {
    const field = [...content.matchAll(FIELD)].at(index);
    return field ? content.slice(0, field.index) + value + content.slice(field.index + field[0].length) : content;
  };
  return [name, vary];
}

/** Each usual value in each of the last few fields, which in a table are the columns of a row. */
export function fieldVariants(content: string): Variant[] {
  const fields = Math.min(6, content.match(FIELD)?.length ?? 0);
  return FIELD_VALUES.flatMap(([name, value]) =>
    Array.from({ length: fields }, (_, at) => atField(-1 - at, name, value)),
  );
}

export function randomVariant(content: string, random: Random): Variant {
  const field = random.below(content.match(FIELD)?.length ?? 0);
  const at = random.below(content.length);
  const line = random.below(linesOf(content).length);
  const odd = utf8(random.pick(random.pick([NUMERALS, UNICODE, WORDS])));
  const byte = random.pick('\0\x01\x7f\x80\xff"\\\n');
  return random.weighted<[number, Variant]>([
    [3, random.pick(FILE_VARIANTS)],
    [3, atField(field, ...random.pick(FIELD_VALUES))],
    [3, atField(field, 'an unusual field', odd)],
    [2, ['its end cut off', (text) => text.slice(0, at)]],
    [2, ['a line missing', onLines((lines) => lines.toSpliced(line, 1))]],
    [1, ['a line repeated', onLines((lines) => lines.toSpliced(line, 0, lines[line] ?? ''))]],
    [1, ['a character missing', (text) => text.slice(0, at) + text.slice(at + 1)]],
    [2, ['a byte changed', (text) => text.slice(0, at) + byte + text.slice(at + 1)]],
  ])[1];
}
