import { childrenOf, fieldOf, type Syntax } from './syntax.ts';

export const python: Syntax = {
  family: 'python',
  grammar: 'python',
  functions: ['function_definition', 'lambda'],
  calls: ['call'],
  returns: ['return_statement'],
  throws: ['raise_statement'],
  assignments: ['assignment', 'augmented_assignment'],
  branches: ['if_statement', 'elif_clause', 'case_clause', 'conditional_expression'],
  strings: ['string'],
  numbers: ['integer', 'float'],
  constants: ['true', 'false', 'none'],
  collections: ['list', 'tuple', 'set', 'dictionary', 'expression_list'],
  pairs: ['pair'],
  unwrap(node) {
    if (node.type === 'parenthesized_expression') return childrenOf(node)[0];
    return /^(Decimal|frozenset|(np|numpy)\.array)$/.test(fieldOf(node, 'function')?.text ?? '')
      ? childrenOf(fieldOf(node, 'arguments'))[0]
      : undefined;
  },
  catchAlls: {
    except_clause: (node) =>
      /\b(Base)?Exception\b/.test(fieldOf(node, 'value')?.text ?? 'Exception')
        ? { guarded: childrenOf(fieldOf(node.parent, 'body')), handler: childrenOf(node).at(-1) }
        : undefined,
    with_statement: (node) =>
      /\bsuppress\((Base)?Exception\)/.test(childrenOf(node)[0]?.text ?? '')
        ? { guarded: childrenOf(fieldOf(node, 'body')) }
        : undefined,
  },
  freeName: (definition) => (definition.parent?.type === 'module' ? fieldOf(definition, 'name')?.text : undefined),
};
