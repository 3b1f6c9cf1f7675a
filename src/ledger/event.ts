// Later facts about a record, and what they add up to.
import * as z from 'zod';
import { digestOf } from '../core/digest.ts';
import type { Reproduction } from '../core/types.ts';
import { exploitId, reproductionShape } from './record.ts';

const common = {
  format: z.literal(1),
  /** For readers. An event belongs to the record whose fingerprint is `record`. */
  exploit: exploitId,
  record: z.string(),
  reason: z.string().min(1),
  at: z.iso.datetime(),
};

export const eventSchema = z.discriminatedUnion('event', [
  z.strictObject({ event: z.literal('supersede'), ...common, probe: z.strictObject(reproductionShape).optional() }),
  z.strictObject({ event: z.literal('accept'), ...common, until: z.iso.date() }),
]);

/** In the reason of a `supersede`, it stands between the judge's words and the repairer's. */
export const DISPUTE_MARK = ' (The dispute: ';

export type LedgerEvent = z.output<typeof eventSchema>;

export interface Acceptance {
  reason: string;
  /** The last day on which it holds, in UTC. */
  until: string;
}

export type RecordStanding =
  | { kind: 'superseded'; reason: string }
  /** `reproduction` is what runs on current versions. */
  | { kind: 'live'; reproduction: Reproduction; accepted?: Acceptance; expired?: Acceptance };

/** Named by content, so two branches never add different events under one name. The id is left out for `renumber`. */
export function eventPath(event: LedgerEvent): string {
  return `events/${event.event}-${digestOf({ ...event, exploit: undefined }).slice(0, 16)}.json`;
}

export const today = (): string => new Date().toISOString().slice(0, 10);

/** What one record's events say on a day. The latest of each kind counts. */
export function standingOf(record: Reproduction, events: LedgerEvent[], day: string): RecordStanding {
  const ordered = events.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const superseded = ordered.findLast((event) => event.event === 'supersede');
  if (superseded && !superseded.probe) return { kind: 'superseded', reason: superseded.reason };
  const { rule, transcript, detector, toolchain, rate, version, brokeOn }: Reproduction = superseded?.probe ?? record;
  const reproduction = { rule, transcript, detector, toolchain, rate, version, brokeOn };
  const live = { kind: 'live', reproduction } as const;
  const accept = ordered.findLast((event) => event.event === 'accept');
  if (!accept) return live;
  const acceptance = { reason: accept.reason, until: accept.until };
  return day <= accept.until ? { ...live, accepted: acceptance } : { ...live, expired: acceptance };
}

/** The status that an event gives in place of a replay, if one does. */
export function statusByEvent(standing: RecordStanding): 'superseded' | 'accepted' | undefined {
  return standing.kind === 'superseded' ? 'superseded' : standing.accepted && 'accepted';
}
