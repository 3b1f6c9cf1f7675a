import { dsse } from '@sigstore/core';
import { verify } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_RECEIPT_BYTES } from '../../src/evidence/format.ts';
import { signReceipt } from '../../src/evidence/receipt.ts';
import { verifyReceipt } from '../../src/evidence/verify.ts';
import { cases } from '../support/cases.ts';
import { newKey, payloadOf, withBundle, withPayload, withStatement } from '../support/evidence.ts';

const key = newKey();
const other = newKey();
const subject = { name: 'café', version: 'a'.repeat(64) };
const attestation = { kind: 'loop', subject, predicate: { outcome: 'blocked', note: 'a "quoted": \\' } } as const;
const receipt = signReceipt(attestation, key);
const check = (text: string | Uint8Array) => verifyReceipt(Buffer.from(text), 'loop', [{ key: key.publicKey }]);
const resigned = (edit: (statement: any) => unknown) => withStatement(receipt, edit, key.privateKey);

test('a receipt verifies, and gives back what was signed', () => {
  expect(check(receipt)).toMatchObject({
    status: 'verified',
    signer: key.publicKey,
    subject,
    predicate: { ...attestation.predicate, format: 1 },
  });
});

test("the signature covers DSSE's encoding as Sigstore's own library computes it", () => {
  const { payload, payloadType, signatures } = JSON.parse(receipt).dsseEnvelope;
  const signed = dsse.preAuthEncoding(payloadType, Buffer.from(payload, 'base64'));
  expect(verify(null, signed, key.pem, Buffer.from(signatures[0].sig, 'base64'))).toBe(true);
});

test.each([
  ['CRLF', receipt.replaceAll('\n', '\r\n')],
  ['a BOM', `\ufeff${receipt}`],
  ['no indentation', JSON.stringify(JSON.parse(receipt))],
  ['a payload signed again by the same key', resigned(() => {})],
])('it still verifies with %s', (_name, text) => {
  expect(check(text).status).toBe('verified');
});

test.each([
  ['too-large', receipt + ' '.repeat(MAX_RECEIPT_BYTES)],
  ['not-a-receipt', ''],
  ['not-a-receipt', '{"pass": true}'],
  ['not-a-receipt', '['.repeat(500_000) + ']'.repeat(500_000)],
  ['not-a-receipt', `"${'\\n'.repeat(2_000_000)}"`],
  ['not-a-receipt', withBundle(receipt, (bundle) => (bundle.verdict = 'pass'))],
  ['duplicate-key', receipt.replace('"payload":', '"p\\u0061yload": "", "payload":')],
  ['duplicate-key', withPayload(receipt, payloadOf(receipt).replace('{', '{"subject":[],'), key.privateKey)],
  ['bad-base64', withBundle(receipt, ({ dsseEnvelope }) => (dsseEnvelope.payload += '!'))],
  ['bad-base64', withBundle(receipt, ({ dsseEnvelope }) => (dsseEnvelope.signatures[0].sig += 'AAAA'))],
  ['wrong-payload-type', withBundle(receipt, ({ dsseEnvelope }) => (dsseEnvelope.payloadType = 'text/plain'))],
  ['unsigned', withBundle(receipt, ({ dsseEnvelope }) => (dsseEnvelope.signatures = []))],
  ['untrusted-key', signReceipt(attestation, other)],
  ['wrong-key', withStatement(receipt, (it) => (it.predicate.signer = other.publicKey), other.privateKey)],
  ['bad-signature', withStatement(receipt, (it) => (it.predicate.outcome = 'clean'))],
  ['bad-signature', withBundle(receipt, ({ dsseEnvelope }) => (dsseEnvelope.signatures[0].sig = 'AAAA'))],
  ['bad-statement', withPayload(receipt, 'not JSON', key.privateKey)],
  ['bad-statement', resigned((it) => (it.predicate.format = 2))],
  ['bad-statement', resigned((it) => it.subject.push(it.subject[0]))],
  ['wrong-predicate-type', signReceipt({ ...attestation, kind: 'vote' }, key)],
])('refusal %#: %s', (code, text) => {
  expect(check(text)).toMatchObject({ status: 'refused', code });
});

