import { childrenOf, fieldOf, type Syntax } from './syntax.ts';

const WRAPPERS = ['parenthesized_expression', 'as_expression', 'satisfies_expression'];

export const javascript: Syntax = {
  family: 'javascript',
  grammar: 'javascript',
  functions: [
    'function_declaration',
    'generator_function_declaration',
    'function_expression',
    'arrow_function',
    'method_definition',
  ],
  calls: ['call_expression', 'new_expression'],
  returns: ['return_statement'],
  throws: ['throw_statement'],
  assignments: ['assignment_expression', 'augmented_assignment_expression'],
  branches: ['if_statement', 'switch_case', 'ternary_expression'],
  strings: ['string', 'template_string'],
  numbers: ['number'],
  constants: ['true', 'false', 'null', 'undefined'],
  collections: ['array', 'object'],
  pairs: ['pair'],
  unwrap(node) {
    if (WRAPPERS.includes(node.type)) return childrenOf(node)[0];
    const callee = fieldOf(node, 'function') ?? fieldOf(node, 'constructor');
    return /^(Promise\.resolve|Object\.freeze|Set|Map)$/.test(callee?.text ?? '')
      ? childrenOf(fieldOf(node, 'arguments'))[0]
      : undefined;
  },
  catchAlls: {
    catch_clause: (node) => ({ guarded: childrenOf(fieldOf(node.parent, 'body')), handler: fieldOf(node, 'body') }),
    call_expression(node) {
      const callee = fieldOf(node, 'function');
      if (fieldOf(callee, 'property')?.text !== 'catch') return undefined;
      const handler = fieldOf(childrenOf(fieldOf(node, 'arguments'))[0], 'body');
      return handler && { guarded: childrenOf(callee).slice(0, 1), handler };
    },
  },
  freeName(definition) {
    let statement = definition;
    while (statement.parent && statement.parent.type !== 'program') statement = statement.parent;
    const head = statement.text.slice(0, definition.startIndex - statement.startIndex);
    if (/^(export\s+)?$/.test(head)) return fieldOf(definition, 'name')?.text;
    return /^(?:(?:export\s+)?(?:const|let|var)\s+|(?:module\.)?exports\.)([\w$]+)\s*(?::[^=]+)?=\s*$/.exec(head)?.[1];
  },
};

export const typescript: Syntax = { ...javascript, grammar: 'typescript' };
export const tsx: Syntax = { ...javascript, grammar: 'tsx' };
