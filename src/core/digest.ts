import { createHash } from 'node:crypto';
import { isMap } from './json.ts';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json | undefined };

/** Lower-case hex. */
export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    isMap(item) ? Object.fromEntries(Object.entries(item).toSorted(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

export function digestOf(value: unknown): string {
  return sha256(canonicalJson(value));
}
