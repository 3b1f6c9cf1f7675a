// Untracked files in the user's tree that are about a run and no part of the work: its log, and submitted replies.
// They are kept out of versions, where they would tell the attacker what the builder said.
import { realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readIfPresent, storedJson, writeAtomic } from '../core/files.ts';
import { isInside } from '../core/paths.ts';
import { tryGit } from '../git/git.ts';
import type { Session } from './session.ts';

const listFile = (runDir: string): string => join(runDir, 'asides.json');

export function readRunFiles(runDir: string): Set<string> {
  const stored = readIfPresent(listFile(runDir));
  return new Set(stored && (JSON.parse(stored.toString()) as { paths: string[] }).paths);
}

/** Sets aside, for the rest of the run, these files and any that this process's output goes to. */
export function excludeRunFiles({ project: { root }, runFiles, runDir }: Session, files: string[] = []): void {
  const paths = [...files, '/proc/self/fd/1', '/proc/self/fd/2'].flatMap((file) => untrackedPath(root, file) ?? []);
  if (paths.every((path) => runFiles.has(path))) return;
  for (const path of paths) runFiles.add(path);
  writeAtomic(listFile(runDir), storedJson({ format: 1, paths: [...runFiles] }));
}

function untrackedPath(root: string, file: string): string | undefined {
  let path;
  try {
    path = relative(root, realpathSync(file));
  } catch {
    // A pipe, or a system with no /proc.
    return undefined;
  }
  return isInside(path) && tryGit(root, ['--literal-pathspecs', 'ls-files', '--', path])?.length === 0
    ? path
    : undefined;
}
