// A new catch-all around old code, which goes on as if nothing had happened.
import type { Node } from 'web-tree-sitter';
import { oneLine } from '../../core/text.ts';
import { lineOf, linesOf, type ReadChange, type Source, squeezed } from './edits.ts';
import { codeOf, MAX_LINES, type Question } from './question.ts';
import { isTrivial, type Literal, literalOf } from './syntax/literal.ts';
import { childrenOf, type Syntax } from './syntax/syntax.ts';

const CATCHES = /\b(catch|except|suppress|recover)\b/;
const LOGS = /^(\w+\.)?(console|_?log(ger|ging)?|warnings|traceback|System\.(err|out))\.|^print\(|\.printStackTrace\(/i;
const GOES_ON = /^(pass|continue|break|empty)_statement$|^ellipsis$/;
/** Failing to tidy up or to log changes no result. */
const TIDIES = /^[\w.?]*(close|dispose|destroy|unlink|remove|rm|kill|cancel|abort|cleanup|flush|log)\w*\(/i;

interface Swallow {
  node: Node;
  /** The statements and the outermost calls under it. */
  guarded: Node[];
  calls: Node[];
  /** What it goes on with, where it names a value. */
  value: string | undefined;
}

export function swallowedErrors(change: ReadChange): Question[] {
  return change.sources.flatMap((source) => {
    const lines = [...source.added.values(), ...source.removed];
    if (source.isNew || !lines.some((line) => CATCHES.test(line) || /\b(throw|raise)\b/.test(line))) return [];
    const now = swallowsIn(source.tree('after'), source.syntax);
    if (now.length === 0) return [];
    const old = swallowsIn(source.tree('before'), source.syntax);
    if (now.length <= old.length) return [];
    const removed = squeezed(source.removed.join(''));
    const wereSwallowed = new Set(old.map(keyOf));
    return now
      .filter((swallow) => !wereSwallowed.has(keyOf(swallow)))
      .flatMap((one) => questionFor(source, removed, one) ?? []);
  });
}

function keyOf({ guarded }: Swallow): string {
  return squeezed(guarded.map(({ text }) => text).join(''));
}

function questionFor(source: Source, removed: string, { node, guarded, calls, value }: Swallow): Question | undefined {
  const whole = node.type.endsWith('_clause') ? (node.parent ?? node) : node;
  if (!linesOf(node).some((line) => source.added.has(line))) return undefined;
  if (calls.length > 0 && calls.every(({ text }) => TIDIES.test(text))) return undefined;
  const isOld = (code: Node): boolean =>
    linesOf(code).every((line) => !source.added.has(line)) || removed.includes(squeezed(code.text));
  // A statement with no call can fail too, as `rows[0].name` does, but a short one is found anywhere.
  const old = [...guarded.filter(({ text }) => text.length >= 12), ...calls].find(isOld);
  if (!old) return undefined;
  return {
    subject: squeezed(old.text),
    cause: source.path,
    title: `Every error of ${oneLine(old.text, 50)} is now caught, and the code goes on${value ? ` with ${oneLine(value, 30)}` : ''}`,
    file: source.path,
    line: lineOf(node),
    before: codeOf(old),
    after: codeOf(linesOf(whole).length <= MAX_LINES ? whole : node),
    advice: 'Catch only the error that is expected, or report it.',
  };
}

function swallowsIn(root: Node | undefined, syntax: Syntax): Swallow[] {
  const types = Object.keys(syntax.catchAlls);
  return (types.length > 0 && root ? root.descendantsOfType(types) : []).flatMap((node) => {
    const caught = syntax.catchAlls[node.type]?.(node);
    const outcome = caught && outcomeOf(caught.handler, syntax);
    if (!outcome) return [];
    const calls = caught.guarded.flatMap((code) => code.descendantsOfType(syntax.calls).slice(0, 1));
    return [{ node, guarded: caught.guarded, calls, value: outcome.value }];
  });
}

/** Undefined for a handler that does anything about the error: throws, looks at it, or computes something else. */
function outcomeOf(handler: Node | null | undefined, syntax: Syntax): { value?: string | undefined } | undefined {
  if (!handler) return {};
  if (literalOf(handler, syntax)) return { value: handler.text };
  const statements = (node: Node): Node[] =>
    /block|statement_list|expression_statement/.test(node.type) ? childrenOf(node).flatMap(statements) : [node];
  let logs = false;
  let result: { text: string; literal: Literal } | undefined;
  for (const statement of statements(handler)) {
    if (GOES_ON.test(statement.type)) continue;
    if (syntax.calls.includes(statement.type) && LOGS.test(statement.text)) logs = true;
    else if ([...syntax.returns, ...syntax.assignments].includes(statement.type)) {
      const value = childrenOf(statement).at(-1);
      if (!value) continue;
      const literal = literalOf(value, syntax);
      if (!literal || /exit|error|fail|\bok\W+false/i.test(statement.text)) return undefined;
      result = { text: value.text, literal };
    } else return undefined;
  }
  // One that logs the error has reported it, unless it also passes off an empty value as the result.
  const isEmpty = result?.literal.scalars.every((one) => isTrivial(one) && !/^(-?1|false)$/i.test(one.text));
  return logs && !isEmpty ? undefined : { value: result?.text };
}
