// Groups of differences, as the findings that a reader gets. Pure.
import type { ReviewFinding } from '../../core/review.ts';
import { oneLine } from '../../core/text.ts';
import { calleeOf } from '../../fuzz/compare/call.ts';
import { differingFacts, type Seen } from '../../fuzz/compare/difference.ts';
import type { Ranked } from '../../fuzz/compare/grouping.ts';
import type { Language } from '../../fuzz/compare/language.ts';
import type { Searched } from '../../fuzz/compare/search.ts';
import type { Difference } from '../../fuzz/compare/variation.ts';
import type { Input } from '../../fuzz/input/value.ts';
import type { Site } from '../../fuzz/worker/protocol.ts';
import { findingId } from '../finding-id.ts';

export interface Draft {
  finding: ReviewFinding;
  difference: Difference;
}

export interface Scene extends Pick<Searched, 'refusals'> {
  language: Language;
  sites: Map<number, Site>;
  /** Whether the version has this file, as opposed to building it. */
  has(file: string): boolean;
  /** Whether the change wrote this line, and did not only move it. */
  isFresh(file: string, line: number): boolean;
}

const TITLES: Record<Difference['kind'], string> = {
  crash: 'now crashes',
  hang: 'no longer returns',
  lost: 'no longer gives a result',
  result: 'gives another result',
  argument: 'treats its arguments differently',
  refusal: 'is now refused',
  error: 'throws another type of error',
  accepted: 'now gives a result',
  signature: 'can no longer be called this way',
};
const SHOWN_FACTS = 4;

function told(seen: Seen, other: Seen): string {
  if (seen.ending === 'hung') return 'It runs out of time or memory, or ends the process.';
  if (seen.ending !== 'returned')
    return oneLine(`throws ${seen.facts[0]?.[1]}${seen.message ? `: ${seen.message}` : ''}`, 300);
  const differing = other.ending === 'returned' ? differingFacts(seen, other) : ['result'];
  const facts = seen.facts.filter(([what]) => differing.includes(what)).slice(0, SHOWN_FACTS);
  return facts
    .map(([what, value]) => oneLine(what === 'result' ? `returns ${value}` : `${what}: ${value}`, 300))
    .join('\n');
}

export function draftOf(difference: Ranked, scene: Scene): Draft | [] {
  const { shape, kind, before, after, isLoose, isAsserted, realistic } = difference;
  const [, file = '', line] = /^(.+):(\d+)$/.exec(after.place ?? '') ?? [];
  const isNew = before.ending === 'missing';
  // A function that was only moved or renamed is new to the base, and its old faults are not the change's.
  if (isNew && !scene.isFresh(file, Number(line))) return [];
  const isFailure = (kind === 'crash' || kind === 'hang') && before.ending !== 'refused';
  const isUsual = scene.refusals.get(calleeOf(shape))?.has(after.facts[0]?.[1] ?? '') === true;
  if (isNew && isUsual) return [];
  const isCrash = isFailure && !isLoose && !isUsual;
  const level = isAsserted && kind !== 'signature' ? 'note' : isCrash && !isNew ? 'defect' : 'question';
  const site = scene.sites.get(difference.site ?? 0) ?? [...scene.sites].find(([id]) => id > 0)?.[1];
  const place = scene.has(file)
    ? { file, line: Number(line) }
    : site && scene.has(site[2])
      ? { file: site[2], line: site[3] }
      : {};
  const call = (input: Input): string => oneLine(scene.language.show({ shape, input }), 240);
  const isAlso = realistic && call(realistic) !== call(difference.input);
  const advice =
    level === 'note' ? "The change's own tests ask for this." : isAlso && `The same goes for ${call(realistic)}.`;
  const name = isCrash ? 'new-crash' : 'changed-behaviour';
  const finding: ReviewFinding = {
    // The search may shrink to another input on the next push, and the branch may move.
    id: findingId(name, calleeOf(shape), kind, after.facts[0]?.[0] === 'throws' ? after.facts[0][1] : ''),
    kind: name,
    level,
    title: `${call(difference.input)} ${isNew ? 'crashes' : TITLES[kind === 'signature' && after.ending === 'returned' ? 'result' : kind]}`,
    ...place,
    origin: isNew ? 'unknown' : 'introduced',
    before: isNew ? 'The function is new.' : told(before, after),
    after: told(after, before),
    ...(advice && { advice }),
  };
  return { finding, difference };
}
