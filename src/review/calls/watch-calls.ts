// Rewrites a test file so that it tells the recorder of its calls. Only the tests are touched, so this works under any
// runner and compiler, and needs no new build.
import type { Node } from 'web-tree-sitter';
import { childrenOf, fieldOf } from '../diff/syntax/syntax.ts';

type Wrap = [node: Node, open: string, close: string];

const RECORDER = '__proofhouse_calls';
const LOAD_RECORDER = `var ${RECORDER} = globalThis.__proofhouseRecorder || ((0, eval)(globalThis.process.getBuiltinModule('fs').readFileSync(globalThis.process.env.PROOFHOUSE_TOOLS + '/recorder.js', 'utf8')), globalThis.__proofhouseRecorder);`;
/** Runners and compilers look for these by name, and none of them is the project's. */
const NOT_THE_PROJECT =
  /^(require|import|super|eval|vi|vitest|jest|expect|assert|describe|it|test|console|process|Object|JSON|Math|Promise|Array|String|Number|Symbol)$/;
/** What is moved above the imports, where the recorder is not loaded yet. */
const HOISTED = /^(vi|vitest|jest)\.(mock|unmock|hoisted)$/;

/** Where two wraps begin together the outer comes first, and where they end together, last. */
function wrapped(text: string, wraps: Wrap[]): string {
  const insertions = wraps.flatMap(([{ startIndex, endIndex }, open, close], order) => [
    { at: startIndex, text: open, rank: [1, -endIndex, order] },
    { at: endIndex, text: close, rank: [0, -startIndex, -order] },
  ]);
  insertions.sort((a, b) => a.at - b.at || a.rank.reduce((found, rank, at) => found || rank - b.rank[at]!, 0));
  let [result, done] = ['', 0];
  for (const insertion of insertions) {
    result += text.slice(done, insertion.at) + insertion.text;
    done = insertion.at;
  }
  return result + text.slice(done);
}

/** `a` in `a.b(c).d`, and whether any link of the chain is optional. */
function rootOf(callee: Node): { name: string; isOptional: boolean } {
  let [node, isOptional] = [callee, false];
  for (
    let next: Node | undefined = node;
    next;
    next =
      fieldOf(node, 'object') ??
      fieldOf(node, 'function') ??
      (node.type === 'non_null_expression' ? childrenOf(node)[0] : undefined)
  ) {
    node = next;
    isOptional ||= node.children.some((child) => child.type === 'optional_chain' || child.type === '?.');
  }
  return { name: node.childCount === 0 ? node.text : '', isOptional };
}

/** Whether a call of it gets no `this`, as in `f()`, `(0, lib.f)()` and `(lib.default ?? lib)()`, but not `(lib.f as F)()`. */
function hasNoReceiver(callee: Node): boolean {
  const [inner] = childrenOf(callee);
  if (inner && /^(parenthesized|as|satisfies|non_null)_expression$/.test(callee.type)) return hasNoReceiver(inner);
  return /^identifier$|^(call|ternary|binary|sequence|await)_expression$/.test(callee.type);
}

/** The names that an import binds, and where each is in its module. */
function bindingsOf(statement: Node): [name: string, path: string[]][] {
  const clause = childrenOf(statement).find(({ type }) => type === 'import_clause');
  return childrenOf(clause).flatMap((part): [string, string[]][] => {
    if (part.type === 'identifier') return [[part.text, ['default']]];
    if (part.type === 'namespace_import') return [[childrenOf(part)[0]?.text ?? '', []]];
    return childrenOf(part).map((item) => [
      (fieldOf(item, 'alias') ?? fieldOf(item, 'name'))?.text ?? '',
      [fieldOf(item, 'name')?.text ?? ''],
    ]);
  });
}

