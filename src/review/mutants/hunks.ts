// For a language with no table of operators, a mutant is one hunk of the change, reverted.
import type { File } from 'parse-diff';
import { isComment, squeezed } from '../diff/edits.ts';
import { syntaxOf } from '../diff/syntax/languages.ts';
import { REMOVED } from './languages/language.ts';
import type { Mutant, SourceFile, Unit } from './mutant.ts';

export const OTHER_CODE =
  /\.(rs|java|kt|scala|c|cc|cpp|cxx|h|hpp|cs|swift|m|rb|php|pl|pm|lua|exs?|erl|hs|ml|clj|dart|zig|r|jl|sh|bash|vue|svelte)$/;

interface Hunk {
  /** In the change's text, from 1. */
  line: number;
  added: string[];
  removed: string[];
}

const codeIn = (lines: string[]): string => squeezed(lines.filter((line) => !isComment(line)).join('\n'));

export function revertedHunks(path: string, text: string, diff: File): Unit[] {
  const file: SourceFile = { path, text, headerAt: 0 };
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const tests = syntaxOf(path)?.inlineTests?.exec(text)?.index ?? Infinity;
  const hunks = hunksOf(diff).filter(({ added, removed }) => codeIn(added) !== codeIn(removed));
  const mutants = hunks.flatMap(({ line, added, removed }): Mutant[] => {
    const [start = text.length, end = text.length] = [starts[line - 1], starts[line - 1 + added.length]];
    if (end > tests) return [];
    const old = removed.map((one) => `${one}\n`).join('');
    const [from, to] = [added.join('\n').trim() || '(nothing)', old.trim() || REMOVED];
    return [{ id: 0, file, start, end, line, from, to, subtlety: 0, isAdded: to === REMOVED, weave: () => old }];
  });
  const [first] = mutants;
  return first ? [{ file: path, name: path, line: first.line, isFunction: true, edit: 'altered', mutants }] : [];
}

function hunksOf({ chunks }: File): Hunk[] {
  const hunks: Hunk[] = [];
  for (const { changes, newStart } of chunks) {
    let line = Math.max(newStart, 1);
    let open: Hunk | undefined;
    for (const { type, content } of changes.filter((change) => !change.content.startsWith('\\'))) {
      if (type === 'normal') open = undefined;
      else if (!open) hunks.push((open = { line, added: [], removed: [] }));
      open?.[type === 'add' ? 'added' : 'removed'].push(content.slice(1));
      if (type !== 'del') line++;
    }
  }
  return hunks;
}
