// Compares the ledger on disk with the base's. git's index, filters and ignore rules have no say in it.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { ErrorCode } from '../core/error-codes.ts';
import { readIfPresent } from '../core/files.ts';
import { shellWord } from '../core/text.ts';
import { linkOnPath } from '../evidence/links.ts';
import { comparable } from '../git/base-policy.ts';
import { storedData, type Fault } from '../ledger/folder.ts';
import { ledgerAt, type LedgerFiles } from './base-ledger.ts';
import type { Base } from './base.ts';

export interface Comparison {
  /** What the tree has just as the base has it. */
  merged: Set<string>;
  /** What the base gained after this branch left it. */
  behind: string[];
  faults: Fault[];
}

function isSame(path: string, ours: Buffer | undefined, theirs: Buffer | undefined): boolean {
  // A packed version is named by its bytes, even where it is JSON.
  return (
    comparable(ours) === comparable(theirs) ||
    (!path.startsWith('versions/') && storedData(ours) === storedData(theirs))
  );
}

export function compareLedger(root: string, dir: string, base: Base, baseFiles: LedgerFiles): Comparison {
  const result: Comparison = { merged: new Set(), behind: [], faults: [] };
  let forkFiles: LedgerFiles | undefined;
  const addedSinceFork = (path: string): boolean => {
    const fork = base.fork();
    return fork !== undefined && !(forkFiles ??= ledgerAt(fork)).has(path);
  };
  for (const [path, content] of baseFiles) {
    const file = `${dir}/${path}`;
    const id = /^EXP-\d+/.exec(path)?.[0];
    const fault = (code: ErrorCode, message: string): void => void result.faults.push({ code, id, file, message });
    const restore = `The ledger is append-only: restore it from ${base.ref}${id ? ', and use "proofhouse ledger supersede" if it is wrong' : ''}.`;
    const stat = lstatSync(join(root, file), { throwIfNoEntry: false });
    if (!stat && addedSinceFork(path)) result.behind.push(path);
    else if (!stat) {
      const unsure = base.fork()
        ? ''
        : ' If this branch is only behind, merge the base, or fetch their shared history.';
      fault('record-deleted', `${file} is in the base, and gone here. ${restore}${unsure}`);
    } else if (!stat.isFile()) fault('record-replaced', `${file} was replaced by a link or a folder. ${restore}`);
    else if (isSame(path, readIfPresent(join(root, file)), content)) result.merged.add(path);
    else if (id && addedSinceFork(path)) {
      const renumber = `proofhouse ledger renumber --base ${shellWord(base.ref)}`;
      fault('id-collision', `The base has another ${id}. Run "${renumber}".`);
    } else fault('record-edited', `${file} differs from the base's. ${restore}`);
  }
  const link = linkOnPath(root, dir);
  if (link !== undefined) {
    const message = `${link} is a link. Keep the ledger in a real folder.`;
    result.faults.push({ code: 'record-replaced', file: link, message });
  }
  return result;
}
