// What a run shows to an agent or keeps as its report holds no secret that a program printed.
import type { Project } from '../config/project.ts';
import { secretsOf } from '../config/secrets.ts';
import { isMap } from '../core/json.ts';
import { maskSecrets } from '../core/secrets.ts';

/** These are run again, are the user's own words about the work, or are masked where they are made. */
const AS_THEY_ARE = new Set([
  'probe',
  'transcript',

  'reproduce',
  'work',
  'stop',
  'rule',
  'rules',
  'diff',
  'changed',
]);

export function masked<T>(shown: T, project: Project): T {
  const known = secretsOf(project);
  const mask = (value: unknown): unknown => {
    if (typeof value === 'string') return maskSecrets(value, known);
    if (Array.isArray(value)) return value.map(mask);
    if (!isMap(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, AS_THEY_ARE.has(key) ? item : mask(item)]),
    );
  };
  return mask(shown) as T;
}
