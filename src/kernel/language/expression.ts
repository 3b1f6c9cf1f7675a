// Type-checks CEL and resolves its names. A `define` is expanded at each use, and checked with that use's arguments.
import type { ASTNode } from '@marcbachmann/cel-js';
import { suggest } from '../../config/schema-errors.ts';
import { count } from '../../core/text.ts';
import { branch, leaf, literal, localLeaf, pair, type Checked } from './checked.ts';
import { checkLimit, lookUp, mistake } from './mistakes.ts';
import { constant, sizeOf } from './model.ts';
import type { Define, Expr, Kernel, Local, Quantifier, Snippet, Variable } from './model.ts';
import { syntaxOf } from './syntax.ts';
import { BOOL, either, fits, INT, showType, type Type } from './types.ts';

/** The names that an expression can see, apart from its locals. */
export interface Scope extends Pick<Kernel, 'params' | 'sets' | 'state' | 'defines'> {
  /** Parameters become their values, as a record froze them. */
  frozen?: boolean;
  /** Whether `next.NAME` is allowed. */
  hasNext?: boolean;
  /** Watches are seen by the tournament's own expressions, and by no `define`. */
  watches?: ReadonlyMap<string, Variable>;
  /** For an article: the action that it is being checked on. */
  on?: string;
  /** Collects the defines, parameters, sets and variables that were used. */
  used?: Set<string>;
  /** Operations so far in the whole file: `written` counts each once, and `played` once for every move. */
  tally: { written: number; played: number };
}

interface Place {
  scope: Scope;
  snippet: Snippet;
  locals: ReadonlyMap<string, Checked>;
  /** The defines being expanded. */
  within: string[];
  next: boolean;
  depth: number;
}

const OPERATIONS = 'operations, once every define, quantifier and move is written out';
const QUANTIFIERS = new Map<string, { body: Type; result: Type }>([
  ['all', { body: BOOL, result: BOOL }],
  ['exists', { body: BOOL, result: BOOL }],
  ['count', { body: BOOL, result: INT }],
  ['sum', { body: INT, result: INT }],
]);

export function checkExpression(snippet: Snippet, wanted: Type, scope: Scope, locals: Local[] = []): Expr {
  const place = start(snippet, scope, locals);
  return charge(expect(syntaxOf(snippet), wanted, place), place, locals);
}

/** The left side of a `set`. */
export function checkTarget(snippet: Snippet, scope: Scope, locals: Local[]): { variable: Variable; indexes: Expr[] } {
  const place = start(snippet, scope, locals);
  const { root } = unindexed(syntaxOf(snippet));
  if (root.op !== 'id' || place.locals.has(root.args))
    throw mistake(snippet.at(), `"${snippet.text}" cannot be set: it is not a state variable.`);
  const variable = lookUp(scope.state, 'state variable', root.args, snippet.at());
  if (variable.isTable)
    throw mistake(snippet.at(), `${variable.name} cannot be set: it is a table.`, 'Move it to `state`.');
  return { variable, indexes: charge(check(syntaxOf(snippet), place), place, locals).args };
}

/** Finds the mistakes that a `define` has whatever its arguments, so that one nobody uses yet is checked too. */
export function checkDefine(name: string, define: Define, scope: Scope): void {
  const unknown = define.params.map(() => leaf(constant(0), { kind: 'any' }));
  expand(name, define, unknown, start(define.body, scope, []));
}

function start(snippet: Snippet, scope: Scope, locals: Local[]): Place {
  const bound = new Map(locals.map((local) => [local.name, localLeaf(local)]));
  return { scope, snippet, locals: bound, within: [], next: false, depth: 0 };
}

function charge({ expr, size }: Checked, { scope, snippet }: Place, locals: Local[]): Expr {
  scope.tally.played += locals.reduce((total, { domain }) => total * sizeOf(domain), size);
  checkLimit(OPERATIONS, scope.tally.played, snippet.at());
  return expr;
}

const at = (node: ASTNode, place: Place): string => place.snippet.at(node.start);

function expect(node: ASTNode, wanted: Type, place: Place): Checked {
  const checked = check(node, place);
  if (fits(checked.type, wanted, place.scope.sets)) return checked;
  const text = place.snippet.text.slice(node.start, node.end);
  const inside = place.within.length > 0 ? `, in the define ${place.within.at(-1)}` : '';
  throw mistake(at(node, place), `"${text}" is ${showType(checked.type)}, but ${showType(wanted)} is needed${inside}.`);
}

function check(node: ASTNode, outer: Place): Checked {
  const place = { ...outer, depth: outer.depth + 1 };
  const where = at(node, place);
  checkLimit('levels of nesting', place.depth, where);
  checkLimit('operations, once every define is written out', ++place.scope.tally.written, where);
  const checked = checkNode(node, place, where);
  checkLimit('levels of nesting', checked.depth, where);
  checkLimit(OPERATIONS, checked.size, where);
  return checked;
}

