// A script as the simple commands that it is made of.
import { parse } from 'shell-quote';
import { shellWord } from '../../core/text.ts';

export interface SimpleCommand {
  /** Shell text: quoted again where needed, with globs and variables left for the shell. */
  words: string[];
  /** Whether the script succeeds even if this fails. */
  isIgnored: boolean;
}

const MARK = '\ue000';
const COMPOUND = /\$\(|`|<<|(^|[;&|]\s*)(if|for|while|case|\{)\s/;

/** `undefined` where the script is more than a list of commands. */
export function commandsOf(script: string): SimpleCommand[] | undefined {
  if (COMPOUND.test(script) || /\$\{(?!\w+\})/.test(script)) return undefined;
  const text = script
    .replace(/\\\n/g, ' ')
    .replace(/\s+\d?>&\d/g, '')
    .trim()
    .replace(/(?<![&|;]\s*)\n/g, ' ; ');
  const parts: { words: string[]; joiner?: string }[] = [{ words: [] }];
  let isTarget = false;
  for (const entry of parse(text, (name) => `${MARK}${name}${MARK}`)) {
    const part = parts.at(-1) as (typeof parts)[number];
    if (isTarget) isTarget = false;
    else if (typeof entry === 'string') part.words.push(quoted(entry));
    else if ('comment' in entry) break;
    else if (entry.op === 'glob')
      part.words.push(/[\s|()'"]/.test(entry.pattern) ? quoted(entry.pattern) : entry.pattern);
    else if (entry.op === '>' || entry.op === '>>') isTarget = true;
    else if (!['&&', '||', ';', '|', '&'].includes(entry.op)) return undefined;
    else {
      part.joiner = entry.op;
      parts.push({ words: [] });
    }
  }
  const commands = parts.filter(({ words }) => words.length > 0);
  const passesOn = /\bset -\w*e|\$\?|pipefail|\b(exit [1-9]|false)\b/.test(script);
  const isIgnoredAt = (index: number): boolean => {
    const [{ joiner } = {}, next] = commands.slice(index);
    if (!next || joiner === undefined) return joiner === '&';
    // A program that formats TAP exits as the tests did.
    if (joiner === '|') return !passesOn && /^(cat|tee|tail|head|grep|sed|true)$/.test(next.words[0] ?? '');
    return joiner === '&&' ? isIgnoredAt(index + 1) && next.joiner !== '|' : !passesOn;
  };
  // What follows a pipe reads the tests' output, and what follows `||` runs only after a failure.
  return commands.flatMap(({ words }, index) =>
    ['|', '||'].includes(commands[index - 1]?.joiner ?? '') ? [] : [{ words, isIgnored: isIgnoredAt(index) }],
  );
}

function quoted(word: string): string {
  const [, name = '', value = word] = /^([A-Za-z_]\w*=)(.*)$/s.exec(word) ?? [];
  const pieces = value.split(MARK).map((piece, index) => (index % 2 ? `"$${piece}"` : piece && shellWord(piece)));
  return name + pieces.join('') || "''";
}

/** The text that a word stands for. */
export function unquoted(word: string): string {
  const [entry] = parse(word, (name) => `$${name}`);
  return typeof entry === 'string' ? entry : word;
}
