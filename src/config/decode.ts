import { UsageError } from '../core/errors.ts';

/** Bytes to text as editors save it: UTF-8 or UTF-16, with or without a BOM, and any line ends. */
export function decodeText(bytes: Uint8Array, name: string): string {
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
  return text.replace(/^\ufeff+/, '').replace(/\r+\n|\r/g, '\n');
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}

/** The inside of a Markdown code fence that wraps the whole text, with line numbers kept. */
export function unfence(text: string): string {
  const lines = text.trimEnd().split('\n');
  const first = lines.findIndex((line) => line.trim() !== '');
  const fence = /^\s*(`{3,}|~{3,})[\w-]*\s*$/.exec(lines[first] ?? '')?.[1];
  if (fence === undefined || lines.length - 1 === first || lines.at(-1)?.trim() !== fence) return text;
  return `${lines.slice(0, -1).with(first, '').join('\n')}\n`;
}
