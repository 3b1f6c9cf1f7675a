// A generated test without what formatters change: comment lines, spacing, quotes and optional punctuation.
// Whatever can keep an assertion from running stays, such as a comment after code or a Go build constraint.
import type { Runner } from '../config/sections/ledger.ts';

export function testSubstance(text: string, runner: Runner): string {
  const quoted = text.replaceAll("'", '"');
  return runner === 'pytest' ? python(quoted) : braced(quoted);
}

/** Go's package clause goes too, since it follows the folder's other files. */
function braced(text: string): string {
  return text
    .replace(/^\s*\/\/(?!go:| *\+build).*/gm, '')
    .replace(/^package \w+/m, '')
    .replace(/\s/g, '')
    .replace(/;(?![([])|,(?=[)\]}])|(?<=\d)_(?=\d)/g, '');
}

/** Formatters add and drop parentheses, so what they decide is kept instead: where a statement or an assert's test ends. */
function python(text: string): string {
  const code = text.replace(/^[ \t]*#(?!.*coding[:=]).*/gm, '').replace(/,(?=\s*[)\]])/g, '');
  let depth = 0;
  return code.trim().replace(/[(),]|\s+/g, (token) => {
    if (token === '(' || token === ')') depth += token === '(' ? 1 : -1;
    else if (token === ',') return depth === 0 ? ';' : ',';
    else if (depth === 0 && token.includes('\n')) return token.endsWith('\n') ? '\n' : '\n\t';
    return '';
  });
}
