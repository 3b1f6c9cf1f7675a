// The small pieces of the Markdown. Each escapes the text that it is given, and keeps to its room.
import { clip, count, markdownBlock, markdownText, oneLine } from '../../core/text.ts';
import { aroundCommands, type Row, type Side } from './wording.ts';

/** How much is told: characters of a sentence, an output and a diff, and entries of a list. */
export interface Room {
  text: number;
  output: number;
  diff: number;
  entries: number;
}

/** Text at the start of a list item, where it could begin a list of its own. */
export const itemText = (text: string, room: Room): string =>
  markdownText(text, room.text).replace(/^(\d*)([-+.)])/, '$1\\$2');

/** A table is the only way to stand two code blocks side by side. The blank lines make its cells Markdown again. */
export function sideBySide(sides: Side[], room: Room): string {
  if (!sides.some(([, text]) => text)) return '';
  const heads = sides.map(([label]) => `<th>${label}</th>`);
  const cells = sides.map(
    ([, text = '']) => `<td>\n\n${markdownBlock(clip(text.trim(), room.output), 'text')}\n\n</td>`,
  );
  return `<table><tr>${heads.join('')}</tr><tr>${cells.join('')}</tr></table>`;
}

/** The first entries that there is room for, and how many are left out. */
export function some<T>(entries: T[], noun: string, room: Room, tell: (entry: T, at: number) => string[]): string[] {
  const left = entries.length - room.entries;
  return [
    ...entries.slice(0, room.entries).flatMap(tell),
    ...(left > 0 ? [`\n…and ${count(left, `more ${noun}`)}.`] : []),
  ];
}

export function rows(entries: Row[], room: Room): string {
  const line = ([label, text]: Row): string[] => [`- **${label}:** ${sentence(text, room)}`];
  return some(entries, 'line', { ...room, entries: Math.max(room.entries, 10) }, line).join('\n');
}

/** The spaces keep a backslash or a backtick of the text around it from touching a code span. */
function sentence(text: string, room: Room): string {
  const parts = aroundCommands(oneLine(text, room.text));
  const shown = parts.map((part, at) => (at % 2 === 1 ? `\`${part}\`` : markdownText(part, room.text)));
  return shown.filter(Boolean).join(' ');
}

export function table(head: string[], cells: string[][], room: Room): string {
  if (cells.length === 0) return '';
  const line = (texts: string[]): string[] => [
    `| ${texts.map((text) => markdownText(text, Math.min(room.text, 200))).join(' | ')} |`,
  ];
  return [...line(head), `|${'---|'.repeat(head.length)}`, ...some(cells, 'row', room, line)].join('\n');
}

/** `label` is our own text. */
export function fold(label: string, blocks: string[]): string {
  return [`<details><summary>${label}</summary>`, ...blocks.filter(Boolean), '</details>'].join('\n\n');
}
