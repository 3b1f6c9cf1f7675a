// Signed votes on the digest of a kernel's text.
import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import { listFiles, writeAtomic } from '../core/files.ts';
import type { Version } from '../core/types.ts';
import { readReceiptFile } from '../evidence/receipt-file.ts';
import { signReceipt } from '../evidence/receipt.ts';
import { verifyReceipt } from '../evidence/verify.ts';
import type { Edition } from './files.ts';

export interface Tally {
  /** One name for each key that voted. */
  voters: string[];
  /** The files that did not count, each with the reason. */
  refused: string[];
}

/** Gives the vote's root-relative path. */
export function castVote({ root, config }: Project, edition: Edition, voter: string, replayed: string[]): string {
  const { name, version } = edition.load();
  const path = `${config.ratifications}/${edition.version}/${voter}.json`;
  const subject = { name: `${name} ${version}`, version: edition.version };
  writeAtomic(join(root, path), signReceipt({ kind: 'vote', subject, predicate: { voter, replayed } }));
  return path;
}

/** Keys are counted, never files or names. */
export function tallyVotes({ root, config }: Project, digest: Version): Tally {
  const voters = Object.entries(config.ratification?.voters ?? {});
  const trusted = voters.map(([, key]) => ({ key }));
  const dir = `${config.ratifications}/${digest}`;
  const keys = new Set<string>();
  const refused: string[] = [];
  for (const path of listFiles(join(root, dir)).map((name) => `${dir}/${name}`)) {
    const bytes = readReceiptFile(join(root, path));
    const vote = 'status' in bytes ? bytes : verifyReceipt(bytes, 'vote', trusted);
    if (vote.status === 'refused') refused.push(`${path}: ${vote.message}`);
    else if (vote.subject.version !== digest) refused.push(`${path}: It is a vote on another text.`);
    else if (keys.has(vote.signer)) refused.push(`${path}: Its voter has been counted already.`);
    else keys.add(vote.signer);
  }
  return { voters: [...keys].map((signer) => voters.find(([, key]) => key === signer)![0]), refused };
}
