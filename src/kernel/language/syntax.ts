import { parse, ParseError, type ASTNode } from '@marcbachmann/cel-js';
import { mistake } from './mistakes.ts';
import type { Snippet } from './model.ts';

const TOKENS: Record<string, string> = {
  EOF: 'the end',
  LPAREN: '"("',
  RPAREN: '")"',
  LBRACKET: '"["',
  RBRACKET: '"]"',
  COLON: '":"',
  COMMA: '","',
};

const trees = new WeakMap<Snippet, ASTNode>();

/** Only CEL's parser is used: nothing here is ever evaluated by it. */
export function syntaxOf(snippet: Snippet): ASTNode {
  let tree = trees.get(snippet);
  try {
    tree ??= parse(snippet.text).ast;
  } catch (error) {
    if (error instanceof RangeError) throw mistake(snippet.at(), 'this expression passes the limit of nesting.');
    if (!(error instanceof ParseError)) throw error;
    const odd = /[^\t\n\r -~]/u.exec(snippet.text);
    if (odd) {
      const point = odd[0].codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0');
      throw mistake(
        snippet.at(odd.index),
        `an expression cannot hold the character U+${point}.`,
        'Type it in plain ASCII.',
      );
    }
    const cause = error.summary
      .replace('token: EOF', 'end')
      .replace(/\b[A-Z]{3,}\b/g, (token) => TOKENS[token] ?? token)
      .replace(/^Exceeded/, 'It passes the limit');
    throw mistake(snippet.at(error.range?.start), `this is not a valid expression. ${cause}.`, hintFor(snippet.text));
  }
  trees.set(snippet, tree);
  return tree;
}

function hintFor(text: string): string | undefined {
  if (/\b(and|or|not)\b/.test(text)) return 'Write &&, || and ! in place of and, or and not.';
  if (/(?<![=!<>])=(?!=)/.test(text)) return 'Compare with ==.';
  if (/^-?\d+\.\.-?\d+$/.test(text)) return 'For several first values, list them: [0, 1, 2].';
  return undefined;
}
