// Readers that refuse what Node's own would let through, so that no two programs can read one receipt differently.

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g;

export type StrictJson = { value: unknown } | { fault: 'syntax' | 'duplicate-key' };

export function strictJson(bytes: Uint8Array): StrictJson {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    const value: unknown = JSON.parse(text);
    // Parsing drops a key only where it is repeated, however it is spelled.
    return countKeys(text) === countKeys(JSON.stringify(value)) ? { value } : { fault: 'duplicate-key' };
  } catch {
    return { fault: 'syntax' };
  }
}

/** Only the one canonical spelling of the bytes is accepted. */
export function strictBase64(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? bytes : undefined;
}

function countKeys(json: string): number {
  let keys = 0;
  for (const [, colon] of json.matchAll(STRING)) if (colon) keys += 1;
  return keys;
}
