// A file's name is bytes, and need not be UTF-8. In a string, each byte past ASCII of such a name is a lone surrogate.
import { isUtf8 } from 'node:buffer';

const ESCAPE = 0xdc00;
const ESCAPED = /([\udc80-\udcff])/u;

/** Decodes a path, or git's list of them. Each part is judged alone, so a folder has one name whatever it holds. */
export function decodeNames(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\xff]+/g, (part) => {
    const raw = Buffer.from(part, 'latin1');
    return isUtf8(raw) ? raw.toString() : String.fromCharCode(...[...raw].map((byte) => ESCAPE + byte));
  });
}

/** What to give the file system, git or a hash for text that holds names. */
export function encodeNames(text: string): string | Buffer {
  if (text.isWellFormed()) return text;
  const parts = text.split(ESCAPED);
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))));
}

/** The entries of git's output made with `-z`. */
export function namesFrom(output: Buffer): string[] {
  return decodeNames(output).split('\0').filter(Boolean);
}
