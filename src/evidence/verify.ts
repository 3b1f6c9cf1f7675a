// The verifier: a pure function of a file's bytes and the keys that the caller trusts.
import { verify } from 'node:crypto';
import * as z from 'zod';
import { parsePublicKey, publicKeyPem } from '../config/sections/public-key.ts';
import type { Version } from '../core/types.ts';
import {
  BUNDLE_TYPE,
  keyId,
  MAX_RECEIPT_BYTES,
  PAYLOAD_TYPE,
  predicateType,
  signedBytes,
  STATEMENT_TYPE,
  type ReceiptKind,
} from './format.ts';
import { strictBase64, strictJson } from './strict-json.ts';

export interface TrustedKey {
  key: string;
  retired?: boolean;
}

const REFUSALS = {
  'too-large': `It is larger than ${MAX_RECEIPT_BYTES / 2 ** 20} MiB, which no receipt is.`,
  'not-a-receipt': 'It is not a signed receipt.',
  'duplicate-key': 'Its JSON repeats a key, so two readers could disagree about it.',
  'bad-base64': 'Its base64 holds junk.',
  'wrong-payload-type': 'Its payload is not an in-toto statement.',
  unsigned: 'It has no signature.',
  'untrusted-key': 'No trusted key signed it.',
  'wrong-key': "It names a trusted key's id, but another key signed it.",
  'bad-signature': 'Its signature does not match its content.',
  'bad-statement': 'What was signed is not a statement that this version of proofhouse writes.',
  'wrong-predicate-type': 'It is a receipt for another kind of work.',
  'retired-key': 'The key that signed it is retired.',
};

export type RefusalCode = keyof typeof REFUSALS;

export interface Refusal {
  status: 'refused';
  code: RefusalCode;
  message: string;
}

export interface Verified {
  status: 'verified';
  /** The trusted key that signed it. */
  signer: string;
  subject: { name: string; version: Version };
  predicate: Record<string, unknown>;
}

const bundleSchema = z.strictObject({
  mediaType: z.literal(BUNDLE_TYPE),
  verificationMaterial: z.strictObject({ publicKey: z.strictObject({ hint: z.string() }) }),
  dsseEnvelope: z.strictObject({
    payload: z.string(),
    payloadType: z.string(),
    signatures: z
      .array(z.strictObject({ sig: z.string(), keyid: z.string().optional() }))
      .max(1)
      .default([]),
  }),
});

const statementSchema = z.strictObject({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.tuple([z.strictObject({ name: z.string(), digest: z.strictObject({ sha256: z.string() }) })]),
  predicateType: z.string(),
  predicate: z.looseObject({ format: z.literal(1) }),
});

const claimSchema = z.object({ predicate: z.object({ signer: z.string() }) });

interface Envelope {
  payload: Buffer;
  signature: Buffer;
  /** The ids that the file gives its key. They choose nothing, and only sharpen a refusal. */
  ids: (string | undefined)[];
}

/** Never throws. The caller still checks that the subject and the predicate are the ones it asked about. */
export function verifyReceipt(bytes: Uint8Array, kind: ReceiptKind, trusted: TrustedKey[]): Verified | Refusal {
  const envelope = openBundle(bytes);
  if ('status' in envelope) return envelope;
  const signer = trusted.find(({ key }) => signedBy(envelope, key))?.key;
  if (signer === undefined) return whyUntrusted(envelope, trusted);

  const json = strictJson(envelope.payload);
  if ('fault' in json) return refuse(json.fault === 'syntax' ? 'bad-statement' : json.fault);
  const statement = statementSchema.safeParse(json.value).data;
  if (!statement) return refuse('bad-statement');
  if (statement.predicateType !== predicateType(kind)) return refuse('wrong-predicate-type');
  if (trusted.some(({ key, retired }) => key === signer && retired)) return refuse('retired-key');
  const [{ name, digest }] = statement.subject;
  return { status: 'verified', signer, subject: { name, version: digest.sha256 }, predicate: statement.predicate };
}

function openBundle(bytes: Uint8Array): Envelope | Refusal {
  if (bytes.length > MAX_RECEIPT_BYTES) return refuse('too-large');
  const json = strictJson(bytes);
  if ('fault' in json) return refuse(json.fault === 'syntax' ? 'not-a-receipt' : json.fault);
  const bundle = bundleSchema.safeParse(json.value).data;
  if (!bundle) return refuse('not-a-receipt');
  const { payloadType, signatures } = bundle.dsseEnvelope;
  if (payloadType !== PAYLOAD_TYPE) return refuse('wrong-payload-type');
  const [first] = signatures;
  if (!first?.sig) return refuse('unsigned');
  const payload = strictBase64(bundle.dsseEnvelope.payload);
  const signature = strictBase64(first.sig);
  if (!payload || !signature) return refuse('bad-base64');
  return { payload, signature, ids: [first.keyid, bundle.verificationMaterial.publicKey.hint] };
}

function signedBy({ payload, signature }: Envelope, key: string): boolean {
  return verify(null, signedBytes(PAYLOAD_TYPE, payload), publicKeyPem(key), signature);
}

/** Reads the unverified payload, but only to choose between refusals. */
function whyUntrusted(envelope: Envelope, trusted: TrustedKey[]): Refusal {
  const json = strictJson(envelope.payload);
  const claim = 'value' in json ? claimSchema.safeParse(json.value).data : undefined;
  const claimed = claim && parsePublicKey(claim.predicate.signer);
  const stranger = claimed !== undefined && signedBy(envelope, claimed) ? claimed : undefined;
  if (trusted.some(({ key }) => envelope.ids.includes(keyId(key)))) {
    return refuse(stranger ? 'wrong-key' : 'bad-signature');
  }
  return refuse('untrusted-key', stranger && `Its key is ${stranger}`);
}

function refuse(code: RefusalCode, detail?: string): Refusal {
  return { status: 'refused', code, message: detail ? `${REFUSALS[code]} ${detail}` : REFUSALS[code] };
}
