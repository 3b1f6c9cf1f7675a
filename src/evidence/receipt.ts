import { sign } from 'node:crypto';
import { canonicalJson } from '../core/digest.ts';
import { storedJson } from '../core/files.ts';
import { sandbox } from '../sandbox/sandbox.ts';
import {
  BUNDLE_TYPE,
  keyId,
  PAYLOAD_TYPE,
  predicateType,
  signedBytes,
  STATEMENT_TYPE,
  type Attestation,
} from './format.ts';
import { ownKey, type OwnKey } from './keys.ts';

export type { Attestation };

/** Signs what proofhouse itself just ran, with this user's key, and gives the text of a Sigstore bundle. */
export function signReceipt({ kind, subject, predicate }: Attestation, key: OwnKey = ownKey()): string {
  const payload = Buffer.from(
    canonicalJson({
      _type: STATEMENT_TYPE,
      subject: [{ name: subject.name, digest: { sha256: subject.version } }],
      predicateType: predicateType(kind),
      predicate: {
        ...predicate,
        format: 1,
        sandbox: sandbox().name,
        signer: key.publicKey,
        signedAt: new Date().toISOString(),
      },
    }),
  );
  const id = keyId(key.publicKey);
  const signature = sign(null, signedBytes(PAYLOAD_TYPE, payload), key.privateKey);
  return storedJson({
    mediaType: BUNDLE_TYPE,
    verificationMaterial: { publicKey: { hint: id } },
    dsseEnvelope: {
      payload: payload.toString('base64'),
      payloadType: PAYLOAD_TYPE,
      signatures: [{ sig: signature.toString('base64'), keyid: id }],
    },
  });
}
