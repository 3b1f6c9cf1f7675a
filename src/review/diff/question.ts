import type { Node } from 'web-tree-sitter';
import { inert, oneLine } from '../../core/text.ts';

/** What a rule saw, before it is counted and given an id. */
export interface Question {
  /** With the file, this makes the id, so it holds no line number. */
  subject: string;
  /** Questions that share a cause become one finding. Without one, each is its own. */
  cause?: string;
  title: string;
  file: string;
  line: number;
  before?: string | undefined;
  after?: string | undefined;
  advice?: string;
}

export const MAX_LINES = 6;
const MAX_WIDTH = 160;

/** A node's text as it would be written at the left margin. */
export function codeOf(node: Node): string {
  return node.text.replace(new RegExp(`\\n[ \\t]{0,${node.startPosition.column}}`, 'g'), '\n');
}

/** The first few lines of some code. */
export function excerpt(code: string): string {
  const lines = inert(code).trim().split('\n');
  const shown = lines.slice(0, MAX_LINES).map((line) => (line.length > MAX_WIDTH ? oneLine(line, MAX_WIDTH) : line));
  return [...shown, ...(lines.length > MAX_LINES ? ['…'] : [])].join('\n');
}
