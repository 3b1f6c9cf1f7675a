import { createContext, Script, type Context } from 'node:vm';
import { MachineError } from '../core/errors.ts';

const MATCH_MS = 2000;
const TEST = new Script('pattern.test(text)');
let context: Context | undefined;

/** A leading `(?i)` or `(?s)` sets flags, as it does in most other languages. */
export function compilePattern(source: string): RegExp | undefined {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(source) ?? [];
  try {
    return new RegExp(source.slice(prefix.length), [...new Set(`m${flags}`)].join(''));
  } catch {
    return undefined;
  }
}

/** A pattern that backtracks without end is stopped, and decides nothing. */
export function matchesPattern(source: string, text: string): boolean {
  context = Object.assign(context ?? createContext(), { pattern: compilePattern(source), text });
  try {
    return TEST.runInContext(context, { timeout: MATCH_MS }) === true;
  } catch {
    const message = `The regular expression /${source}/ did not finish in ${MATCH_MS / 1000} seconds.`;
    throw new MachineError('slow-pattern', message, 'Avoid a repetition inside a repetition, or use `contains`.');
  }
}
