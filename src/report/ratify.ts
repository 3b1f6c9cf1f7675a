import { count, indent } from '../core/text.ts';
import type { ReplayOutcome } from '../ledger/replay.ts';

export interface RatifyResult {
  verdict: 'pass' | 'fail';
  kernel: string;
  digest: string;
  voter: string;
  exploits: ({ id: string } & ReplayOutcome)[];
  /** The file of this voter's vote. There is none unless the verdict is `pass`. */
  vote?: string;
  /** Who has voted on this text, and how many must. */
  voters: string[];
  threshold: number;
}

export function ratifyText({ kernel, voter, exploits, vote, voters, threshold }: RatifyResult): string {
  const replayed = `${count(exploits.length, 'record')} replayed`;
  const records = exploits.map((exploit) => {
    if (exploit.status === 'closed') return `${exploit.id} closed by ${exploit.by}`;
    const detail = 'observed' in exploit ? exploit.observed : 'message' in exploit ? exploit.message : exploit.reason;
    return `${exploit.id} ${exploit.status}\n${indent(detail)}`;
  });
  return [
    vote ? `${voter} voted for ${kernel}: ${replayed}` : `No vote for ${kernel}: ${replayed}, and not all are closed`,
    ...records.map((lines) => indent(lines)),
    `This text has ${count(voters.length, 'vote')} of the ${threshold} needed. Any edit voids them.`,
    ...(vote ? [`Commit ${vote}`] : []),
  ].join('\n');
}
