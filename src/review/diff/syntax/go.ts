import { childrenOf, fieldOf, type Syntax } from './syntax.ts';

export const go: Syntax = {
  family: 'go',
  grammar: 'go',
  functions: ['function_declaration', 'method_declaration', 'func_literal'],
  calls: ['call_expression'],
  returns: ['return_statement'],
  throws: [],
  assignments: ['assignment_statement'],
  branches: ['if_statement', 'expression_case'],
  strings: ['interpreted_string_literal', 'raw_string_literal'],
  numbers: ['int_literal', 'float_literal'],
  constants: ['true', 'false', 'nil'],
  collections: ['literal_value', 'expression_list'],
  pairs: ['keyed_element'],
  unwrap(node) {
    if (node.type === 'composite_literal') return fieldOf(node, 'body');
    const isList = node.type === 'expression_list';
    if (!isList && !['literal_element', 'parenthesized_expression'].includes(node.type)) return undefined;
    // `value, nil` and `value, true` are the value.
    const [first, ...rest] = childrenOf(node);
    return rest.every((other) => other.type === 'nil' || other.type === 'true') ? first : undefined;
  },
  catchAlls: {
    defer_statement(node) {
      const body = fieldOf(fieldOf(childrenOf(node)[0], 'function'), 'body');
      if (!body?.text.includes('recover()')) return undefined;
      const [check] = body.descendantsOfType('if_statement');
      return {
        guarded: childrenOf(node.parent).filter((statement) => statement.startIndex > node.startIndex),
        handler: fieldOf(check, 'consequence'),
      };
    },
  },
  freeName: (definition) =>
    definition.type === 'function_declaration' ? fieldOf(definition, 'name')?.text : undefined,
};
