// One line for each record. Lines keep their order, since moving one would make merges conflict.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readSection, withSection } from '../config/changelog-section.ts';
import { unlessNone } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import { readIfPresent, writeAtomic } from '../core/files.ts';
import { markdownText } from '../core/text.ts';
import type { Replay } from '../core/words.ts';
import { standingNow, type Entry } from './folder.ts';

export interface Line {
  id: string;
  /** `undefined` where the line says none of these. */
  says: 'open' | 'closed' | 'superseded' | undefined;
  text: string;
}

export interface ReplayNote {
  id: string;
  replay: Replay;
  repair?: string;
}

const LINE = /^[-*] +(EXP-\d{3,})\b:? *(?:(open|superseded)\b|(closed) by +[^\s—])?.*/gm;

function linesOf(section: string): Line[] {
  return [...section.matchAll(LINE)].map(([text, id = '', other, closed]) => ({
    id,
    says: (other ?? closed) as Line['says'],
    text,
  }));
}

export function linesIn(changelog: Uint8Array | undefined): Line[] {
  return linesOf((changelog && readSection(changelog)) ?? '');
}

export function sectionOf(lines: string[]): string {
  return `\n## Exploits\n\n${lines.join('\n')}`;
}

/** Why the section cannot be kept in this file, if it cannot. */
export function changelogObstacle(root: string, path: string): string | undefined {
  const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
  const fix = 'Set "changelog" in proofhouse.yaml to a UTF-8 file, or to none.';
  if (stat && !stat.isFile()) return `${path} is a link or a folder, so it is left alone. ${fix}`;
  return readIfPresent(join(root, path))?.includes(0)
    ? `${path} is not UTF-8 text, so it is left alone. ${fix}`
    : undefined;
}

/** Gives each entry a line that agrees with its events and with its note, if it has one. The caller holds the lock. */
export function updateChangelog(project: Project, entries: Entry[], notes: ReplayNote[] = [], keep?: string[]): void {
  const path = unlessNone(project.config.changelog);
  if (path === undefined) return;
  const obstacle = changelogObstacle(project.root, path);
  if (obstacle) return project.progress.warn(obstacle);
  const before = readIfPresent(join(project.root, path));
  const lines = new Map(linesIn(before).map((line) => [line.id, line]));
  if (lines.size + entries.length === 0) return;
  const texts = new Map([...lines].filter(([id]) => keep?.includes(id) ?? true).map(([id, line]) => [id, line.text]));
  const noted = new Map(notes.map((note) => [note.id, note]));
  for (const entry of entries) {
    const { id } = entry.record;
    texts.set(id, lineFor(entry, lines.get(id), noted.get(id)));
  }
  const after = withSection(before, sectionOf([...texts.values()]));
  if (!before?.equals(after)) writeAtomic(join(project.root, path), after);
}

/** An id stands in a code span, where it needs no escapes and can be searched for. */
const named = (id: string): string => (/^[\w.:-]{1,80}$/.test(id) ? `\`${id}\`` : markdownText(id, 80));

export function lineFor(entry: Entry, earlier?: Line, note?: ReplayNote): string {
  const { record } = entry;
  const line = (status: string, detail?: string): string =>
    `- ${record.id} ${status} — ${markdownText(record.title, 160) || 'untitled'}${detail ? ` (${markdownText(detail, 300)})` : ''}`;
  const standing = standingNow(entry);
  if (standing.kind === 'superseded') return line('superseded', standing.reason);
  if (standing.accepted) return line(`open, accepted until ${standing.accepted.until}`, standing.accepted.reason);
  const replay = note?.replay;
  if (replay?.status === 'closed') {
    // The first version that closed it keeps the credit.
    const stillTrue =
      earlier?.says === 'closed' && [named, markdownText].some((shown) => earlier.text.includes(shown(replay.cites)));
    if (stillTrue && !note?.repair) return earlier.text;
    return line(
      `closed by ${replay.by ? markdownText(replay.by) : `a repair to rule ${named(replay.cites)}`}`,
      note?.repair,
    );
  }
  const unknown = replay === undefined || replay.status === 'error';
  return unknown && earlier?.says === 'closed' ? earlier.text : line('open');
}
