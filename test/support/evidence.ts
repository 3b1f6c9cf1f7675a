// Keys, the means to forge receipts, and a small repository with a gauge.
import { createPrivateKey, generateKeyPairSync, sign, type KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parsePublicKey } from '../../src/config/sections/public-key.ts';
import { signedBytes } from '../../src/evidence/format.ts';
import { makeRepo, type Repo } from './repo.ts';

export function newKey() {
  const pair = generateKeyPairSync('ed25519');
  const pem = pair.publicKey.export({ type: 'spki', format: 'pem' }).toString();
  return { privateKey: pair.privateKey, publicKey: parsePublicKey(pem)!, pem };
}

export const payloadOf = (receipt: string) =>
  Buffer.from(JSON.parse(receipt).dsseEnvelope.payload, 'base64').toString();

export function withBundle(receipt: string, edit: (bundle: any) => unknown) {
  const bundle = JSON.parse(receipt);
  edit(bundle);
  return JSON.stringify(bundle, null, 2);
}

/** Swaps the payload. With a key it is signed again, under the old key's id. */
export function withPayload(receipt: string, payload: string, key?: KeyObject) {
  return withBundle(receipt, ({ dsseEnvelope: envelope }) => {
    envelope.payload = Buffer.from(payload).toString('base64');
    const signed = signedBytes(envelope.payloadType, Buffer.from(payload));
    if (key) envelope.signatures[0].sig = sign(null, signed, key).toString('base64');
  });
}

export function withStatement(receipt: string, edit: (statement: any) => unknown, key?: KeyObject) {
  const statement = JSON.parse(payloadOf(receipt));
  edit(statement);
  return withPayload(receipt, JSON.stringify(statement), key);
}

export const probe = (run: string, contains = 'hello', more = {}) =>
  JSON.stringify({ hypothesis: 'It greets', steps: [{ run, expect: { stdout: { contains } } }], ...more });

/** A config with one gauge, `greets`. */
export const configWith = (gauge: object = {}, rest: object = {}) =>
  JSON.stringify({
    gauges: { greets: { probes: ['probes/*.yaml'], target: 1, control: { without: ['plugin'] }, ...gauge } },
    ...rest,
  });

/** A program that greets only through its plugin, and a gauge that shows it. */
export function gaugedRepo(files: Record<string, string> = {}) {
  return makeRepo({
    'proofhouse.yaml': configWith(),
    'plugin/greeting': 'hello\n',
    'app.sh': '[ -z "$MUTE" ] && cat plugin/greeting && echo "$1"\n',
    'probes/a.yaml': probe('sh app.sh a'),
    ...files,
  });
}

/** Measures, and gives the receipt with the key that signed it. */
export async function measured(repo: Repo) {
  const path: string = (await repo.run('measure', '--json')).json.gauges[0].evidence;
  const privateKey = createPrivateKey(readFileSync(join(repo.home, 'keys/ed25519.key')));
  const publicKey = parsePublicKey(readFileSync(join(repo.home, 'keys/ed25519.pub'), 'utf8'))!;
  return { path, receipt: repo.read(path), privateKey, publicKey };
}

export const codesOf = (refusals: { code: string }[]) => refusals.map(({ code }) => code);

export const BROKEN = { 'plugin/greeting': 'goodbye\n' };

export async function expectPass(repo: Repo, ...args: string[]) {
  const { exit, json } = await repo.run(...args, '--json');
  expect({ exit, ...json }).toMatchObject({ exit: 0, verdict: 'pass' });
  return json;
}

/** Expects a command's text to give this exit code and this refusal. */
export async function expectSaid(repo: Repo, args: string, exit: number, refusal: RegExp) {
  expect(await repo.run(...args.split(' '))).toMatchObject({ exit, stdout: expect.stringMatching(refusal) });
}
