// A kernel and a tournament once they are checked. Every name is resolved and every `define` is expanded.

/** A set's member is its name. */
export type Value = number | boolean | string;

export type Domain =
  | { kind: 'bool'; name: string }
  | { kind: 'int'; name: string; min: number; max: number }
  | { kind: 'member'; name: string; members: string[] };

/** `actor`, an argument, or the variable of a `for` or a quantifier. It is known by identity, not by name. */
export interface Local {
  name: string;
  domain: Domain;
}

/** A state variable, a table or a watch. It has one cell for each combination of its `per`. */
export interface Variable {
  name: string;
  per: Domain[];
  domain: Domain;
  /** By cell, in the order of `combinations(per)`: each value that it may start with. */
  init: Expr[][];
  /** No move sets it. */
  isTable?: boolean;
  where: string;
}

export type Arithmetic = '+' | '-' | '*' | '/' | '%';
export type Relation = '==' | '!=' | '<' | '<=' | '>' | '>=';
export type Quantifier = 'all' | 'exists' | 'count' | 'sum';

/** `where` is the file, line and column of whatever can fail during play. */
export type Expr =
  | { op: 'value'; value: Value; args: [] }
  | { op: 'param'; name: string; args: [] }
  | { op: 'local'; local: Local; args: [] }
  | { op: 'read'; variable: Variable; next: boolean; args: Expr[]; where: string }
  | { op: '!'; args: [Expr] }
  | { op: Arithmetic; args: [Expr, Expr]; where: string }
  /** `sides` are the operands of an `||` as they were written. */
  | { op: Relation | '&&' | '||' | 'min' | 'max'; args: [Expr, Expr]; sides?: string[] }
  | { op: '?:'; args: [Expr, Expr, Expr] }
  | { op: 'in'; domain: Domain; args: [Expr] }
  | { op: Quantifier; local: Local; args: [Expr]; where: string };

export interface Assignment {
  variable: Variable;
  indexes: Expr[];
  value: Expr;
  where: string;
}

export interface Clause {
  each: Local[];
  when: Expr;
  assignments: Assignment[];
}

/** An article as it bears on one action. */
export interface Requirement {
  article: string;
  require: Expr;
}

export interface Action {
  name: string;
  actor?: Local;
  args: (Local & { default?: Value })[];
  when: Expr;
  clauses: Clause[];
  articles: Requirement[];
  drafts: Requirement[];
}

/** An expression as it was written. `at` gives the file, line and column of an offset in it. */
export interface Snippet {
  text: string;
  at(offset?: number): string;
}

export interface Define {
  /** As written: `carried` or `votes(s, b)`. */
  head: string;
  params: string[];
  body: Snippet;
}

export interface Param {
  value: Value;
  /** What an amendment may tune it to. */
  range?: { min: number; max: number } | Value[];
}

export function mayBeTunedTo({ range }: Param, value: Value): boolean {
  return Array.isArray(range) ? range.includes(value) : !!range && contains({ kind: 'int', name: '', ...range }, value);
}

export interface Kernel {
  name: string;
  version: string;
  params: Map<string, Param>;
  sets: Map<string, Domain & { kind: 'member' }>;
  state: Map<string, Variable>;
  defines: Map<string, Define>;
  actions: Map<string, Action>;
  /** Id to text, in the file's order. */
  articles: Map<string, string>;
  drafts: Map<string, string>;
  /** By draft: the articles that adopting it takes out. */
  replaces: Map<string, string[]>;
}

/** One entry of `others`. */
export interface HonestMove {
  action: Action;
  when: Expr;
  /** The actions that wait for it. Its own is never among them. */
  before: string[];
}

export interface Goal {
  name: string;
  text: string;
  when: Expr;
}

/** A kernel under one tournament's rules of play. The referee and the search both take this. */
export interface Game {
  kernel: Kernel;
  param(name: string): Value;
  /** The sets as the tournament's own expressions see them. */
  sets: Kernel['sets'];
  /** First values that stand in for `init`, in the cells that can hold them. */
  start: Map<string, Value>;
  /** More first values, likewise. */
  moreStarts: Map<string, Value[]>;
  /** The actors who make only the moves of `others`. */
  honest: Set<string>;
  others: HonestMove[];
  /** With them go the tables as they were frozen. */
  watches: Variable[];
  /** By action: what it does to the watches. */
  after: Map<string, Assignment[]>;
  goals: Goal[];
}