function checkNode(node: ASTNode, place: Place, where: string): Checked {
  switch (node.op) {
    case 'value':
      return literal(node.args, where);
    case 'id':
    case '.':
    case '[]':
      return reference(node, place, where);
    case '!_': {
      const operand = expect(node.args, BOOL, place);
      return branch({ op: '!', args: [operand.expr] }, BOOL, [operand]);
    }
    case '-_': {
      const operand = expect(node.args, INT, place);
      return branch({ op: '-', args: [constant(0), operand.expr], where }, INT, [operand]);
    }
    case '+':
    case '-':
    case '*':
    case '/':
    case '%': {
      const [a, b] = [expect(node.args[0], INT, place), expect(node.args[1], INT, place)];
      return branch({ op: node.op, args: [a.expr, b.expr], where }, INT, [a, b]);
    }
    case '<':
    case '<=':
    case '>':
    case '>=':
      return pair(node.op, expect(node.args[0], INT, place), expect(node.args[1], INT, place), BOOL);
    case '&&':
    case '||': {
      const [a, b] = [expect(node.args[0], BOOL, place), expect(node.args[1], BOOL, place)];
      const sides = node.args.map(({ start: from, end }) => place.snippet.text.slice(from, end));
      return branch({ op: node.op, args: [a.expr, b.expr], sides }, BOOL, [a, b]);
    }
    case '==':
    case '!=': {
      const left = check(node.args[0], place);
      return pair(node.op, left, expect(node.args[1], left.type, place), BOOL);
    }
    case '?:': {
      const [test, yes] = [expect(node.args[0], BOOL, place), check(node.args[1], place)];
      const no = expect(node.args[2], yes.type, place);
      return branch({ op: '?:', args: [test.expr, yes.expr, no.expr] }, either(yes.type, no.type), [test, yes, no]);
    }
    case 'in':
      return membership(node.args[0], node.args[1], place);
    case 'call':
      return call(node.args[0], node.args[1], place, where);
    case 'rcall':
      return method(...node.args, place, where);
    default:
      throw mistake(where, 'lists, maps and optional values are not part of the kernel language.');
  }
}

function unindexed(node: ASTNode): { root: ASTNode; indexes: ASTNode[] } {
  const indexes: ASTNode[] = [];
  let root = node;
  for (; root.op === '[]'; root = root.args[0]) indexes.unshift(root.args[1]);
  return { root, indexes };
}

/** A name, or `next.NAME`, with its indexes. */
function reference(node: ASTNode, place: Place, where: string): Checked {
  const { root, indexes } = unindexed(node);
  if (root.op !== 'id' && root.op !== '.') throw mistake(where, 'only a state variable with `per` takes an index.');
  const [name, from] = root.op === 'id' ? [root.args, place] : [root.args[1], afterMove(root.args[0], place, where)];
  const { scope, locals, next } = from;
  const shadowed = locals.has(name) || scope.defines.has(name) || scope.params.has(name);
  const variable = shadowed ? undefined : (scope.watches?.get(name) ?? scope.state.get(name));
  if (!variable) {
    const named = plainName(name, from, where);
    if (indexes.length > 0) throw mistake(where, `"${name}" takes no index: it is not a state variable with \`per\`.`);
    return named;
  }
  if (indexes.length !== variable.per.length) {
    const shape = name + variable.per.map((domain) => `[${domain.name}]`).join('');
    throw mistake(where, `"${name}" takes ${count(variable.per.length, 'index', 'indexes')}, as in ${shape}.`);
  }
  scope.used?.add(name);
  const parts = variable.per.map((domain, position) => expect(indexes[position]!, domain, place));
  return branch({ op: 'read', variable, next, args: parts.map((part) => part.expr), where }, variable.domain, parts);
}

function afterMove(receiver: ASTNode, place: Place, where: string): Place {
  if (receiver.op !== 'id' || receiver.args !== 'next')
    throw mistake(where, 'values have no fields.', "Index with [ ]. A set's size is Set.size().");
  if (!place.scope.hasNext) throw mistake(where, "`next` can be used only in a watch's `after`.");
  return { ...place, scope: { ...place.scope, watches: undefined }, locals: new Map(), next: true };
}

