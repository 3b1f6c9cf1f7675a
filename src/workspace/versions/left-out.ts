// The files of the user's tree that no version holds, though git does not ignore them. The user is told of each.
import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { encodeNames } from '../../core/file-names.ts';
import { listed, oneLine } from '../../core/text.ts';
import { gitLine } from '../../git/git.ts';
import type { Workspace } from '../workspace.ts';
import { attributesOf } from './line-ends.ts';
import { clearedAmong, howToClear, isSecretFile } from './secrets.ts';

/** GitHub takes no larger file. */
export const LARGE_BYTES: number = 100 * 2 ** 20;
const LARGE = `larger than ${LARGE_BYTES / 2 ** 20} MiB`;

export function sizeOnDisk(root: string, path: string): number {
  try {
    return lstatSync(encodeNames(join(root, path))).size;
  } catch {
    // Reading the file says what is wrong with it.
    return 0;
  }
}

/** Of untracked files, the secrets and the very large ones. What is in no copy, no probe can print and no agent can read. */
export function leaveOut(workspace: Workspace, untracked: string[], read: (path: string) => string): Set<string> {
  const { root } = workspace;
  const warn = (text: string): void => workspace.once(text, () => workspace.progress.warn(text));
  const large = new Set(untracked.filter((path) => sizeOnDisk(root, path) > LARGE_BYTES));
  const suspects = untracked.filter((path) => !large.has(path) && isSecretFile(path, () => read(path)));
  const cleared = clearedAmong(root, suspects);
  const secrets = suspects.filter((path) => !cleared.has(path));
  if (secrets[0] !== undefined)
    warn(
      `Probes and records go without what is untracked and looks like a secret: ${listed(secrets)}. Ignore it in .gitignore. If probes need it, give them dummy values with \`env\`, or lend it with \`share\`. ${howToClear(secrets[0])}`,
    );
  if (large.size > 0)
    warn(
      `Probes go without what is untracked and ${LARGE}: ${listed([...large])}. Ignore it in .gitignore. If probes need it, lend it with \`share\`.`,
    );
  return new Set([...secrets, ...large]);
}

/** A tracked file cannot be left out. A very large one is refused unread where its size shows that it is not as committed. */
export function refuseLargeEdit(root: string, path: string, size: number): void {
  if (size <= LARGE_BYTES) return;
  const committed = gitLine(dirname(join(root, path)), ['cat-file', '-s', `HEAD:./${basename(path)}`]);
  if (Number(committed) === size || attributesOf(root, [path]).get(path)?.filter === 'lfs') return;
  throw new UsageError(
    'too-large',
    `${oneLine(path)} is ${LARGE}, and has changes that are not committed.`,
    'Commit it or put it back. Or untrack it with `git rm --cached`, ignore it in .gitignore, and lend it with `share`.',
  );
}
