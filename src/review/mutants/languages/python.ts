import type { Node } from 'web-tree-sitter';
import { lineOf } from '../../diff/edits.ts';
import { childrenOf, fieldOf } from '../../diff/syntax/syntax.ts';
import * as common from './language.ts';
import { EMPTIED, faultAt, REMOVED, type Fault, type Language } from './language.ts';

const SWAPS: typeof common.SWAPS = {
  ...common.SWAPS,
  '//': ['*', 1],
  and: ['or', 2],
  or: ['and', 2],
  is: ['is not', 0],
  'is not': ['is', 0],
  in: ['not in', 0],
  'not in': ['in', 0],
};
const IGNORED = /^((future_)?import(_from)?_statement|type|type_alias_statement|decorator|case_pattern)$/;
const DROPPABLE = /^([lr]?strip|lower|upper|casefold|replace|copy)$/;
const TYPING = /^(\w+\.)?(TypeVar|NewType|ParamSpec|Union|Optional|Callable|Literal|getLogger)[[(]/;

const isText = (statement: Node): boolean =>
  statement.type === 'expression_statement' && /^(string|ellipsis)$/.test(childrenOf(statement)[0]?.type ?? '');

/** Only there can a compound statement stand in for a simple one. */
const isAloneOnLine = (node: Node): boolean =>
  node.parent?.parent?.startPosition.row !== node.startPosition.row &&
  node.previousSibling?.type !== ';' &&
  node.nextSibling?.type !== ';' &&
  (node.previousSibling ?? node.parent?.previousSibling)?.endPosition.row !== node.startPosition.row;

function value(node: Node | undefined, to: string, subtlety: number): Fault[] {
  if (!node || node.text === to || /^(assignment|lambda|list_splat)$/.test(node.type)) return [];
  // Before Python 3.12, what an f-string holds may not use its quotes.
  if (common.isInside(node, ['interpolation', 'raise_statement', 'assert_statement'])) return [];
  return [faultAt(node, to, subtlety, (on, inner) => `((${to}) if ${on} else (${inner}))`)];
}

const removed = (node: Node): Fault[] =>
  isAloneOnLine(node) ? [faultAt(node, REMOVED, 0, (on, inner) => `if not ${on}: ${inner}`)] : [];

const branch = (condition: Node | undefined): Fault[] => [
  ...value(condition, 'False', 1),
  ...value(condition, 'True', 2),
];

function swapped(node: Node, operator: Node | undefined): Fault[] {
  const [to, subtlety = 0] = SWAPS[operator?.type ?? ''] ?? [];
  if (!operator || !to) return [];
  return value(node, common.replaced(node, operator, to), subtlety).map((one) => ({ ...one, line: lineOf(operator) }));
}

const text = (node: Node): Fault[] =>
  node.parent?.type === 'concatenated_string' || fieldOf(node.parent, 'key')?.equals(node)
    ? []
    : value(node, `${/^r?b/i.test(node.text) ? 'b' : ''}${/^\w*(""|'')$/.test(node.text) ? '"?"' : '""'}`, 2);

export const python: Language = {
  operators: {
    expression_statement(node) {
      const [inner] = childrenOf(node);
      return inner?.type === 'assignment' ? value(fieldOf(inner, 'right'), 'None', 0) : removed(node);
    },
    raise_statement: removed,
    break_statement: removed,
    continue_statement: removed,
    delete_statement: removed,
    return_statement: (node) => (childrenOf(node).length === 0 ? removed(node) : value(childrenOf(node)[0], 'None', 0)),
    pair: (node) => value(fieldOf(node, 'value'), 'None', 0),
    keyword_argument: (node) => value(fieldOf(node, 'value'), 'None', 0),
    if_statement: (node) => branch(fieldOf(node, 'condition')),
    elif_clause: (node) => branch(fieldOf(node, 'condition')),
    if_clause: (node) => branch(childrenOf(node)[0]),
    conditional_expression: (node) => branch(childrenOf(node)[1]),
    while_statement: (node) => value(fieldOf(node, 'condition'), 'False', 0),
    for_statement: (node) => value(fieldOf(node, 'right'), '[]', 0),
    binary_operator: (node) => swapped(node, fieldOf(node, 'operator')),
    boolean_operator: (node) => swapped(node, fieldOf(node, 'operator')),
    comparison_operator: (node) => swapped(node, fieldOf(node, 'operators')),
    not_operator: (node) => value(node, fieldOf(node, 'argument')?.text ?? 'True', 0),
    call(node) {
      const [object, method] = ['object', 'attribute'].map((field) => fieldOf(fieldOf(node, 'function'), field));
      return object && DROPPABLE.test(method?.text ?? '') ? value(node, object.text, 3) : [];
    },
    true: (node) => value(node, 'False', 2),
    false: (node) => value(node, 'True', 2),
    integer: (node) => value(node, common.nextNumber(node.text) ?? '0', 1),
    float: (node) => value(node, `${node.text} + 1`, 1),
    string: text,
    concatenated_string: text,
  },
  isIgnored(node) {
    if (node.type === 'if_statement')
      return /^((\w+\.)?TYPE_CHECKING|__name__ == .__main__.)$/.test(fieldOf(node, 'condition')?.text ?? '');
    if (node.type !== 'expression_statement') return IGNORED.test(node.type);
    const [inner] = childrenOf(node);
    return (
      isText(node) ||
      common.isLogging(fieldOf(inner, 'function')) ||
      /^__\w+__$/.test(fieldOf(inner, 'left')?.text ?? '') ||
      TYPING.test(fieldOf(inner, 'right')?.text ?? '')
    );
  },
  nameOf(fn) {
    const holder = (fn.parent?.type === 'decorated_definition' ? fn.parent : fn).parent?.parent;
    const [owner, name] = [holder?.type === 'class_definition' ? holder : undefined, fn].map((one) =>
      fieldOf(one, 'name'),
    );
    return name && (owner ? `${owner.text}.${name.text}` : name.text);
  },
  emptyBody(fn) {
    const first = childrenOf(fieldOf(fn, 'body')).find((statement) => !isText(statement));
    const isOnOwnLine = first && fieldOf(fn, 'body')?.previousSibling?.endPosition.row !== first.startPosition.row;
    if (!first || !isOnOwnLine || /^(pass$|raise NotImplementedError)/.test(first.text)) return undefined;
    const margin = /[ \t]*$/.exec(fn.text.slice(0, first.startIndex - fn.startIndex))?.[0];
    const fault = faultAt(first, EMPTIED, 0, (on) => `if ${on}: return\n${margin}`);
    return { ...fault, end: fault.start };
  },
  asks: (id) => `_proofhouse(${id})`,
  always: 'True',
  never: 'False',
  crash: '{}["mutant"]',
  headerAt: (root) =>
    childrenOf(root).find((node) => !isText(node) && node.type !== 'future_import_statement')?.startIndex ?? 0,
  header({ runtime }) {
    if (runtime === undefined) return '';
    const source = `__import__("pathlib").Path(${JSON.stringify(`${runtime}/runtime.py`)}).read_text()`;
    return `hasattr(__import__("builtins"), "_proofhouse") or exec(${source}, {"folder": ${JSON.stringify(runtime)}})\n`;
  },
  footer: () => '',
};
