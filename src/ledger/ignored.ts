// A file that git ignores is in no other clone, where the gate then passes without it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isOwnFile, unlessNone } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import { listFiles, namesIn, PARTIAL_SUFFIX, readIfPresent } from '../core/files.ts';
import { count, listed, shellWord } from '../core/text.ts';
import { gitEntries } from '../git/git.ts';

export interface Ignored {
  /** Root-relative. */
  files: string[];
  message: string;
  fix: string;
}

const NAMED = 5;

/** Those of the policy files and the ledger's files that git ignores. One that it tracks is not ignored. */
export function ignoredFiles({ root, config }: Project, policyFiles: string[]): Ignored | undefined {
  const written = [config.exploits, unlessNone(config.tests)]
    .filter((dir) => dir !== undefined)
    .flatMap((dir) => (dir === '.' ? ownAtTop(root) : listFiles(join(root, dir)).map((name) => `${dir}/${name}`)))
    .filter((path) => !path.endsWith(PARTIAL_SUFFIX))
    .filter((path) => isOwnFile(config, path, () => readIfPresent(join(root, path)) ?? Buffer.alloc(0)));
  const present = [...new Set([...policyFiles.filter((path) => existsSync(join(root, path))), ...written])];
  if (present.length === 0) return undefined;
  // The prefix keeps a name that starts with a colon from being read as a pathspec's magic.
  const stdin = present.map((path) => `./${path}`).join('\0');
  const files = gitEntries(root, ['check-ignore', '-z', '--stdin'], { stdin }).map((path) => path.slice(2));
  if (files.length === 0) return undefined;
  const rest = files.length > NAMED ? `, and the same for ${count(files.length - NAMED, 'more file')}` : '';
  return {
    files,
    message: `git ignores ${listed(files, NAMED)}, so the gate in any other clone checks less than here.`,
    fix: `Change the ignore rule ("git check-ignore -v" shows it), or run "git add -f -- ${files.slice(0, NAMED).map(shellWord).join(' ')}"${rest}.`,
  };
}

/** The whole tree is too large to list. */
function ownAtTop(root: string): string[] {
  return [
    ...namesIn(root),
    ...['events', 'versions'].flatMap((dir) => namesIn(join(root, dir)).map((name) => `${dir}/${name}`)),
  ];
}
