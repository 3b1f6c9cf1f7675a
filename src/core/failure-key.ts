import { digestOf, type Json } from './digest.ts';
import { isMap } from './json.ts';

/** Parts of a transcript that only describe it: rewording them makes no new failure. */
const DESCRIPTIVE = new Set(['hypothesis', 'category', 'finding']);

/** Equal for two sightings of one failure: the same transcript and the same detector. */
export function failureKey({ transcript, detector }: { transcript: Json; detector?: Json }): string {
  // With no detector nothing was run, and the description is all there is.
  const essence =
    isMap(transcript) && detector !== undefined
      ? Object.fromEntries(Object.entries(transcript).filter(([key]) => !DESCRIPTIVE.has(key)))
      : transcript;
  return digestOf([essence, detector]);
}
