// A shell script as its commands, each a list of words. Nothing is expanded but the working folder.
import { parse, type ParseEntry } from 'shell-quote';

/** A command's words, or the bracket that opens or closes a subshell. */
export type Part = string[] | '(' | ')';

export function partsOf(script: string): Part[] {
  // shell-quote takes a newline for a blank, and a comment for the rest of its input.
  const lines = script
    .replace(/\\\r?\n/g, ' ')
    .replaceAll('$(pwd)', '.')
    .split('\n');
  return lines.flatMap((line) => {
    let words: string[] = [];
    const parts: Part[] = [words];
    for (const token of tokensOf(line)) {
      if (typeof token === 'string') words.push(token);
      else if ('pattern' in token) words.push(token.pattern);
      else if ('op' in token && !/[<>](?!\()/.test(token.op)) {
        if (/[()]/.test(token.op)) parts.push(token.op === ')' ? ')' : '(');
        parts.push((words = []));
      }
    }
    return parts.filter((part) => part.length > 0);
  });
}

function tokensOf(line: string): ParseEntry[] {
  try {
    return parse(line, (name) => (name === 'PWD' ? '.' : `$${name}`));
  } catch {
    // A substitution that it cannot read, such as one that goes on in the next line.
    return parse(line.replaceAll('$', ' '));
  }
}
