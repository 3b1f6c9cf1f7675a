// What a receipt is made of: an in-toto Statement v1, in a DSSE envelope, in a Sigstore bundle.
import { createHash } from 'node:crypto';
import type { Json } from '../core/digest.ts';
import type { Version } from '../core/types.ts';

export const BUNDLE_TYPE = 'application/vnd.dev.sigstore.bundle.v0.3+json';
export const PAYLOAD_TYPE = 'application/vnd.in-toto+json';
export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';

/** Room for a gauge of over 10,000 probes. Nothing larger is read. */
export const MAX_RECEIPT_BYTES = 4 * 2 ** 20;

export type ReceiptKind = 'measurement' | 'loop' | 'tournament' | 'vote';

export interface Attestation {
  kind: ReceiptKind;
  /** What was run: a name for people, and its version. */
  subject: { name: string; version: Version };
  /** The run, the digests of policy and transcripts, and the results. The sandbox and the time are added. */
  predicate: Record<string, Json | undefined>;
}

/** Each kind has a type of its own, so that a vote can never stand in for a measurement. */
export function predicateType(kind: ReceiptKind): string {
  return `urn:proofhouse:${kind}:v1`;
}

/** DSSE's pre-authentication encoding: the bytes that are signed. */
export function signedBytes(payloadType: string, payload: Uint8Array): Buffer {
  const head = `DSSEv1 ${Buffer.byteLength(payloadType)} ${payloadType} ${payload.length} `;
  return Buffer.concat([Buffer.from(head), payload]);
}

/** The key's OpenSSH fingerprint, which is the only id that `cosign` matches to a key. */
export function keyId(publicKey: string): string {
  const raw = Buffer.from(publicKey.slice(publicKey.indexOf(':') + 1), 'base64');
  const hash = createHash('sha256').update('\0\0\0\x0bssh-ed25519\0\0\0\x20').update(raw);
  return `SHA256:${hash.digest('base64').replace(/=+$/, '')}`;
}
