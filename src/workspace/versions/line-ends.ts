// A version holds each file with the line ends that a checkout without autocrlf would give it.
import { decodeNames, encodeNames, namesFrom } from '../../core/file-names.ts';
import { git } from '../../git/git.ts';

/** Text in which every line ends in CRLF, so that converting it can be undone exactly. */
export function isAllCrlf(content: Buffer): boolean {
  return content.includes(13) && !content.includes(0) && !/\r(?!\n)|(?<!\r)\n/.test(content.toString('latin1'));
}

export function toLf(content: Buffer): Buffer {
  return Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

export function toCrlf(content: Buffer): Buffer {
  return Buffer.from(content.toString('latin1').replace(/(?<!\r)\n/g, '\r\n'), 'latin1');
}

/** Of files whose lines end in CRLF on disk, those that git would commit, and check out elsewhere, with LF. */
export function convertedByGit(root: string, paths: string[], autocrlf: boolean): string[] {
  if (paths.length === 0) return [];
  const attributes = attributesOf(root, paths);
  const converted = paths.filter((path) => {
    const { text, eol } = attributes.get(path) ?? {};
    if (text === 'unset' || eol === 'crlf') return false;
    return autocrlf || text === 'set' || text === 'auto' || eol === 'lf';
  });
  if (converted.length === 0) return [];
  // A file that was committed with CRLF is checked out so everywhere.
  const committed = namesFrom(git(root, ['ls-files', '-z', '--eol']))
    .filter((line) => /^i\/(crlf|mixed|-text)/.test(line))
    .map((line) => line.slice(line.indexOf('\t') + 1));
  const kept = new Set(committed);
  return converted.filter((path) => !kept.has(path));
}

export function attributesOf(
  root: string,
  paths: string[],
  env?: Record<string, string>,
  names: string[] = ['text', 'eol', 'filter'],
): Map<string, Record<string, string>> {
  if (paths.length === 0) return new Map();
  const stdin = encodeNames(paths.join('\0'));
  const fields = decodeNames(git(root, ['check-attr', '-z', '--stdin', ...names], { stdin, env })).split('\0');
  const attributes = new Map<string, Record<string, string>>();
  for (let at = 0; at + 2 < fields.length; at += 3) {
    const [path = '', name = '', value = ''] = fields.slice(at, at + 3);
    attributes.set(path, { ...attributes.get(path), [name]: value });
  }
  return attributes;
}