function plainName(name: string, place: Place, where: string): Checked {
  const { scope, locals } = place;
  const local = locals.get(name);
  if (local) return local;
  if (scope.defines.has(name)) return call(name, [], place, where);
  const sets = [...scope.sets.values()];
  const param = scope.params.get(name);
  if (param) {
    scope.used?.add(name);
    const expr: Expr = scope.frozen ? constant(param.value) : { op: 'param', name, args: [] };
    if (typeof param.value !== 'string') return leaf(expr, typeof param.value === 'boolean' ? BOOL : INT);
    const members = (Array.isArray(param.range) ? param.range : [param.value]).map(String);
    const home = sets.find((set) => members.every((member) => set.members.includes(member)));
    return leaf(expr, { kind: 'member', name: home?.name ?? name, members });
  }
  const home = sets.find(({ members }) => members.includes(name));
  if (home) return leaf(constant(name), { ...home, members: [name] });
  if (scope.sets.has(name))
    throw mistake(where, `"${name}" is a set, not a value.`, `Try ${name}.size(), or ${name}.count(x, …).`);
  const visible = [locals, scope.defines, scope.params, scope.state, scope.watches ?? new Map<string, Variable>()];
  const known = [...visible.flatMap((names) => [...names.keys()]), ...sets.flatMap(({ members }) => members)];
  const unbound =
    place.within.length > 0 ? 'Pass it to the define as an argument.' : 'Only an action with `by` has one.';
  const on = scope.on === undefined ? '' : `, on the action ${scope.on}`;
  throw mistake(where, `unknown name "${name}"${on}.${suggest(name, known)}`, name === 'actor' ? unbound : undefined);
}

function membership(itemNode: ASTNode, among: ASTNode, place: Place): Checked {
  if (among.op === 'list') {
    const item = check(itemNode, place);
    const tests = among.args.map((node) => pair('==', item, expect(node, item.type, place), BOOL));
    return tests.reduce((any, test) => pair('||', any, test, BOOL), leaf(constant(false), BOOL));
  }
  const domain = setOf(among, place);
  const item = expect(itemNode, { ...domain, members: [] }, place);
  return branch({ op: 'in', domain, args: [item.expr] }, BOOL, [item]);
}

function setOf(node: ASTNode, place: Place): NonNullable<ReturnType<Kernel['sets']['get']>> {
  if (node.op !== 'id') throw mistake(at(node, place), 'the name of a set is needed here.');
  place.scope.used?.add(node.args);
  return lookUp(place.scope.sets, 'set', node.args, at(node, place));
}

function setSize(node: ASTNode, place: Place): Checked {
  return leaf(constant(setOf(node, place).members.length), INT);
}

/** `inside` is where the body of a define is read: it differs from `place` for `next.NAME(…)`. */
function call(name: string, nodes: ASTNode[], place: Place, where: string, inside = place): Checked {
  const define = place.scope.defines.get(name);
  if (!define && (name === 'min' || name === 'max')) {
    if (nodes.length < 2) throw mistake(where, `${name} takes two or more numbers.`);
    return nodes.map((node) => expect(node, INT, place)).reduce((a, b) => pair(name, a, b, INT));
  }
  if (!define && name === 'size' && nodes.length === 1) return setSize(nodes[0]!, place);
  if (!define)
    throw mistake(
      where,
      `unknown function "${name}".${suggest(name, ['min', 'max', 'size', ...place.scope.defines.keys()])}`,
    );
  if (nodes.length !== define.params.length)
    throw mistake(
      where,
      `${define.head} takes ${count(define.params.length, 'argument')}, but is given ${nodes.length}.`,
    );
  if (place.within.includes(name))
    throw mistake(where, `the define "${name}" uses itself, in a cycle: ${[...place.within, name].join(' → ')}.`);
  const args = nodes.map((node) => check(node, place));
  return expand(name, define, args, inside);
}

function expand(name: string, define: Define, args: Checked[], place: Place): Checked {
  place.scope.used?.add(name);
  return check(syntaxOf(define.body), {
    ...place,
    scope: { ...place.scope, watches: undefined, hasNext: false },
    snippet: define.body,
    locals: new Map(define.params.map((param, position) => [param, args[position]!])),
    within: [...place.within, name],
  });
}

function method(name: string, receiver: ASTNode, nodes: ASTNode[], place: Place, where: string): Checked {
  if (receiver.op === 'id' && receiver.args === 'next' && !place.scope.sets.has('next'))
    return call(name, nodes, place, where, afterMove(receiver, place, where));
  if (name === 'size' && nodes.length === 0) return setSize(receiver, place);
  const types = QUANTIFIERS.get(name);
  if (!types) throw mistake(where, `unknown method "${name}". A set has all, exists, count, sum and size().`);
  const domain = setOf(receiver, place);
  const [binder, bodyNode, ...extra] = nodes;
  if (binder?.op !== 'id' || !bodyNode || extra.length > 0)
    throw mistake(where, `${name} takes a name and an expression, as in ${domain.name}.${name}(x, …).`);
  const local = { name: binder.args, domain };
  const locals = new Map(place.locals).set(local.name, localLeaf(local));
  const body = expect(bodyNode, types.body, { ...place, locals });
  return branch({ op: name as Quantifier, local, args: [body.expr], where }, types.result, [body], sizeOf(domain));
}
