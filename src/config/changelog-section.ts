// proofhouse's marked section of the user's changelog. The rest of that file belongs to the version.
// A merge can leave two sections. They are read as one, and the next write joins them.

const OPEN = '<!-- proofhouse:exploits -->';
const CLOSE = '<!-- /proofhouse:exploits -->';
// The body never holds a second opening mark, so a lost closing mark cannot swallow the user's own text.
const SECTIONS = new RegExp(`(?:\\r?\\n)?${OPEN}\\r?\\n((?:(?!${OPEN})[^])*?)${CLOSE}(?:\\r?\\n)?`, 'g');

// These work on bytes read as latin1, so that a changelog in any 8-bit encoding comes through unchanged.
const asText = (bytes: Uint8Array): string => Buffer.from(bytes).toString('latin1');
const asBytes = (text: string): Buffer => Buffer.from(text, 'latin1');

/** The text between the marks, with LF line ends. */
export function readSection(changelog: Uint8Array): string | undefined {
  const bodies = [...asText(changelog).matchAll(SECTIONS)].map((found) => found[1]);
  return bodies.length === 0 ? undefined : asBytes(bodies.join('')).toString().replaceAll('\r\n', '\n');
}

/** The changelog as it was before the section was added. `undefined` where the section is all there is. */
export function withoutSection(changelog: Uint8Array): Buffer | undefined {
  const text = asText(changelog);
  const rest = text.replace(SECTIONS, '');
  return text.startsWith(OPEN) && rest === '' ? undefined : asBytes(rest);
}

/**
 * Replaces the section where it stands, or adds it at the byte `offset`, which is the end unless given.
 * `withoutSection` undoes that byte for byte.
 */
export function withSection(changelog: Uint8Array | undefined, body: string, offset?: number): Buffer {
  const text = changelog === undefined ? '' : asText(changelog);
  const ends = (lines: string): string => (text.includes('\r\n') ? lines.replaceAll('\n', '\r\n') : lines);
  const last = [...text.matchAll(SECTIONS)].at(-1);
  // Markdown's formatters want a blank line after a list. A section that has none is left so.
  const gap = !last || /\n\r?\n$/.test(last[1] ?? '') ? '\n' : '';
  const marked = ends(`${OPEN}\n${asText(Buffer.from(body.trimEnd()))}\n${gap}${CLOSE}`);
  if (!last) {
    const at = offset ?? text.length;
    return asBytes(
      text.slice(0, at) + (changelog === undefined ? '' : ends('\n')) + marked + ends('\n') + text.slice(at),
    );
  }
  const start = text.indexOf(OPEN, last.index);
  const before = text.slice(0, last.index).replace(SECTIONS, '') + text.slice(last.index, start);
  return asBytes(before + marked + text.slice(text.indexOf(CLOSE, start) + CLOSE.length));
}
