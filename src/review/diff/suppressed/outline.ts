import { isComment } from '../edits.ts';

export interface Entry {
  line: number;
  text: string;
  /** The section and the keys that the line is under, with its own key last, joined by dots. */
  keys: string;
  /** What follows its own key, or all of it. */
  value: string;
  /** The nearest line above that is indented less. */
  parent: Entry | undefined;
  depth: number;
}

/**
 * Reads settings by their indentation. One reader serves YAML, TOML, INI, JSON with comments and JavaScript,
 * gives line numbers, and cannot fail on a file that is broken.
 */
export function outlineOf(text = ''): Entry[] {
  const entries: Entry[] = [];
  let section = '';
  for (const [at, whole] of text.split('\n').entries()) {
    if (whole.trim() === '' || isComment(whole) || whole.startsWith(';')) continue;
    const line = whole
      .slice(0, 2000)
      .replace(/\s(#|\/\/)\s.*/, '')
      .trimEnd();
    const header = /^\[+([^\]]+)\]+$/.exec(line)?.[1];
    section = header ?? section;
    // YAML lets a list's dashes stand level with its key.
    const depth = line.search(/\S/) + (/^\s*- /.test(line) ? 0.5 : 0);
    let parent = entries.at(-1);
    while (parent && parent.depth >= depth) parent = parent.parent;
    const [, key, value] = /^\s*(?:- )?["']?([\w@/.*-]+)["']?\s*[:=](.*)/.exec(line) ?? [];
    const keys = [parent?.keys ?? section, key].filter(Boolean).join('.');
    entries.push({ line: at + 1, text: line, keys, value: header ? '' : (value ?? line).trim(), parent, depth });
  }
  return entries;
}
