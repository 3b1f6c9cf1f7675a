import { childrenOf, fieldOf, type Syntax } from './syntax.ts';

export const rust: Syntax = {
  family: 'rust',
  grammar: 'rust',
  functions: ['function_item', 'closure_expression'],
  calls: ['call_expression', 'macro_invocation'],
  returns: ['return_expression'],
  throws: [],
  assignments: ['assignment_expression'],
  branches: ['if_expression', 'match_arm'],
  strings: ['string_literal', 'raw_string_literal'],
  numbers: ['integer_literal', 'float_literal'],
  constants: ['boolean_literal'],
  collections: ['array_expression', 'tuple_expression', 'token_tree'],
  pairs: [],
  unwrap(node) {
    if (fieldOf(node, 'macro')?.text === 'vec') return childrenOf(node)[1];
    if (node.type === 'block' && childrenOf(node).length === 1) return childrenOf(node)[0];
    const callee = fieldOf(node, 'function');
    if (/^(Ok|Some|String::from)$/.test(callee?.text ?? '')) return childrenOf(fieldOf(node, 'arguments'))[0];
    return /^(to_\w+|into)$/.test(fieldOf(callee, 'field')?.text ?? '') ? fieldOf(callee, 'value') : undefined;
  },
  catchAlls: {},
  freeName: (definition) =>
    definition.parent?.type === 'source_file' && definition.previousNamedSibling?.type !== 'attribute_item'
      ? fieldOf(definition, 'name')?.text
      : undefined,
  inlineTests: /^#\[cfg\(test\)\]\s*mod \w+ \{/m,
};
