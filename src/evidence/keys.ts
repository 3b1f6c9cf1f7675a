// This user's signing key, and the keys that policy trusts. A public key is always in its one-line form.
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_FILE, type Config } from '../config/config.ts';
import { parsePublicKey, publicKeyPem } from '../config/sections/public-key.ts';
import { MachineError } from '../core/errors.ts';
import { createAtomic, readIfPresent, writeAtomic } from '../core/files.ts';
import { home } from '../core/home.ts';
import type { TrustedKey } from './verify.ts';

export interface OwnKey {
  privateKey: KeyObject;
  publicKey: string;
}

/** What `init` and `doctor` show. */
export interface KeyStatus {
  publicKey: string;
  /** The same key as PEM, for `cosign`. */
  publicKeyFile: string;
  /** `default`: the config lists no key, so this one is trusted on this machine alone. */
  trust: 'default' | 'listed' | 'unlisted' | 'retired';
  /** How to make others trust it. Absent where it is listed. */
  advice?: string;
}

const privateKeyFile = (): string => join(home().keys, 'ed25519.key');
export const publicKeyFile = (keys: string = home().keys): string => join(keys, 'ed25519.pub');

/** This user's key, made on first use. */
export function ownKey(): OwnKey {
  const key = existingKey() ?? makeKey();
  const pem = publicKeyPem(key.publicKey);
  if (readIfPresent(publicKeyFile())?.toString() !== pem) writeAtomic(publicKeyFile(), pem);
  return key;
}

/** The config's keys or, where it lists none, this user's own. Judging never makes a key. */
export function trustedKeys(config: Config): TrustedKey[] {
  const listed = listedKeys(config);
  const own = listed.length === 0 ? ownPublicKey() : undefined;
  return own ? [{ key: own }] : listed;
}

/** Without making one. A home that only judges, as in a drill, holds the public half alone. */
export function ownPublicKey(): string | undefined {
  return existingKey()?.publicKey ?? parsePublicKey(readIfPresent(publicKeyFile())?.toString() ?? '');
}

/** Makes the key if there is none. */
export function keyStatus(config: Config): KeyStatus {
  const { publicKey } = ownKey();
  const listed = listedKeys(config);
  const entries = listed.filter(({ key }) => key === publicKey);
  const shown = { publicKey, publicKeyFile: publicKeyFile() };
  if (entries.some(({ retired }) => retired)) {
    const advice = `This key is retired. Move ${privateKeyFile()} away to get a new one, and list that.`;
    return { ...shown, trust: 'retired', advice };
  }
  if (entries.length > 0) return { ...shown, trust: 'listed' };
  return {
    ...shown,
    trust: listed.length === 0 ? 'default' : 'unlisted',
    advice: `To trust this key in every clone, add it to ${CONFIG_FILE}:\nkeys:\n  - ${publicKey}`,
  };
}

function listedKeys(config: Config): TrustedKey[] {
  return Object.values(config.keys).map((entry) => (typeof entry === 'string' ? { key: entry } : entry));
}

function makeKey(): OwnKey {
  mkdirSync(home().keys, { recursive: true, mode: 0o700 });
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  // Of two first uses that race, both sign with the winner's key.
  createAtomic(privateKeyFile(), pem, 0o600);
  return decodeKey(readIfPresent(privateKeyFile()) ?? '');
}

function existingKey(): OwnKey | undefined {
  const pem = readIfPresent(privateKeyFile());
  return pem && decodeKey(pem);
}

function decodeKey(pem: Buffer | string): OwnKey {
  const damaged = new MachineError(
    'bad-key',
    `${privateKeyFile()} is not an unencrypted Ed25519 private key.`,
    'Restore it, or move it away to get a new key.',
  );
  let privateKey: KeyObject;
  try {
    privateKey = createPrivateKey(pem);
  } catch {
    throw damaged;
  }
  const publicKey = parsePublicKey(createPublicKey(privateKey).export({ type: 'spki', format: 'pem' }).toString());
  if (publicKey === undefined) throw damaged;
  return { privateKey, publicKey };
}
