import * as z from 'zod';

/** The DER that precedes the 32 bytes of an Ed25519 key in a SubjectPublicKeyInfo. It is 12 bytes: whole base64. */
const SPKI_PREFIX = 'MCowBQYDK2VwAyEA';
const LABEL = 'ed25519:';
const FORMS = new RegExp(
  `^(?:${LABEL}|(?:-----BEGINPUBLICKEY-----)?${SPKI_PREFIX})([A-Za-z0-9+/]{43})=?(?:-----ENDPUBLICKEY-----)?$`,
);

/** Points of small order, less their sign bit. Anyone can make a signature that such a key accepts. */
const WEAK = [
  /^0[01](00){31}$/,
  /^e[cde](ff){30}7f$/,
  /^26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05$/,
  /^c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a$/,
];

/** The one-line form of a key that is written so, or as PEM. Equal keys give equal text. */
export function parsePublicKey(text: string): string | undefined {
  const encoded = FORMS.exec(text.replace(/\s+|\\n/g, ''))?.[1];
  if (encoded === undefined) return undefined;
  const bytes = Buffer.from(encoded, 'base64');
  const point = Buffer.from(bytes.map((byte, at) => (at === 31 ? byte & 0x7f : byte))).toString('hex');
  return WEAK.some((weak) => weak.test(point)) ? undefined : LABEL + bytes.toString('base64');
}

/** A one-line key as PEM, which `cosign` and `openssl` read. */
export function publicKeyPem(key: string): string {
  return `-----BEGIN PUBLIC KEY-----\n${SPKI_PREFIX}${key.slice(LABEL.length)}\n-----END PUBLIC KEY-----\n`;
}

/** An Ed25519 public key, normalised to its one-line form. */
export const publicKey = z
  .string()
  .overwrite((text) => parsePublicKey(text) ?? text)
  .refine((text) => parsePublicKey(text) !== undefined, {
    error: ({ input }) =>
      String(input).includes('PRIVATE KEY')
        ? 'is a private key. Take it out of the repository, and list the public key that `proofhouse doctor` shows.'
        : `should be an Ed25519 public key: the line that \`proofhouse doctor\` shows (${LABEL}…), or PEM.`,
  });
