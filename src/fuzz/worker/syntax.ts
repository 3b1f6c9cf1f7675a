import { parse, type AnyNode, type Options, type Program } from 'acorn';

const LENIENT: Options = {
  ecmaVersion: 'latest',
  allowReturnOutsideFunction: true,
  allowAwaitOutsideFunction: true,
  allowImportExportEverywhere: true,
};

/** `undefined` where the source is neither a script nor a module, so that Node reports it in its own words. */
export function parseProgram(source: string): Program | undefined {
  for (const sourceType of ['module', 'script'] as const) {
    try {
      return parse(source, { ...LENIENT, sourceType });
    } catch {
      continue;
    }
  }
  return undefined;
}

const isNode = (value: unknown): value is AnyNode => typeof (value as AnyNode | null)?.type === 'string';

export function childrenOf(node: AnyNode): AnyNode[] {
  const children: AnyNode[] = [];
  for (const value of Object.values(node)) {
    if (isNode(value)) children.push(value);
    else if (Array.isArray(value)) for (const item of value) if (isNode(item)) children.push(item);
  }
  return children;
}

/** `b` in `a.b`, `a['b']` and `b`. */
export function nameOf(node: AnyNode): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'ChainExpression') return nameOf(node.expression);
  if (node.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined;
  if (node.type !== 'MemberExpression' || (node.computed && node.property.type !== 'Literal')) return undefined;
  return nameOf(node.property);
}