/** `moduleOf` gives the project's module that a specifier names. */
export function watchJavaScript(text: string, root: Node, moduleOf: (specifier: string) => string | undefined): string {
  const wraps: Wrap[] = [];
  const named = (node: Node | undefined): string | undefined => {
    const module = node?.type === 'string' ? moduleOf(node.text.slice(1, -1)) : undefined;
    return module && JSON.stringify(module);
  };
  const imports = childrenOf(root).filter(({ type }) => type === 'import_statement');
  // Naming a type as a value would keep its import from being dropped.
  const values = new Set(
    childrenOf(root).flatMap((node) =>
      node.type === 'import_statement'
        ? []
        : node.descendantsOfType(['identifier', 'shorthand_property_identifier']).map((name) => name.text),
    ),
  );
  for (const statement of imports) {
    const module = named(fieldOf(statement, 'source'));
    const used = module ? bindingsOf(statement).filter(([name]) => values.has(name)) : [];
    const owns = used.map(
      ([name, path]) => `;try { ${RECORDER}.own(${name}, ${module}, ${JSON.stringify(path)}) } catch {}`,
    );
    wraps.push([statement, '', owns.join('')]);
  }
  let hoistedUntil = 0;
  for (const call of root.descendantsOfType(['call_expression', 'new_expression'])) {
    const [callee, args] = [fieldOf(call, 'function') ?? fieldOf(call, 'constructor'), fieldOf(call, 'arguments')];
    if (
      !callee ||
      args?.type === 'template_string' ||
      call.startIndex < hoistedUntil ||
      call.parent?.type === 'decorator'
    )
      continue;
    if (HOISTED.test(callee.text.slice(0, 20))) hoistedUntil = call.endIndex;
    const { name, isOptional } = rootOf(callee);
    const module = /^(require|import)$/.test(callee.text) ? named(childrenOf(args)[0]) : undefined;
    if (module)
      wraps.push(
        name === 'import'
          ? [call, ` ${RECORDER}.later(`, `, ${module})`]
          : [call, ` ${RECORDER}.own(`, `, ${module}, [])`],
      );
    if (
      (NOT_THE_PROJECT.test(name) && !/^require\(['"]\./.test(callee.text)) ||
      module ||
      isOptional ||
      rootOf(call).isOptional
    )
      continue;
    const receiver = fieldOf(callee, 'object');
    if (fieldOf(callee, 'property')?.type === 'private_property_identifier' || (!receiver && !hasNoReceiver(callee)))
      continue;
    const [open, close] = call.type === 'new_expression' ? ['(', ')'] : ['', ''];
    wraps.push([receiver ?? callee, ` ${open}${RECORDER}.${receiver ? 'watchOn' : 'watch'}(`, `)${close}`]);
  }
  // After the comments, where runners look for their settings, and after any directive.
  const statements = childrenOf(root).filter(({ type }) => type !== 'hash_bang_line');
  const first = statements.find(
    (node) => node.type !== 'expression_statement' || childrenOf(node)[0]?.type !== 'string',
  );
  if (!first) return text;
  return wrapped(text, [[statements[0]!, '// @ts-nocheck\n', ''], [first, `;${LOAD_RECORDER}`, ''], ...wraps]);
}

export function watchPython(text: string, root: Node): string {
  const isDecorator = (node: Node | null): boolean =>
    node !== null && (node.type === 'decorator' || (/^(call|attribute)$/.test(node.type) && isDecorator(node.parent)));
  const wraps = root.descendantsOfType('call').flatMap((call): Wrap[] => {
    const callee = fieldOf(call, 'function');
    // The compiler must see `super` by name. Before Python 3.12, an f-string can hold no more quotes of its own kind.
    if (!callee || callee.text === 'super' || isDecorator(call) || isInString(call)) return [];
    // The grammar takes the star of `*f()` for a part of the callee.
    return /^(identifier|attribute|call|subscript)$/.test(callee.type) && !callee.text.startsWith('*')
      ? [[callee, "__import__('proofhouse_recorder').watch(", ')']]
      : [];
  });
  return wrapped(text, wraps);
}

function isInString(node: Node): boolean {
  for (let above = node.parent; above && !above.type.endsWith('statement'); above = above.parent)
    if (above.type === 'string') return true;
  return false;
}
