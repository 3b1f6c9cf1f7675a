// Go has no conditional expression, so a fault in a value is written as a second copy of its statement.
import type { Node } from 'web-tree-sitter';
import { lineOf } from '../../diff/edits.ts';
import { childrenOf, fieldOf } from '../../diff/syntax/syntax.ts';
import * as common from './language.ts';
import { EMPTIED, faultAt, REMOVED, type Fault, type Language } from './language.ts';

const SWAPS: typeof common.SWAPS = { ...common.SWAPS, '&&': ['||', 2], '||': ['&&', 2] };
const ARITHMETIC = /^[-+*/%]$/;
const STATEMENTS = /^(return|assignment|expression|inc|dec)_statement$/;

const isInBlock = (node: Node): boolean => /^(block|statement_list)$|_case$/.test(node.parent?.type ?? '');

function statementOf(node: Node): Node | null {
  let statement = node.parent;
  while (statement && !/_(statement|declaration)$/.test(statement.type)) statement = statement.parent;
  return statement;
}

function truth(node: Node | undefined, to: string, subtlety: number): Fault[] {
  if (!node || node.text === to) return [];
  // Outside a condition, the value may be of a named type that does not mix with the switch.
  if (!/^(if_statement|for_statement|short_var_declaration)$/.test(statementOf(node)?.type ?? ''))
    return value(node, to, subtlety);
  return [faultAt(node, to, subtlety, (on, inner) => `(${on} && (${to}) || !${on} && (${inner}))`)];
}

/** A declaration is left alone: its name would not outlive the `if`. */
function value(node: Node, to: string | undefined, subtlety: number): Fault[] {
  const statement = statementOf(node);
  if (!to || !statement || !STATEMENTS.test(statement.type) || !isInBlock(statement)) return [];
  // A constant index, key or shift has rules that the other value may break.
  if (common.isInside(node, ['array_type', 'slice_expression', 'index_expression', 'literal_value'])) return [];
  if (statement.text.includes('<<')) return [];
  const other = common.replaced(statement, node, to);
  const fault = faultAt(statement, to, subtlety, (on, inner) => `if ${on} { ${other} } else { ${inner} }`);
  return [{ ...fault, line: lineOf(node), from: node.text }];
}

/** A function may end in a panic, which must then stay its last statement. */
const removed = (node: Node): Fault[] =>
  isInBlock(node) && !node.text.startsWith('panic(')
    ? [faultAt(node, REMOVED, 0, (on, inner) => `if !${on} { ${inner} }`)]
    : [];

function zeroReturn(fn: Node | null): string {
  const result = fieldOf(fn, 'result');
  const results = result?.type === 'parameter_list' ? childrenOf(result) : result ? [result] : [];
  const zeros = results.flatMap((one) => {
    const isDeclaration = one.type === 'parameter_declaration';
    const names = isDeclaration ? one.childrenForFieldName('name').length : 1;
    return Array.from({ length: names || 1 }, () => `*new(${(isDeclaration ? fieldOf(one, 'type') : one)?.text})`);
  });
  return `return ${zeros.join(', ')}`;
}

export const go: Language = {
  operators: {
    expression_statement: removed,
    assignment_statement: removed,
    inc_statement: removed,
    dec_statement: removed,
    defer_statement: removed,
    break_statement: removed,
    continue_statement: removed,
    return_statement(node) {
      let fn = node.parent;
      while (fn && !/^(func_literal|(function|method)_declaration)$/.test(fn.type)) fn = fn.parent;
      if (/^return( (nil|false|0|""),?)*$/.test(node.text)) return [];
      const zeros = zeroReturn(fn);
      return [faultAt(node, 'return (zero values)', 0, (on, inner) => `if ${on} { ${zeros} } else { ${inner} }`)];
    },
    if_statement: (node) => [
      ...truth(fieldOf(node, 'condition'), 'false', 1),
      ...truth(fieldOf(node, 'condition'), 'true', 2),
    ],
    binary_expression(node) {
      const operator = fieldOf(node, 'operator');
      const [to, subtlety = 0] = SWAPS[operator?.type ?? ''] ?? [];
      if (!operator || !to) return [];
      // Strings are added too, and cannot be subtracted.
      if (to === '-' && !childrenOf(node).some(({ type }) => /^(int|float)_literal$/.test(type))) return [];
      const faults = (ARITHMETIC.test(to) ? value : truth)(node, common.replaced(node, operator, to), subtlety);
      return faults.map((fault) => ({ ...fault, line: lineOf(operator) }));
    },
    unary_expression: (node) => (node.text.startsWith('!') ? truth(node, node.text.slice(1), 0) : []),
    true: (node) => value(node, 'false', 2),
    false: (node) => value(node, 'true', 2),
    int_literal: (node) => (node.text.length < 3 ? value(node, common.nextNumber(node.text), 1) : []),
    interpreted_string_literal: (node) =>
      common.isInside(node, ['argument_list']) ? [] : value(node, node.text === '""' ? '"?"' : '""', 2),
  },
  isIgnored: (node) =>
    /^((import|type|const)_declaration|package_clause)$/.test(node.type) ||
    (node.type === 'expression_statement' && common.isLogging(fieldOf(childrenOf(node)[0], 'function'))),
  nameOf(fn) {
    const owner = /(\w+)(\[.*\])?\)$/.exec(fieldOf(fn, 'receiver')?.text ?? '')?.[1];
    const name = fieldOf(fn, 'name')?.text;
    return owner && name ? `${owner}.${name}` : name;
  },
  emptyBody(fn) {
    const body = fieldOf(fn, 'body');
    if (!body || childrenOf(body).length === 0) return undefined;
    const zeros = zeroReturn(fn);
    const at = body.startIndex + 1;
    return { ...faultAt(body, EMPTIED, 0, (on) => ` if ${on} { ${zeros} };`), start: at, end: at };
  },
  asks: (id, tag) => `proofhouseOn${tag}(${id})`,
  always: '(len(make([]int, 1)) > 0)',
  never: '(len(make([]int, 1)) > 1)',
  crash: 'make([]bool, 1)[len(make([]int, 1))]',
  headerAt: (root) => childrenOf(root).find(({ type }) => type === 'package_clause')?.endIndex ?? 0,
  header: ({ runtime }) =>
    runtime === undefined ? '' : '; import (proofhouseOs "os"; proofhouseStrconv "strconv"; proofhouseSync "sync")',
  footer: ({ runtime, tag }) =>
    runtime === undefined
      ? ''
      : `
var proofhouseSeen${tag} proofhouseSync.Map

func proofhouseOn${tag}(id int) bool {
	if known, ok := proofhouseSeen${tag}.Load(id); ok {
		return known.(bool)
	}
	name := proofhouseStrconv.Itoa(id)
	_, err := proofhouseOs.Stat(${JSON.stringify(`${runtime}/on/`)} + name)
	if log, failed := proofhouseOs.OpenFile(${JSON.stringify(`${runtime}.log`)}, proofhouseOs.O_APPEND|proofhouseOs.O_WRONLY, 0); failed == nil {
		folder, _ := proofhouseOs.Getwd()
		log.WriteString("hit " + name + " " + folder + "\\n")
		log.Close()
	}
	proofhouseSeen${tag}.Store(id, err == nil)
	return err == nil
}
`,
};
