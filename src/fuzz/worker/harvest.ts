// Reads the words of a target from its source: texts, numbers, patterns, and the names and values of options.
import type { AnyNode } from 'acorn';
import type { Harvest } from './protocol.ts';
import { nameOf } from './syntax.ts';

const MAX_TEXT = 64;
/** A table with thousands of entries would drown every other word. */
const MAX_PER_KIND = 250;
const OPTIONS = /^_?(o|opts?|cfg|conf|params|flags)$|options?|config|settings|defaults?/i;
/** Their text is for the loader or for people. */
const NOT_DATA = /^(require|jitiImport|debug)$|Error$/;

/** Members and checks that give away the type of a value. */
const TELLS: [RegExp, string][] = [
  [/^(isDate|getTime|(get|set)(UTC)?(FullYear|Month|Hours)|to(ISO|UTC|GMT|Date)String)$/, 'Date'],
  [/^(isRegExp|test|exec)$/, 'RegExp'],
  [/^(isBuffer|byteLength|subarray|readU?Int\w+)$/, 'Buffer'],
];

/** As in `options.since.getTime()`, `isDate(since)` and `since instanceof Date`. */
function typeShownBy(node: AnyNode): [subject: AnyNode | undefined, type: string | undefined] {
  const told = (name = ''): string | undefined => TELLS.find(([pattern]) => pattern.test(name))?.[1];
  if (node.type === 'MemberExpression') return [node.object, told(nameOf(node))];
  if (node.type === 'CallExpression' && nameOf(node.callee)?.startsWith('is')) {
    return [node.arguments[0], told(nameOf(node.callee))];
  }
  const isCheck = node.type === 'BinaryExpression' && node.operator === 'instanceof';
  return isCheck ? [node.left, nameOf(node.right)] : [undefined, undefined];
}

export function constantOf(node: AnyNode | null | undefined): string | number | boolean | undefined {
  if (node?.type === 'Literal') {
    const { value } = node;
    return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? value : undefined;
  }
  if (node?.type === 'UnaryExpression') {
    const inner = constantOf(node.argument);
    if (typeof inner !== 'number') return undefined;
    return node.operator === '-' ? -inner : node.operator === '!' ? !inner : undefined;
  }
  if (node?.type !== 'BinaryExpression' || !['*', '**', '<<'].includes(node.operator)) return undefined;
  const [left, right] = [constantOf(node.left), constantOf(node.right)];
  if (typeof left !== 'number' || typeof right !== 'number') return undefined;
  return node.operator === '*' ? left * right : node.operator === '**' ? left ** right : left << right;
}

/** Whether the words below this node say nothing about input. */
export function isProse(node: AnyNode): boolean {
  if (node.type === 'CallExpression' || node.type === 'NewExpression') return NOT_DATA.test(nameOf(node.callee) ?? '');
  if (node.type === 'ExpressionStatement') return node.directive !== undefined;
  if (node.type === 'BinaryExpression') {
    return [node.left, node.right].some((side) => side.type === 'UnaryExpression' && side.operator === 'typeof');
  }
  return node.type === 'ImportDeclaration' || ('source' in node && Boolean(node.source));
}

/** Adds what this one node holds. `parent` tells a call from a read, and options from other objects. */
export function harvestNode(node: AnyNode, parent: AnyNode | undefined, into: Harvest): void {
  const text = (value: string | null | undefined): void => {
    if (value && value.length <= MAX_TEXT) (into.texts ??= []).push(value);
  };
  const setting = (target: AnyNode, source: AnyNode | null | undefined): void => {
    const [name, value] = [nameOf(target), constantOf(source)];
    if (name !== undefined && value !== undefined) (into.settings ??= []).push([name, value]);
  };
  const name = (key: string | undefined, isOption: boolean): void => {
    if (key === undefined || key.length > MAX_TEXT) return;
    (into.names ??= []).push(key);
    if (isOption) (into.options ??= []).push(key);
  };
  const [subject, type] = typeShownBy(node);
  const typed = subject && type && nameOf(subject);
  if (typed) (into.types ??= []).push([typed, type]);
  const constant = constantOf(node);
  if (typeof constant === 'string') text(constant);
  if (typeof constant === 'number' && Number.isFinite(constant)) (into.numbers ??= []).push(constant);

  switch (node.type) {
    case 'Literal':
      if (node.regex) (into.patterns ??= []).push(`/${node.regex.pattern}/${node.regex.flags}`);
      break;
    case 'TemplateElement':
      text(node.value.cooked);
      break;
    case 'MemberExpression':
      if (parent?.type === 'CallExpression' && parent.callee === node) break;
      name(nameOf(node), OPTIONS.test(nameOf(node.object) ?? ''));
      break;
    case 'ObjectPattern':
    case 'ObjectExpression':
      for (const property of node.properties) {
        if (property.type !== 'Property' || property.computed) continue;
        const value = property.value.type === 'AssignmentPattern' ? property.value.right : property.value;
        const isTable = node.type === 'ObjectExpression' && node.properties.length > 40;
        name(nameOf(property.key), !isTable && (typeof constantOf(value) === 'boolean' || holdsOptions(node, parent)));
        if (node.type === 'ObjectExpression' && property.key.type === 'Identifier') text(property.key.name);
        if (!isTable) setting(property.key, value);
      }
      break;
    case 'BinaryExpression':
    case 'LogicalExpression':
    case 'AssignmentExpression':
      setting(node.left, node.right);
      setting(node.right, node.left);
      break;
    case 'SwitchStatement':
      for (const { test } of node.cases) setting(node.discriminant, test);
      break;
    default:
  }
}

function holdsOptions(node: AnyNode, parent: AnyNode | undefined): boolean {
  const sides = parent?.type === 'VariableDeclarator' ? [parent.id, parent.init] : [];
  if (parent?.type === 'AssignmentExpression') sides.push(parent.left);
  if (sides.some((side) => side && OPTIONS.test(nameOf(side) ?? ''))) return true;
  // A pattern that is not a declaration is a parameter.
  return node.type === 'ObjectPattern' && sides.length === 0;
}

/** Without repeats, and thinned evenly where there is too much. */
export function trimHarvest(harvest: Harvest): Harvest {
  return Object.fromEntries(
    Object.entries(harvest).map(([kind, items]: [string, unknown[]]) => {
      const distinct = [...new Set(items)];
      const step = Math.ceil(distinct.length / MAX_PER_KIND);
      return [kind, distinct.filter((_, at) => at % step === 0)];
    }),
  );
}
