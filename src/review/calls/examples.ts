// Text in a README or a comment that looks like a call. The sandbox later finds out which of it is one.
import type { Example } from '../../fuzz/compare/call.ts';
import type { Sources } from '../../suite/suite.ts';
import { isComment } from '../diff/edits.ts';

const MAX_EXAMPLES = 400;
const MAX_ARGS = 1000;
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };

/** The text up to the bracket that closes the one before `start`. */
function argumentsAt(text: string, start: number): string | undefined {
  const open = [')'];
  const rest = text.slice(start, start + MAX_ARGS);
  for (const { 0: token, index } of rest.matchAll(/"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|[()[\]{}]/g)) {
    if (CLOSERS[token]) open.push(CLOSERS[token]);
    else if (token.length === 1 && open.pop() !== token) return undefined;
    if (open.length === 0) return rest.slice(0, index);
  }
  return undefined;
}

/** Doc comments and doctests, without their margins. */
function commentsOf(source: string): string {
  const lines = source.split('\n').filter((line) => isComment(line) || /^\s*(>>>|\.\.\.) /.test(line));
  return lines.map((line) => line.replace(/^\s*(\/\/+|\/\*+|\*|#|>>>|\.\.\.)/, '')).join('\n');
}

/** From the comments of the changed source, and the READMEs above it. `name` is the package's, which stands for its default export. */
export function examplesIn(sources: Sources, changed: string[], name = ''): Example[] {
  const isAbove = (path: string): boolean => changed.some((file) => file.startsWith(path.replace(/[^/]*$/, '')));
  const readmes = sources.paths.filter(
    (path) => /(^|\/)readme(\.(md|markdown|rst|txt))?$/i.test(path) && isAbove(path),
  );
  const texts = [
    ...changed.slice(0, 50).map((path) => commentsOf(sources.text(path))),
    ...readmes.map((path) => sources.text(path)),
  ];
  const squashed = (word: string): string => word.replace(/^@.*\/|[\W_]/g, '').toLowerCase();
  const examples = texts.flatMap((text) =>
    [...text.matchAll(/(?<![\w$])(new +)?([\w$]+)\(/g)].flatMap(({ 0: head, 1: isNew, 2: called = '', index }) => {
      const args = argumentsAt(text, index + head.length)?.replace(/^\s*\.\.\. /gm, '');
      // Without a literal it is a signature, or a part of a longer example.
      if (!args || !/['"`\d[{]/.test(args)) return [];
      const names = squashed(called) === squashed(name) ? [called, 'default'] : [called];
      return names.map((one) => JSON.stringify({ name: one, args, isNew: isNew !== undefined } satisfies Example));
    }),
  );
  return [...new Set(examples)].slice(0, MAX_EXAMPLES).map((example) => JSON.parse(example) as Example);
}
