// A probe that reads a fixture or a test from the repository is only as strong as that file.
import { posix } from 'node:path';
import type { Json } from '../core/digest.ts';

const FIXTURE =
  /(^|\/)(tests?|specs?|__tests__|test[-_]?data|samples?)\/|fixture|(^|\/)test_[^/]*$|[._](test|spec)\.\w+$/i;

/** Parts of a transcript that are never run. */
const INERT = new Set(['hypothesis', 'finding', 'expect']);

function collect(value: Json | undefined, found: { texts: string[]; keys: Set<string> }): void {
  if (typeof value === 'string') found.texts.push(value);
  if (value === null || typeof value !== 'object') return;
  for (const [key, item] of Object.entries(value)) {
    found.keys.add(key);
    if (!INERT.has(key)) collect(item, found);
  }
}

/**
 * The paths in a transcript that are fixtures or tests by their name, or are among `policy`. They need not exist.
 * A file that the transcript carries, under its path as a key, is part of the record and is left out.
 */
export function fixturesNamed(transcript: Json, policy: Set<string>): string[] {
  const found = { texts: [] as string[], keys: new Set<string>() };
  collect(transcript, found);
  const words = found.texts.flatMap((text) => text.match(/[\p{L}\p{N}_@+./-]{3,300}/gu) ?? []);
  // A script that the probe brings reaches the repository through `../`.
  const paths = new Set(words.map((word) => posix.normalize(word).replace(/^(\.\.\/)+/, '')));
  return [...paths].filter((path) => !found.keys.has(path) && (FIXTURE.test(path) || policy.has(path)));
}
