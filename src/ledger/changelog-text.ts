// The changelog's section as text: the records' lines, what people wrote around them, and merge conflicts.
import { readSection, withoutSection, withSection } from '../config/changelog-section.ts';

export interface Line {
  id: string;
  /** `undefined` where the line says none of these. */
  says: 'open' | 'closed' | 'superseded' | undefined;
  text: string;
}

/** A record's line with the note under it, or else one line of any other text. */
export interface Piece {
  line?: Line;
  /** The note starts with a line end. */
  rest: string;
}

const LINE = /^[-*] +(EXP-\d{3,})\b:? *(?:(open|superseded)\b|(closed) by +[^\s—])?/;
const HEADING = '## Exploits';

export function piecesOf(section = `\n${HEADING}\n\n`): Piece[] {
  // Two sections that a merge left are read as one, which needs one heading.
  const joined = section.replace(new RegExp(`\\n+${HEADING}\\n+`, 'g'), (heading, at: number) =>
    at > section.indexOf(HEADING) ? '\n' : heading,
  );
  const pieces: Piece[] = [];
  let blanks: string[] = [];
  for (const text of joined.replace(/\n$/, '').split('\n')) {
    if (text.trim() === '') {
      blanks.push(text);
      continue;
    }
    const [, id, other, closed] = LINE.exec(text) ?? [];
    const last = pieces.at(-1);
    // As in Markdown, an item goes on through indented lines, and through plain text that follows it directly.
    if (last?.line && !id && (/^\s/.test(text) || (blanks.length === 0 && !/^([-*+] |#)/.test(text))))
      last.rest += ['', ...blanks, text].join('\n');
    else {
      pieces.push(...blanks.map((rest) => ({ rest })));
      pieces.push(id ? { line: { id, says: (other ?? closed) as Line['says'], text }, rest: '' } : { rest: text });
    }
    blanks = [];
  }
  return pieces;
}

const textOf = ({ line, rest }: Piece): string => (line?.text ?? '') + rest;

export function sectionOf(pieces: Piece[]): string {
  return pieces.map(textOf).join('\n');
}

/** Adds to the end of the list, which need not be the end of the section. */
export function appended(pieces: Piece[], more: Piece[]): Piece[] {
  const end = pieces.findLastIndex(({ line }) => line) + 1;
  if (more.length === 0 || end > 0) return pieces.toSpliced(end, 0, ...more);
  return [...pieces, ...(pieces.at(-1)?.rest.trim() ? [{ rest: '' }] : []), ...more];
}

export function linesIn(changelog: Uint8Array | undefined): Line[] {
  return piecesOf(changelog && readSection(changelog)).flatMap(({ line }) => line ?? []);
}

const CONFLICT = /^<{7} .*\r?\n([^]*?)(?:^\|{7}(?: .*)?\r?\n[^]*?)?^={7}\r?\n([^]*?)^>{7} .*(?:\r?\n)?/gm;
const MARKER = /^[<>]{7} /m;

/** Whether a merge conflict, or what is left of one, touches the section. */
export function isConflicted(changelog: Buffer): boolean {
  const conflicts = changelog.toString('latin1').match(CONFLICT) ?? [];
  return MARKER.test(readSection(changelog) ?? '') || conflicts.some((text) => text.includes('proofhouse:exploits'));
}

/** With both sides of a conflict in the section. `undefined` where the sides differ in the user's own text too. */
export function settled(changelog: Buffer): Buffer | undefined {
  if (!isConflicted(changelog)) return changelog;
  const side = (group: string): Buffer => Buffer.from(changelog.toString('latin1').replace(CONFLICT, group), 'latin1');
  const [ours, theirs] = [side('$1'), side('$2')];
  const outside = (text: Buffer): string => withoutSection(text)?.toString('latin1') ?? '';
  if (outside(ours) !== outside(theirs) || isConflicted(ours) || isConflicted(theirs)) return undefined;
  const pieces = piecesOf(readSection(ours));
  const known = new Set(['', ...pieces.map(textOf)]);
  const added = piecesOf(readSection(theirs)).filter((piece) => !known.has(textOf(piece)));
  return withSection(ours, sectionOf(appended(pieces, added)));
}