test('a key that is listed as retired anywhere is retired', () => {
  const keys = [{ key: key.publicKey }, { key: key.publicKey, retired: true }];
  expect(verifyReceipt(Buffer.from(receipt), 'loop', keys)).toMatchObject({ code: 'retired-key' });
});

test('with no trusted key nothing verifies, and the refusal names the signer', () => {
  expect(verifyReceipt(Buffer.from(receipt), 'loop', [])).toMatchObject({
    code: 'untrusted-key',
    message: expect.stringContaining(key.publicKey),
  });
});

describe('seeded fuzzing', () => {
  const seeded = { seed: 5, numRuns: cases(2500) };
  const genuine = check(receipt);
  const splices = fc.array(
    fc.tuple(
      fc.noBias(fc.nat(9999)),
      fc.nat(3),
      fc.oneof(fc.uint8Array({ maxLength: 2 }), fc.constantFrom(...'"\\{}[]:, \n=A/'.split(''))),
    ),
    { minLength: 1, maxLength: 3 },
  );
  const mutate = (text: string, edits: [number, number, string | Uint8Array][]) =>
    edits.reduce((bytes, [at, cut, put]) => {
      const start = at % bytes.length;
      return Buffer.concat([bytes.subarray(0, start), Buffer.from(put), bytes.subarray(start + cut)]);
    }, Buffer.from(text));

  test('a mutated file is refused, or still says exactly what was signed', () => {
    const seen = new Set<string>();
    const property = fc.property(splices, (edits) => {
      const bytes = mutate(receipt, edits);
      const result = check(bytes);
      seen.add(result.status === 'verified' ? result.status : result.code);
      if (result.status === 'refused') return;
      expect(result).toEqual(genuine);
      expect(JSON.parse(bytes.toString()).dsseEnvelope.payload).toBe(JSON.parse(receipt).dsseEnvelope.payload);
    });
    fc.assert(property, seeded);
    expect([...seen]).toEqual(expect.arrayContaining(['verified', 'not-a-receipt', 'bad-base64', 'bad-signature']));
  });

  test('a changed payload is never accepted', () => {
    const property = fc.property(splices, (edits) => {
      const payload = mutate(payloadOf(receipt), edits);
      fc.pre(!payload.equals(Buffer.from(payloadOf(receipt))));
      const forged = withBundle(receipt, ({ dsseEnvelope }) => (dsseEnvelope.payload = payload.toString('base64')));
      expect(check(forged)).toMatchObject({ code: 'bad-signature' });
    });
    fc.assert(property, seeded);
  });

  test('no value in any field crashes it, even under a good signature', () => {
    const paths = (value: unknown): string[][] =>
      value && typeof value === 'object'
        ? Object.entries(value).flatMap(([name, item]) => [[name], ...paths(item).map((path) => [name, ...path])])
        : [];
    const put = (path: string[], value: unknown) => (root: any) =>
      (path.slice(0, -1).reduce((node, name) => node[name], root)[path.at(-1)!] = value);
    const inBundle = fc.constantFrom(...paths(JSON.parse(receipt)));
    const inStatement = fc.constantFrom(...paths(JSON.parse(payloadOf(receipt))));
    const property = fc.property(inBundle, inStatement, fc.jsonValue(), (outer, inner, value) => {
      const result = check(withBundle(receipt, put(outer, value)));
      if (result.status === 'verified') expect(result).toEqual(genuine);
      expect(check(withStatement(receipt, put(inner, value), other.privateKey)).status).toBe('refused');
      expect(check(resigned(put(inner, value))).status).toMatch(/^(verified|refused)$/);
    });
    fc.assert(property, { ...seeded, numRuns: cases(1000) });
  });
});
