import { generateKeyPairSync } from 'node:crypto';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { parseConfig } from '../../src/config/config.ts';
import { keyStatus, ownKey, trustedKeys } from '../../src/evidence/keys.ts';
import { newKey } from '../support/evidence.ts';
import { scratchDir } from '../support/repo.ts';

const config = (value: object) => parseConfig(Buffer.from(JSON.stringify(value)));
const { publicKey, pem, privateKey } = newKey();
let keys: string;

beforeEach(() => {
  const home = scratchDir();
  keys = join(home, 'keys');
  vi.stubEnv('PROOFHOUSE_HOME', home);
});
afterEach(() => vi.unstubAllEnvs());

test('the key is made once, for its owner alone', () => {
  expect(ownKey().publicKey).toBe(ownKey().publicKey);
  expect(statSync(join(keys, 'ed25519.key')).mode & 0o777).toBe(0o600);
  expect(statSync(keys).mode & 0o777).toBe(0o700);
});

test('a damaged key is reported and kept', () => {
  ownKey();
  writeFileSync(join(keys, 'ed25519.key'), 'damaged');
  expect(() => ownKey()).toThrow(/not an unencrypted Ed25519 private key/);
  expect(readFileSync(join(keys, 'ed25519.key'), 'utf8')).toBe('damaged');
});

test("this user's key is trusted only while the config lists none, and judging makes no key", () => {
  expect(trustedKeys(config({}))).toEqual([]);
  expect(existsSync(keys)).toBe(false);
  const own = ownKey().publicKey;
  expect(trustedKeys(config({}))).toEqual([{ key: own }]);
  expect(trustedKeys(config({ keys: [publicKey] }))).toEqual([{ key: publicKey }]);
});

test.each([
  ['one line', [publicKey]],
  ['PEM', [pem]],
  ['PEM folded onto one line', [pem.replaceAll('\n', ' ')]],
  ["PEM's body", [pem.split('\n')[1]]],
  ['a map of names', { laptop: pem }],
  ['a named entry', [{ name: 'laptop', key: pem }]],
])('a key can be listed as %s', (_form, listed) => {
  expect(trustedKeys(config({ keys: listed }))).toMatchObject([{ key: publicKey }]);
});

test.each([
  ['a private key', privateKey.export({ type: 'pkcs8', format: 'pem' }), /is a private key/],
  ['another curve', generateKeyPairSync('x25519').publicKey.export({ type: 'spki', format: 'pem' }), /Ed25519/],
  ['a cut line', publicKey.slice(0, -4), /Ed25519/],
  ['a key that anyone can sign for', `ed25519:${'A'.repeat(43)}=`, /Ed25519/],
])('%s is refused', (_form, listed, message) => {
  expect(() => config({ keys: [listed] })).toThrow(message);
});

test('the status says whether the key is trusted, and its advice is a config that trusts it', () => {
  const { publicKey: own, advice } = keyStatus(config({}));
  expect(keyStatus(config({})).trust).toBe('default');
  expect(keyStatus(config({ keys: [publicKey] })).trust).toBe('unlisted');
  expect(keyStatus(config({ keys: [{ key: own, retired: true }] })).trust).toBe('retired');
  expect(keyStatus(parseConfig(Buffer.from(advice!.slice(advice!.indexOf('keys:'))))).trust).toBe('listed');
});
