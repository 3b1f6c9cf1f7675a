// Reading values whose form is not known yet.

/** An object with keys: neither a list nor null. */
export function isMap(value: unknown): value is Record<string, unknown> {
  return value !== null && typeof value === 'object' && !Array.isArray(value);
}

/** `undefined` where the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A file that is missing or is no JSON object says nothing. */
export function jsonObject(content: Buffer | undefined): Record<string, unknown> {
  return Object(parseJson(String(content).replace(/^\ufeff/, ''))) as Record<string, unknown>;
}