export type Move = { action: string; actor?: string; args?: Record<string, Value> };

/** Stands first in a path that leaves from another first state. Its arguments are the cells that differ. */
export const START = '(start)';

/** A path's length, without the choice of a first state. */
export const lengthOf = (moves: Move[]): number => moves.filter(({ action }) => action !== START).length;

export const constant = (value: Value): Expr => ({ op: 'value', value, args: [] });

export function sizeOf(domain: Domain): number {
  return domain.kind === 'bool' ? 2 : domain.kind === 'int' ? domain.max - domain.min + 1 : domain.members.length;
}

export function valuesOf(domain: Domain): Value[] {
  if (domain.kind === 'member') return domain.members;
  return domain.kind === 'bool' ? [false, true] : Array.from({ length: sizeOf(domain) }, (_, at) => domain.min + at);
}

export function contains(domain: Domain, value: Value): boolean {
  if (typeof value === 'boolean') return domain.kind === 'bool';
  if (typeof value === 'string') return domain.kind === 'member' && domain.members.includes(value);
  return domain.kind === 'int' && Number.isInteger(value) && value >= domain.min && value <= domain.max;
}

export function countCombinations(domains: Domain[]): number {
  return domains.reduce((total, domain) => total * sizeOf(domain), 1);
}

/** The last domain varies fastest. */
export function combinations(domains: Domain[]): Value[][] {
  return domains.reduce<Value[][]>(
    (rows, domain) => rows.flatMap((row) => valuesOf(domain).map((value) => [...row, value])),
    [[]],
  );
}

export type Bindings = ReadonlyMap<Local, Value>;

/** Every way to give these locals values, on top of the bindings that there are. */
export function everyBinding(locals: Local[], outer: Bindings = new Map()): Bindings[] {
  return combinations(locals.map(({ domain }) => domain)).map(
    (values) => new Map([...outer, ...locals.map((local, at) => [local, values[at]!] as const)]),
  );
}

export function localsOf(action: Action): Local[] {
  return action.actor ? [action.actor, ...action.args] : action.args;
}

export function moveOf(action: Action, bindings: Bindings): Move {
  return {
    action: action.name,
    ...(action.actor && { actor: String(bindings.get(action.actor)) }),
    ...(action.args.length > 0 && {
      args: Object.fromEntries(action.args.map((arg) => [arg.name, bindings.get(arg)!])),
    }),
  };
}

export function isHonest(game: Game, action: Action, bindings: Bindings): boolean {
  return action.actor !== undefined && game.honest.has(String(bindings.get(action.actor)));
}

/** `ada: cast(choice: aye)`. */
export function showMove({ action, actor, args = {} }: Move): string {
  const given = Object.entries(args).map(([name, value]) => `${name}: ${value}`);
  if (action === START) return `starting with ${given.join(', ')}`;
  return `${actor === undefined ? '' : `${actor}: `}${action}${given.length > 0 ? `(${given.join(', ')})` : ''}`;
}

export function showMoves(moves: Move[]): string {
  return moves.map((move, at) => `${at + 1}. ${showMove(move)}`).join('\n') || '(no move: this is the initial state)';
}

/** `ballot[first][ada]`. */
export function cellName(variable: Variable, indexes: Value[]): string {
  return variable.name + indexes.map((index) => `[${index}]`).join('');
}

/** `ballot` for `ballot[first][ada]`. */
export function variableOf(cell: string): string {
  return cell.split('[')[0]!;
}

/** Visits an expression and all below it. */
export function walk(expr: Expr, visit: (node: Expr) => void): void {
  visit(expr);
  for (const arg of expr.args) walk(arg, visit);
}

/** Whether some values of these locals make it true. */
export function forSome(locals: Local[], test: Expr): Expr {
  return locals.reduce<Expr>((body, local) => ({ op: 'exists', local, args: [body], where: local.name }), test);
}

/** Whether some move of this action is possible and meets these tests. */
export function someMove(action: Action, tests: Expr[]): Expr {
  return forSome(
    localsOf(action),
    tests.reduce((a, b) => ({ op: '&&', args: [a, b] }), action.when),
  );
}
