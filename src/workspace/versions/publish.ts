// What a record may not publish.
import { UsageError } from '../../core/errors.ts';
import { listed, oneLine } from '../../core/text.ts';
import type { Workspace } from '../workspace.ts';
import { LARGE_BYTES } from './left-out.ts';
import { changedPaths, type Manifest } from './manifest.ts';
import { clearedAmong, hasSecretName, howToClear, isIllustration, scan } from './secrets.ts';

export const MAX_PATCH_BYTES: number = 20 * 2 ** 20;

/** By sizes alone, before anything is read. A small edit of a large file makes a small patch, but git must hold the file. */
export function refuseLargeChange(from: Manifest, to: Manifest): void {
  let [grown, compared] = [0, 0];
  for (const path of changedPaths(from, to)) {
    const [before, after] = [sizeIn(from, path), sizeIn(to, path)];
    grown += Math.max(0, after - before);
    compared += Math.max(before, after);
  }
  if (grown > MAX_PATCH_BYTES || compared > LARGE_BYTES) refuseSize(largestChanges(from, to));
}

const sizeIn = (manifest: Manifest, path: string): number => manifest.get(path)?.blob.size ?? 0;

export function largestChanges(from: Manifest, to: Manifest): string[] {
  const size = (path: string): number => Math.max(sizeIn(from, path), sizeIn(to, path));
  return changedPaths(from, to).toSorted((a, b) => size(b) - size(a));
}

export function refuseSize(largest: string[]): never {
  throw new UsageError(
    'version-too-large',
    `The version differs from the default branch by more than ${MAX_PATCH_BYTES / 2 ** 20} MiB. Its largest changed files are ${listed(largest.slice(0, 3))}.`,
    'Ignore what is generated in .gitignore, or merge the large files first.',
  );
}

/**
 * A commit that the base lacks is no safer than an untracked file: the patch outlives its amendment, and a squash.
 * Gives the changed files that hold a secret in the base, with those secrets. A patch must not quote them either.
 */
export async function refuseSecrets(
  { root, store }: Workspace,
  base: Manifest,
  manifest: Manifest,
): Promise<Map<string, string[]>> {
  const paths = changedPaths(base, manifest);
  const textsIn = (side: Manifest): { path: string; text: string }[] =>
    paths.map((path) => {
      const entry = side.get(path);
      // Without its NULs, ASCII in UTF-16 reads as it does in UTF-8.
      return { path, text: entry ? store.read(entry.blob).toString('latin1').replaceAll('\0', '') : '' };
    });
  const texts = [...textsIn(manifest), ...textsIn(base)];
  const found = (await scan(texts)).map((secrets, at) =>
    secrets
      .filter(({ byName }) => !(byName && isIllustration(texts[at]!.path)))
      .map(({ start, end, kind }) => ({ kind, start, value: texts[at]!.text.slice(start, end) })),
  );
  const faults = new Map<string, string>();
  const held = new Map<string, string[]>();
  for (const [at, path] of paths.entries()) {
    const old = found[paths.length + at]!.map(({ value }) => value);
    if (base.has(path) && (old.length > 0 || hasSecretName(path))) held.set(path, old);
    const fresh = found[at]!.find(({ value }) => !old.includes(value));
    if (fresh)
      faults.set(path, ` (line ${texts[at]!.text.slice(0, fresh.start).split('\n').length} holds ${fresh.kind})`);
    else if (manifest.has(path) && hasSecretName(path)) faults.set(path, '');
  }
  for (const path of clearedAmong(root, [...faults.keys()])) faults.delete(path);
  const [first, ...others] = faults.keys();
  if (first === undefined) return held;
  throw new UsageError(
    'secret-in-version',
    `${oneLine(first)} looks like a secret${faults.get(first)}, and a record would publish it.${others.length > 0 ? ` The same goes for ${listed(others)}.` : ''}`,
    `Remove it, or untrack it and ignore it in .gitignore. ${howToClear(first)}`,
  );
}
