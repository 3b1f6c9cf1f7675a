// proofhouse's one marked section of the user's changelog. The rest of that file belongs to the version.

const OPEN = '<!-- proofhouse:exploits -->';
const CLOSE = '<!-- /proofhouse:exploits -->';
const SECTION = new RegExp(`(?:\\r?\\n)?${OPEN}\\r?\\n([^]*?)${CLOSE}(?:\\r?\\n)?`);

// These work on bytes read as latin1, so that a changelog in any 8-bit encoding comes through unchanged.
const asText = (bytes: Uint8Array): string => Buffer.from(bytes).toString('latin1');
const asBytes = (text: string): Buffer => Buffer.from(text, 'latin1');

/** The text between the marks, with LF line ends. */
export function readSection(changelog: Uint8Array): string | undefined {
  const body = SECTION.exec(asText(changelog))?.[1];
  return body === undefined ? undefined : asBytes(body).toString().replaceAll('\r\n', '\n');
}

/** The changelog as it was before the section was added. `undefined` where the section is all there is. */
export function withoutSection(changelog: Uint8Array): Buffer | undefined {
  const text = asText(changelog);
  return text.startsWith(OPEN) && text.replace(SECTION, '') === '' ? undefined : asBytes(text.replace(SECTION, ''));
}

/** Replaces the section where it stands, or adds it at the end. `withoutSection` undoes that byte for byte. */
export function withSection(changelog: Uint8Array | undefined, body: string): Buffer {
  const text = changelog === undefined ? '' : asText(changelog);
  const ends = (lines: string): string => (text.includes('\r\n') ? lines.replaceAll('\n', '\r\n') : lines);
  const marked = ends(`${OPEN}\n${asText(Buffer.from(body.trimEnd()))}\n${CLOSE}`);
  const found = SECTION.exec(text);
  if (!found) return asBytes(text + (changelog === undefined ? '' : ends('\n')) + marked + ends('\n'));
  const start = text.indexOf(OPEN, found.index);
  return asBytes(text.slice(0, start) + marked + text.slice(text.indexOf(CLOSE, start) + CLOSE.length));
}
