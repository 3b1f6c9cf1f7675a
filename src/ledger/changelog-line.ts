// One record's line. Its status is proofhouse's to keep true; the words around that may be a person's.
import { markdownText } from '../core/text.ts';
import type { Replay } from '../core/types.ts';
import type { Line } from './changelog-text.ts';
import { DISPUTE_MARK } from './event.ts';
import { standingNow, type LedgerEntry } from './folder.ts';

export interface ReplayNote {
  id: string;
  replay: Replay;
  repair?: string;
}

/** An id stands in a code span, where it needs no escapes and can be searched for. */
const named = (id: string): string => (/^[\w.:-]{1,80}$/.test(id) ? `\`${id}\`` : markdownText(id, 80));
const aside = (detail?: string): string => (detail ? ` (${markdownText(detail, 300)})` : '');

export const titleOf = ({ record }: LedgerEntry): string => markdownText(record.title, 160) || 'untitled';

const OWN_STATUS =
  /^(open(, accepted until [\d-]+)?|superseded|closed by (a repair to rule (`[^`]+`|[^`]+)|\S+( \S+)?, article \S+))$/;

/** `words` is what follows the status and outlives it. `whole` says that the line holds nothing else worth keeping. */
function partsOf(entry: LedgerEntry, { says, text }: Line): { ownStatus: boolean; words: string; whole: boolean } {
  const title = titleOf(entry);
  const [, status = '', tail = title] = /^[-*] +EXP-\d+:? *(.*?)(?: — (.*))?$/s.exec(text.trimEnd()) ?? [];
  const ownStatus = OWN_STATUS.test(status);
  const start = tail.startsWith(title) ? title : '';
  const more = entry.events.reduce(
    (left, { event }) => left.replace(aside(event.reason), ''),
    tail.slice(start.length),
  );
  const tellsOfRepair = says === 'closed' && start !== '' && /^ \(.*\)$/.test(more);
  return { ownStatus, words: tellsOfRepair ? title : start + more, whole: ownStatus && !tellsOfRepair };
}

/** Whether `lineFor` carries over all that a person may have written in this line, whatever the new status. */
export function carriesOver(entry: LedgerEntry, line: Line): boolean {
  return partsOf(entry, line).whole;
}

export function lineFor(entry: LedgerEntry, earlier?: Line, note?: ReplayNote): string {
  const parts = earlier && partsOf(entry, earlier);
  const line = (status: string, detail?: string): string =>
    `- ${entry.record.id} ${status} — ${parts?.words ?? titleOf(entry)}${aside(detail)}`;
  const byHand = (says: Line['says']): string | undefined =>
    earlier && earlier.says === says && !parts?.ownStatus ? earlier.text : undefined;
  const standing = standingNow(entry);
  // An argument between agents is no news for the project's users.
  if (standing.kind === 'superseded')
    return (
      byHand('superseded') ?? line('superseded', standing.reason.includes(DISPUTE_MARK) ? undefined : standing.reason)
    );
  if (standing.accepted) return line(`open, accepted until ${standing.accepted.until}`, standing.accepted.reason);
  const replay = note?.replay;
  if (replay?.status === 'closed') {
    // The first version that closed it keeps the credit, and so does whatever a person named.
    const stillTrue =
      earlier?.says === 'closed' &&
      (!parts?.ownStatus || [named, markdownText].some((shown) => earlier.text.includes(shown(replay.cites))));
    if (stillTrue && !note?.repair) return earlier.text;
    return line(
      `closed by ${replay.by ? markdownText(replay.by) : `a repair to rule ${named(replay.cites)}`}`,
      note?.repair,
    );
  }
  const unknown = replay === undefined || replay.status === 'error';
  if (unknown && earlier?.says === 'closed') return earlier.text;
  return (earlier?.text.includes('open, accepted until') ? undefined : byHand('open')) ?? line('open');
}
