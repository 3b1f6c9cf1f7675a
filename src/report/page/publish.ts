// A report leaves this machine, and most of its text comes from agents and from the target.
import { maskSecrets, namesSecret } from '../../core/secrets.ts';
import { inert } from '../../core/text.ts';
import type { Overview } from './overview.ts';

/**
 * Spells out the characters that hide or reorder text, and takes out secrets and the folders that would name the user.
 * `places` maps each such folder to what stands for it. A diff keeps them: there they are in the files.
 * `known` are values that are secret whatever they look like.
 */
export function forPublishing(overview: Overview, places: Record<string, string>, known: string[] = []): Overview {
  const patterns = Object.entries(places)
    // A folder such as /app names nobody, and may as well be a route.
    .filter(([folder]) => folder.lastIndexOf('/') > 0)
    .toSorted(([a], [b]) => b.length - a.length)
    .map(([folder, shown]) => ({ shown, pattern: wholePath(folder) }));
  const placeless = (text: string): string =>
    patterns.reduce((rest, { pattern, shown }) => rest.replace(pattern, () => shown), text);
  const text = JSON.stringify(overview, (key, value: unknown) => {
    if (typeof value !== 'string') return value;
    // A probe's `env` and `headers` hold a secret apart from its name.
    if (namesSecret(key)) return '[secret]';
    return inert(maskSecrets(key === 'diff' ? value : placeless(value), known));
  });
  return JSON.parse(text) as Overview;
}

/** The folder as a path or a file URL, but not as a part of another name. */
function wholePath(folder: string): RegExp {
  const literal = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const url = `file://${literal(encodeURI(folder.toWellFormed()))}`;
  return new RegExp(`(?:${url}|(?<![\\w./])${literal(folder)})(?![\\w-]|\\.\\w)`, 'g');
}
