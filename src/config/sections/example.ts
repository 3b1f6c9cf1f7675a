// A law's examples may hold values that JSON lacks, written with YAML's tags. Policy is compared and digested as JSON,
// so each becomes a map whose one key is its tag. A config in JSON writes that map itself.
import * as z from 'zod';

function untagged(value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) return { '!!float': String(value) };
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof Uint8Array) return { '!!binary': Buffer.from(value).toString('base64') };
  if (value instanceof Date) return { '!!timestamp': value.toJSON() };
  if (value instanceof Set) return { '!!set': Array.from(value, untagged) };
  if (value instanceof Map) return { '!!omap': Array.from(value, untagged) };
  if (Array.isArray(value)) return value.map(untagged);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, untagged(item)]));
}

export const example = z.preprocess(untagged, z.json());
