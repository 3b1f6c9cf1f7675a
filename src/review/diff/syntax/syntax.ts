import type { Node } from 'web-tree-sitter';

/** Code that runs under a handler for every error. */
export interface CatchAll {
  guarded: Node[];
  /** Absent where the language needs none to go on. */
  handler?: Node | null | undefined;
}

/** What one language's grammar calls things. Each list holds node types. */
export interface Syntax {
  /** Languages of one family import each other. */
  family: 'javascript' | 'python' | 'go' | 'rust' | 'java';
  /** The grammar's name in @vscode/tree-sitter-wasm. */
  grammar: string;
  functions: string[];
  calls: string[];
  returns: string[];
  throws: string[];
  assignments: string[];
  /** `if`, `case` and `?:`. Each has its condition in a field named in `conditionOf`, or as its first child. */
  branches: string[];
  strings: string[];
  numbers: string[];
  /** `true`, `null` and the like. */
  constants: string[];
  collections: string[];
  /** Entries of a collection whose first child is a key. */
  pairs: string[];
  /** The node that holds this one's value, where this one only wraps it: brackets, a cast, `Ok(…)`. */
  unwrap(node: Node): Node | null | undefined;
  /** By the type of the node that sets it up. */
  catchAlls: Record<string, (node: Node) => CatchAll | undefined>;
  /** The name of a function that is called by that name alone: no method, and nothing that a decorator registers. */
  freeName(definition: Node): string | undefined;
  /** Where the tests start, in a language that keeps them at the end of the file that they test. */
  inlineTests?: RegExp;
}

export function childrenOf(node: Node | null | undefined): Node[] {
  return (node?.namedChildren ?? []).filter((child) => !child.type.endsWith('comment'));
}

export function fieldOf(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

export function conditionOf(branch: Node): Node | undefined {
  // Python alone writes the value first: `a if condition else b`.
  if (branch.type === 'conditional_expression') return childrenOf(branch)[1];
  return fieldOf(branch, 'condition') ?? childrenOf(branch)[0];
}
