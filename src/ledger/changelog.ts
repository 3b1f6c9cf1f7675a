// One line for each record. Lines keep their order, since moving one would make merges conflict.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readSection, withSection } from '../config/changelog-section.ts';
import { unlessNone } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import { DEFAULT_CHANGELOG } from '../config/sections/ledger.ts';
import { namesIn, readIfPresent, writeAtomic } from '../core/files.ts';
import { carriesOver, lineFor, titleOf, type ReplayNote } from './changelog-line.ts';
import { appended, piecesOf, sectionOf, settled, type Line, type Piece } from './changelog-text.ts';
import type { LedgerEntry } from './folder.ts';
import { keepCopy } from './kept-copy.ts';

/** With no ending, `news` or `history` is as likely a folder of code. */
const CHANGELOG_NAMES = [
  /^(change[-_]?log|changes|history|news|release[-_]?notes|releases)\.(md|markdown|rst|txt|adoc|rdoc|org|d)$/i,
  /^(CHANGELOG|ChangeLog|Changelog|changelog|CHANGES|Changes|HISTORY|NEWS|\.changeset)$/,
];

/** Where the lines are kept, if anywhere. The default is not created beside a changelog of another name. */
export function changelogOf({ root, config }: Project): string | undefined {
  const hasOther = (): boolean =>
    ['.', 'doc', 'docs'].some((dir) =>
      namesIn(join(root, dir)).some((name) => CHANGELOG_NAMES.some((pattern) => pattern.test(name))),
    );
  const isUnwanted = config.changelog === DEFAULT_CHANGELOG && !namesIn(root).includes(DEFAULT_CHANGELOG) && hasOther();
  return isUnwanted ? undefined : unlessNone(config.changelog);
}

/** Why the section cannot be kept in this file, if it cannot. */
export function changelogObstacle(root: string, path: string): string | undefined {
  const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
  const fix = 'Set "changelog" in proofhouse.yaml to a UTF-8 file, or to none.';
  if (stat && !stat.isFile()) return `${path} is a link or a folder, so it is left alone. ${fix}`;
  const content = readIfPresent(join(root, path));
  if (content?.includes(0)) return `${path} is not UTF-8 text, so it is left alone. ${fix}`;
  return content && !settled(content)
    ? `${path} has a merge conflict that reaches beyond the list of exploits, so it is left alone. Resolve it, keeping one pair of proofhouse's marks, then run "proofhouse generate-tests", which adds any line that is missing.`
    : undefined;
}

/** Replaces the changelog, and keeps a copy first where that `loses` text. */
export function writeChangelog(project: Project, path: string, after: Buffer, loses = false): void {
  const before = readIfPresent(join(project.root, path));
  if (before?.equals(after)) return;
  // The section is read as UTF-8, so a note in another encoding does not come through.
  if (before && (loses || (readSection(before)?.includes('\ufffd') && !before.includes('\ufffd'))))
    keepCopy(project, path, before, 'loses text that may be yours from its list of exploits');
  writeAtomic(join(project.root, path), after);
}

/**
 * Gives each entry a line that agrees with its events and with its note, if it has one. An earlier line that is not
 * `current` goes, with the note under it. The caller holds the lock.
 */
export function updateChangelog(
  project: Project,
  entries: LedgerEntry[],
  notes: ReplayNote[] = [],
  current: (id: string) => boolean = () => true,
): void {
  const path = changelogOf(project);
  if (path === undefined) return;
  const obstacle = changelogObstacle(project.root, path);
  if (obstacle) return project.progress.warn(obstacle);
  const found = readIfPresent(join(project.root, path));
  const before = found && settled(found);
  const earlier = piecesOf(before && readSection(before));
  if (entries.length === 0 && !earlier.some(({ line }) => line)) return;

  let pieces = earlier.filter(({ line }) => !line || current(line.id));
  let loses = pieces.length < earlier.length;
  const noted = new Map(notes.map((note) => [note.id, note]));
  for (const entry of entries) {
    const { id } = entry.record;
    const own = pieces.filter(({ line }) => line?.id === id);
    const lines = own.flatMap(({ line }) => line ?? []).toSorted((a, b) => worth(entry, b) - worth(entry, a));
    const text = lineFor(entry, lines[0], noted.get(id));
    loses ||= lines.some((line) => line.text !== text && !isSaidBy(entry, line, lines[0]));
    const piece: Piece = {
      line: { id, says: undefined, text },
      rest: [...new Set(own.map(({ rest }) => rest))].join(''),
    };
    pieces = own[0]
      ? pieces.flatMap((one) => (one === own[0] ? piece : own.includes(one) ? [] : one))
      : appended(pieces, [piece]);
  }
  writeChangelog(project, path, withSection(before, sectionOf(pieces)), loses);
}

/** Of the lines that a merge left for one id, the one to go on from. */
function worth(entry: LedgerEntry, line: Line): number {
  const signs = [line.says !== undefined, line.text.includes(titleOf(entry)), line.says === 'closed'];
  return signs.reduce((sum, sign) => sum * 2 + Number(sign), 0) * 2 + Number(!carriesOver(entry, line));
}

/** Whether a line that is written from `chosen` has all of this line's words. */
function isSaidBy(entry: LedgerEntry, line: Line, chosen: Line | undefined): boolean {
  return carriesOver(entry, line) && [lineFor(entry), chosen && lineFor(entry, chosen)].includes(lineFor(entry, line));
}
