import { childrenOf, fieldOf, type Syntax } from './syntax.ts';

export const java: Syntax = {
  family: 'java',
  grammar: 'java',
  functions: ['method_declaration', 'constructor_declaration', 'lambda_expression'],
  calls: ['method_invocation', 'object_creation_expression'],
  returns: ['return_statement'],
  throws: ['throw_statement'],
  assignments: ['assignment_expression'],
  branches: ['if_statement', 'switch_block_statement_group', 'ternary_expression'],
  strings: ['string_literal'],
  numbers: ['decimal_integer_literal', 'decimal_floating_point_literal'],
  constants: ['true', 'false', 'null_literal'],
  collections: ['array_initializer', 'argument_list'],
  pairs: [],
  unwrap(node) {
    if (node.type === 'parenthesized_expression') return childrenOf(node)[0];
    if (node.type === 'array_creation_expression') return fieldOf(node, 'value');
    const isFactory = /^(List|Set|Map|Arrays|Collections|Optional)$/.test(fieldOf(node, 'object')?.text ?? '');
    return isFactory ? fieldOf(node, 'arguments') : undefined;
  },
  catchAlls: {
    catch_clause: (node) =>
      /\b(Exception|RuntimeException|Throwable)\b/.test(childrenOf(node)[0]?.text ?? '')
        ? { guarded: childrenOf(fieldOf(node.parent, 'body')), handler: fieldOf(node, 'body') }
        : undefined,
  },
  freeName: (definition) =>
    /^[^@]*\bstatic\b/.test(childrenOf(definition)[0]?.text ?? '') ? fieldOf(definition, 'name')?.text : undefined,
};
