import type { Json } from '../core/digest.ts';
import { MachineError } from '../core/errors.ts';
import type { Version } from '../core/words.ts';

export interface Attestation {
  kind: 'measurement' | 'loop' | 'tournament' | 'vote';
  /** What was run: a name for people, and its version. */
  subject: { name: string; version: Version };
  /** The run, the digests of policy and transcripts, and the results. The sandbox and the time are added. */
  predicate: Record<string, Json | undefined>;
}

/** Signs what proofhouse itself just ran, with this user's key, and gives the text of a Sigstore bundle. */
export function signReceipt(_attestation: Attestation): string {
  throw new MachineError('not-built', 'Receipts are not built yet.');
}
