// Moves the config's `kernel` pointer, and leaves every other byte as it is.
import * as YAML from 'yaml';

export function withPointer(config: Buffer, path: string): Buffer {
  // Byte pairs are swapped to read big-endian UTF-16, and swapped back to write it.
  const order = (bytes: Buffer): Buffer =>
    config[0] === 0xfe || config[0] === 0 ? Buffer.from(bytes).swap16() : bytes;
  const encoding = config.includes(0) ? 'utf16le' : 'utf8';
  return order(Buffer.from(edit(order(config).toString(encoding), path), encoding));
}

function edit(text: string, path: string): string {
  const { contents } = YAML.parseDocument(text);
  const map = YAML.isMap(contents) ? contents : undefined;
  const old = map?.items.find(({ key }) => String(key) === 'kernel')?.value;
  const isPlain = /^[\w./-]+$/.test(path) && !map?.flow && (!YAML.isScalar(old) || old.type === 'PLAIN');
  const value = isPlain ? path : JSON.stringify(path);
  if (old) {
    const [start, end] = old.range;
    const gap = text[start - 1] === ':' ? ' ' : '';
    return text.slice(0, start) + gap + value + (text[end] === '#' ? ' ' : '') + text.slice(end);
  }
  if (map?.flow) {
    const inside = map.range[0] + 1;
    return `${text.slice(0, inside)}"kernel": ${value}${map.items.length > 0 ? ', ' : ''}${text.slice(inside)}`;
  }
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const first = map?.range[0] ?? text.length;
  const margin = map ? (/ *$/.exec(text.slice(0, first))?.[0] ?? '') : '';
  const before = map || /(^\ufeff?|\n)$/.test(text) ? '' : newline;
  return `${text.slice(0, first)}${before}kernel: ${value}${newline}${margin}${text.slice(first)}`;
}
