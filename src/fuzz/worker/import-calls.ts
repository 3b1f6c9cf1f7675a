// Finds where a law's file calls what it imports. Coverage cannot show that a re-exported built-in was called, nor that
// all that ran was an imported guard.
import { isBuiltin } from 'node:module';
import type { AnyNode, Program } from 'acorn';
import type { ImportCall } from './protocol.ts';
import { childrenOf, nameOf } from './syntax.ts';

const LOADERS = new Set(['require', 'jitiImport']);
/** A method of one of these only reads imported data, as in `UNITS.includes(unit)`. */
const DATA = [Array.prototype, Set.prototype, Map.prototype, RegExp.prototype, String.prototype];
const CONDITIONAL = /^(If|Switch|For\w*|While|DoWhile)Statement$|^(Conditional|Logical|Chain)Expression$|^CatchClause$/;

const isProject = (source: AnyNode | undefined): boolean =>
  source?.type === 'Literal' && !isBuiltin(String(source.value));

function boundBy(pattern: AnyNode): string[] {
  if (pattern.type === 'Identifier') return [pattern.name];
  return (pattern.type === 'Property' ? [pattern.value] : childrenOf(pattern)).flatMap(boundBy);
}

/** Each call, with the function that it stands in. */
export function findImportCalls(program: Program, law: string): Map<AnyNode, ImportCall & { within: AnyNode }> {
  const imported = new Set<string>();
  const isImported = (node: AnyNode | null | undefined): boolean => {
    if (node?.type === 'Identifier') return imported.has(node.name);
    if (node?.type === 'MemberExpression') return isImported(node.object);
    if (node?.type === 'AwaitExpression') return isImported(node.argument);
    if (node?.type === 'SequenceExpression') return isImported(node.expressions.at(-1));
    if (node?.type === 'ImportExpression') return isProject(node.source);
    if (node?.type !== 'CallExpression') return false;
    const [name, [first]] = [nameOf(node.callee) ?? '', node.arguments];
    return LOADERS.has(name) ? isProject(first) : name.startsWith('_interop') && isImported(first);
  };

  const calls: ReturnType<typeof findImportCalls> = new Map();
  const visit = (node: AnyNode, parent: AnyNode, within: AnyNode | undefined, isCertain: boolean): void => {
    if (node.type === 'ImportDeclaration' && isProject(node.source)) {
      for (const { local } of node.specifiers) imported.add(local.name);
    } else if (node.type === 'VariableDeclarator' && isImported(node.init)) {
      for (const name of boundBy(node.id)) imported.add(name);
    } else if (within && (node.type === 'CallExpression' || node.type === 'NewExpression') && isImported(node.callee)) {
      const called = node.callee.type === 'SequenceExpression' ? node.callee.expressions.at(-1)! : node.callee;
      const callee = nameOf(called) ?? 'an import';
      const readsData = node.callee.type === 'MemberExpression' && DATA.some((prototype) => callee in prototype);
      if (!readsData) calls.set(node, { callee, isCertain, within });
    }
    const isFunction = node.type.includes('Function');
    const isLaw = isFunction && [node, ...childrenOf(parent)].some((near) => labelOf(near, node) === law);
    for (const child of childrenOf(node)) {
      visit(child, node, isFunction ? node : within, isFunction ? isLaw : isCertain && !CONDITIONAL.test(node.type));
    }
  };
  visit(program, program, undefined, false);
  return calls;
}

/** A function's own name, or the name of the variable or member beside it. */
function labelOf(near: AnyNode, fn: AnyNode): string | undefined {
  if (near !== fn) return nameOf(near);
  return fn.type === 'FunctionDeclaration' ? fn.id?.name : undefined;
}
