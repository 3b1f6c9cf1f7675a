import { UsageError } from '../core/errors.ts';
import { MAX_READ_BYTES } from '../core/files.ts';

/** Bytes to text as editors save it: UTF-8 or UTF-16, with or without a BOM, and any line ends. */
export function decodeText(bytes: Uint8Array, name: string): string {
  if (bytes.length > MAX_READ_BYTES)
    throw new UsageError('too-large', `${name} is larger than the limit of ${MAX_READ_BYTES / 2 ** 20} MiB.`);
  const encoding = encodingOf(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lenient = new TextDecoder(encoding).decode(bytes);
    const line = lenient.slice(0, lenient.indexOf('\ufffd')).split('\n').length;
    throw new UsageError(
      'bad-encoding',
      `${name}:${line}: this is not ${encoding.toUpperCase()} text.`,
      'Save the file as UTF-8.',
    );
  }
  if (text.includes('\0')) {
    throw new UsageError(
      'bad-encoding',
      `${name}: this holds NUL bytes, so it is not text.`,
      'Save the file as UTF-8.',
    );
  }
  // A file that was converted twice ends its lines with two CRs. The bound keeps a long run of them linear.
  return text.replace(/^\ufeff+/, '').replace(/\r{1,2}\n|\r/g, '\n');
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}

const FENCE = /^(`{3,}|~{3,}) *[\w-]* *$/;
/** A line that may be part of the document, and so cannot be dropped as talk around it. */
const DATA = /^\s*([{[\]}]|["']?[a-z_$][\w-]*["']?:(\s|$))/;

/**
 * The inside of a Markdown code fence, as chats and agents wrap a document, with line numbers kept.
 * Sentences may stand around it. YAML and JSON have no line that starts with a fence, so no sound file is changed.
 */
export function unfence(text: string, name: string): string {
  if (!text.includes('```') && !text.includes('~~~')) return text;
  const lines = text.split('\n');
  const start = lines.find((line) => line.trim() !== '') ?? '';
  const margin = FENCE.test(start.trim()) ? start.length - start.trimStart().length : 0;
  const fences = lines.flatMap((line, at) => (FENCE.test(line.slice(margin).trimEnd()) ? [at] : []));
  const [open, close, another] = fences;
  if (open === undefined) return text;
  const refuse = (at: number, cause: string): never => {
    throw new UsageError('bad-syntax', `${name}:${at + 1}: ${cause}`, 'Keep the document alone, with no code fence.');
  };
  if (close === undefined) return refuse(open, 'this code fence has no partner, so the text may be cut short.');
  if (another !== undefined) return refuse(another, 'a second code block starts here.');
  const stray = lines.findIndex((line, at) => (at < open || at > close) && DATA.test(line));
  if (stray >= 0) return refuse(stray, 'this stands outside the code fence, and looks like part of the document.');
  return `${'\n'.repeat(open + 1)}${lines.slice(open + 1, close).join('\n')}\n`;
}
