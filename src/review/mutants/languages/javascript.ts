// JavaScript and TypeScript.
import type { Node } from 'web-tree-sitter';
import { lineOf } from '../../diff/edits.ts';
import { childrenOf, fieldOf } from '../../diff/syntax/syntax.ts';
import * as common from './language.ts';
import { EMPTIED, faultAt, REMOVED, type Fault, type Language, type Wiring } from './language.ts';

const SWAPS: typeof common.SWAPS = {
  ...common.SWAPS,
  '===': ['!==', 0],
  '!==': ['===', 0],
  '&&': ['||', 2],
  '||': ['&&', 2],
  '??': ['&&', 2],
};
const TYPES =
  /^(import_statement|type_(annotation|alias_declaration|arguments|parameters|predicate_annotation)|(interface|enum|ambient)_declaration|(function|method|abstract_method|index)_signature|literal_type|object_type|decorator|accessibility_modifier)$/;
/** The result of each is of the same kind as what it is called on. */
const DROPPABLE = /^(trim(Start|End)?|to(Lower|Upper)Case|slice|substring|filter|sort|toSorted|reverse|replace(All)?)$/;
const OPPOSITES: Record<string, string | undefined> = {
  startsWith: 'endsWith',
  endsWith: 'startsWith',
  some: 'every',
  every: 'some',
  min: 'max',
  max: 'min',
};
const DEFINITIONS = /^(arrow_function|function_expression|generator_function|class|undefined)$/;
const NAMED_BY_PARENT: Record<string, string | undefined> = {
  variable_declarator: 'name',
  pair: 'key',
  assignment_expression: 'left',
  field_definition: 'property',
  public_field_definition: 'name',
};
const EXPORTS = /^(module\.)?exports\b|^Object\.defineProperty\(exports\b|^super\(/;

/** A line that starts with a bracket would continue the one before it. */
function startsStatement(node: Node): boolean {
  for (let above = node.parent; above?.startIndex === node.startIndex; above = above.parent)
    if (above.type === 'expression_statement') return true;
  return false;
}

/** A key, a directive, a module's name or an error's message is no value that a test should have to pin. */
function isValue(node: Node): boolean {
  const parent = node.parent as Node;
  const isName = ['key', 'name', 'source', 'arguments'].some((field) => fieldOf(parent, field)?.equals(node));
  const callee = parent.type === 'arguments' ? fieldOf(parent.parent, 'function')?.text : undefined;
  return (
    !isName &&
    !/^(jsx_attribute|(im|ex)port_specifier)$/.test(parent.type) &&
    !/^(import|require(\.resolve)?|Symbol)$/.test(callee ?? '') &&
    !common.isInside(node, ['throw_statement'])
  );
}

/** `cast` keeps the type of the expression what it was, for the files that import this one. */
function languageWith(cast: string): Language {
  const value = (node: Node | undefined, to: string, subtlety: number, code = to): Fault[] =>
    node && node.text !== to && !startsStatement(node)
      ? [faultAt(node, to, subtlety, (on, inner) => `(${on} ? (${code})${cast} : (${inner}))`)]
      : [];
  const lost = (node: Node | undefined): Fault[] =>
    node && !DEFINITIONS.test(node.type) && !/^(await )?(require|import)\(/.test(node.text)
      ? value(node, 'undefined', 0)
      : [];
  const removed = (node: Node): Fault[] => [faultAt(node, REMOVED, 0, (on, inner) => `{ if (!${on}) { ${inner} } }`)];
  const condition = (node: Node): Node | undefined => {
    const found = fieldOf(node, 'condition');
    return found?.type === 'parenthesized_expression' ? childrenOf(found)[0] : found;
  };
  const branch = (node: Node): Fault[] => [...value(condition(node), 'false', 1), ...value(condition(node), 'true', 2)];
  const text = (node: Node): Fault[] => (isValue(node) ? value(node, node.text.length > 2 ? '""' : '"?"', 2) : []);
  const truth = (node: Node): Fault[] => value(node, String(node.type === 'false'), 2);

  return {
    operators: {
      expression_statement: (node) =>
        childrenOf(node)[0]?.type.match(/^(string|internal_module)$/) || EXPORTS.test(node.text) ? [] : removed(node),
      throw_statement: removed,
      break_statement: removed,
      continue_statement: removed,
      return_statement: (node) => (childrenOf(node).length === 0 ? removed(node) : lost(childrenOf(node)[0])),
      variable_declarator: (node) => lost(fieldOf(node, 'value')),
      pair: (node) => (common.isInside(node, ['throw_statement']) ? [] : lost(fieldOf(node, 'value'))),
      if_statement: branch,
      ternary_expression: branch,
      while_statement: (node) => value(condition(node), 'false', 0),
      for_in_statement: (node) => value(fieldOf(node, 'right'), '[]', 0),
      binary_expression(node) {
        const [left, operator, right] = ['left', 'operator', 'right'].map((field) => fieldOf(node, field));
        const [to, subtlety = 0] = SWAPS[operator?.type ?? ''] ?? [];
        if (!operator || !to || common.isInside(node, ['throw_statement'])) return [];
        return value(node, common.replaced(node, operator, to), subtlety, `(${left?.text}) ${to} (${right?.text})`).map(
          (fault) => ({ ...fault, line: lineOf(operator) }),
        );
      },
      unary_expression: (node) => (/^[!-]/.test(node.text) ? value(node, node.text.slice(1), 0) : []),
      call_expression(node) {
        const [object, method] = ['object', 'property'].map((field) => fieldOf(fieldOf(node, 'function'), field));
        if (!object || !method || object.type === 'super' || node.text.includes('?.')) return [];
        const opposite = Object.hasOwn(OPPOSITES, method.text) ? OPPOSITES[method.text] : undefined;
        const to = opposite ? common.replaced(node, method, opposite) : DROPPABLE.test(method.text) && object.text;
        return to ? value(node, to, 3).map((fault) => ({ ...fault, line: lineOf(method) })) : [];
      },
      true: truth,
      false: truth,
      string: text,
      template_string: text,
      number: (node) => (isValue(node) ? value(node, common.nextNumber(node.text) ?? '0', 1) : []),
      regex: (node) => value(node, '/(?!)/', 1),
      array: (node) => value(node, '[]', 1),
    },
    isIgnored: (node) =>
      TYPES.test(node.type) ||
      (node.type === 'expression_statement' && common.isLogging(fieldOf(childrenOf(node)[0], 'function'))),
    nameOf(fn) {
      const field = NAMED_BY_PARENT[fn.parent?.type ?? ''];
      const name = (fieldOf(fn, 'name') ?? (field ? fieldOf(fn.parent, field) : undefined))?.text;
      const owner = fn.parent?.type === 'class_body' ? fieldOf(fn.parent.parent, 'name')?.text : undefined;
      if (name === undefined) return fn.parent?.type === 'export_statement' ? 'default' : undefined;
      return owner ? `${owner}.${name}` : name;
    },
    emptyBody(fn) {
      const body = fieldOf(fn, 'body');
      if (body?.type !== 'statement_block') return lost(body)[0];
      const first = childrenOf(body).find((statement) => childrenOf(statement)[0]?.type !== 'string');
      // A subclass's constructor must call `super`, so any test would notice that it is empty.
      if (!first || /\bsuper\(/.test(body.text)) return undefined;
      const result = cast && fieldOf(fn, 'name')?.text !== 'constructor' ? ` undefined${cast}` : '';
      const fault = faultAt(first, EMPTIED, 0, (on) => `;if (${on}) return${result}; `);
      return { ...fault, end: fault.start };
    },
    asks: (id) => `proofhouse_().on(${id})`,
    always: 'Boolean(1)',
    never: 'Boolean(0)',
    crash: 'JSON.parse("mutant")',
    headerAt: (root) => childrenOf(root).find(({ type }) => type !== 'hash_bang_line')?.startIndex ?? 0,
    header: () => '// @ts-nocheck\n',
    footer,
  };
}

/** Declarations only, which are hoisted. Where there is no Node, as in a browser, every mutant is off. */
function footer({ runtime }: Wiring): string {
  if (runtime === undefined) return '';
  const source = `globalThis.process.getBuiltinModule('fs').readFileSync(${JSON.stringify(`${runtime}/runtime.js`)}, 'utf8')`;
  return `
;var proofhouse_it;
function proofhouse_() {
  if (proofhouse_it) return proofhouse_it;
  var key = globalThis.Symbol.for('proofhouse');
  try {
    if (!globalThis[key]) globalThis.Function('folder', ${source})(${JSON.stringify(runtime)});
  } catch (error) {}
  return (proofhouse_it = globalThis[key] || { on: function () { return false; }, test: function (file, body) { return body; } });
}
`;
}

export const javascript: Language = languageWith('');
export const typescript: Language = languageWith(' as never');
