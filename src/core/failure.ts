// The two questions that are asked of every failure: is it the same as another, and can it be recorded?
import { digestOf, type Json } from './digest.ts';
import { isMap } from './json.ts';
import type { Trial } from './types.ts';

/** Parts of a transcript that only describe it: rewording them makes no new failure. */
const DESCRIPTIVE = new Set(['hypothesis', 'category', 'finding']);

/** Equal for two sightings of one failure: the same transcript and the same detector. */
export function failureKey({ transcript, detector }: { transcript: Json; detector?: Json }): string {
  // With no detector nothing was run, and the description is all there is.
  const essence =
    isMap(transcript) && detector !== undefined
      ? Object.fromEntries(Object.entries(transcript).filter(([key]) => !DESCRIPTIVE.has(key)))
      : transcript;
  // A race counts 8 bookings in one run and 7 in the next.
  const likeness =
    isMap(detector) && typeof detector.error === 'string'
      ? { ...detector, error: detector.error.replace(/\d+/g, '0') }
      : detector;
  return digestOf([essence, likeness]);
}

/** No replay, no record: only a failure that proofhouse saw, and can recognise again, may become an exploit. */
export function whyUnrecordable({ result, detector, unrecordable }: Trial): string | undefined {
  if (result === 'held') return 'it did not break';
  const wasSeen = (result === 'broke' || result === 'flaky') && detector !== undefined;
  return unrecordable ?? (wasSeen ? undefined : `it is ${result}, which is no verdict`);
}
