// Turns an expression into JavaScript, for one binding of its locals.
//
// Nothing that a user wrote reaches the code: it is made of numbers, operators and the names in `runtime.ts`.
import { contains, sizeOf, valuesOf } from '../language/model.ts';
import type { Arithmetic, Bindings, Domain, Expr, Quantifier, Relation, Value, Variable } from '../language/model.ts';
import type { Compiler } from './compiler.ts';
import { maskOf, positionIn, type Cell, type Field } from './layout.ts';

export interface Term {
  /** A number, or a boolean. A member is its symbol. */
  code: string;
  /** Its value, where that is known now. */
  known?: Value;
  /** No number that it gives is further from zero. */
  bound: number;
  /** It can meet a fault, so it must be run even where its value does not matter. */
  risky: boolean;
}

const FAULT: Term = { code: 'fault()', bound: 0, risky: true };
const RELATIONS: Record<Relation, [string, (a: Value, b: Value) => boolean]> = {
  '==': ['===', (a, b) => a === b],
  '!=': ['!==', (a, b) => a !== b],
  '<': ['<', (a, b) => a < b],
  '<=': ['<=', (a, b) => a <= b],
  '>': ['>', (a, b) => a > b],
  '>=': ['>=', (a, b) => a >= b],
};

export function known(value: Value, { layout }: Compiler): Term {
  const plain = typeof value === 'string' ? layout.symbols.get(value)! : value;
  return {
    code: Number(plain) < 0 ? `(${plain})` : `${plain}`,
    known: value,
    bound: Math.abs(Number(plain)),
    risky: false,
  };
}

function made(code: string, parts: Term[], bound = 1, risky = false): Term {
  return { code, bound, risky: risky || parts.some((part) => part.risky) };
}

export function termOf(expr: Expr, bindings: Bindings, compiler: Compiler): Term {
  const part = (at: number): Term => termOf(expr.args[at]!, bindings, compiler);
  switch (expr.op) {
    case 'value':
      return known(expr.value, compiler);
    case 'param':
      return known(compiler.game.param(expr.name), compiler);
    case 'local':
      return known(bindings.get(expr.local)!, compiler);
    case 'read':
      return read(expr.variable, address(expr.variable, expr.args, bindings, compiler), expr.next, compiler);
    case '!': {
      const a = part(0);
      return a.known === undefined ? made(`(!${a.code})`, [a]) : known(!a.known, compiler);
    }
    case '&&':
    case '||':
      return join(expr.op, [part(0), part(1)], compiler);
    case '?:': {
      const test = part(0);
      if (test.known !== undefined) return part(test.known ? 1 : 2);
      const [a, b] = [part(1), part(2)];
      return made(`(${test.code}?${a.code}:${b.code})`, [test, a, b], Math.max(a.bound, b.bound));
    }
    case 'min':
    case 'max': {
      const [a, b] = [part(0), part(1)];
      return made(`Math.${expr.op}(${a.code},${b.code})`, [a, b], Math.max(a.bound, b.bound));
    }
    case 'in': {
      const a = part(0);
      if (a.known !== undefined) return known(contains(expr.domain, a.known), compiler);
      return made(`(${positions(expr.domain, compiler)}[${a.code}]>=0)`, [a]);
    }
    case '+':
    case '-':
    case '*':
    case '/':
    case '%':
      return arithmetic(expr.op, part(0), part(1), compiler);
    case 'all':
    case 'exists':
    case 'count':
    case 'sum': {
      const body = (member: Value): Term => termOf(expr.args[0], new Map(bindings).set(expr.local, member), compiler);
      return quantify(expr.op, valuesOf(expr.local.domain).map(body), compiler);
    }
    default: {
      const [a, b] = [part(0), part(1)];
      const [operator, holds] = RELATIONS[expr.op];
      if (a.known !== undefined && b.known !== undefined) return known(holds(a.known, b.known), compiler);
      return made(`(${a.code}${operator}${b.code})`, [a, b]);
    }
  }
}

/** From left to right, stopping at the first term that decides. */
export function join(op: '&&' | '||', terms: Term[], compiler: Compiler): Term {
  const decisive = op === '||';
  const stop = terms.findIndex((term) => term.known === decisive);
  const run = terms.slice(0, stop < 0 ? undefined : stop + 1).filter((term) => term.known !== !decisive);
  if (stop >= 0 && !run.some((term) => term.risky)) return known(decisive, compiler);
  if (run.length <= 1) return run[0] ?? known(!decisive, compiler);
  return made(`(${run.map((term) => term.code).join(op)})`, run);
}

function arithmetic(op: Arithmetic, a: Term, b: Term, compiler: Compiler): Term {
  if (op === '/' || op === '%') {
    const risky = !b.known;
    const code = `${a.code}${op}${risky ? `divisor(${b.code})` : b.code}`;
    return made(`${op === '/' ? 'Math.trunc' : ''}(${code})`, [a, b], a.bound, risky);
  }
  if (typeof a.known === 'number' && typeof b.known === 'number') {
    const result = op === '+' ? a.known + b.known : op === '-' ? a.known - b.known : a.known * b.known;
    return Number.isSafeInteger(result) ? known(result, compiler) : FAULT;
  }
  const bound = op === '*' ? a.bound * b.bound : a.bound + b.bound;
  const risky = bound > Number.MAX_SAFE_INTEGER;
  return made(
    `${risky ? 'exact' : ''}(${a.code}${op}${b.code})`,
    [a, b],
    Math.min(bound, Number.MAX_SAFE_INTEGER),
    risky,
  );
}

function quantify(op: Quantifier, terms: Term[], compiler: Compiler): Term {
  const codes = terms.map((term) => term.code);
  if (op === 'all' || op === 'exists') {
    if (!terms.some((term) => term.risky)) return join(op === 'all' ? '&&' : '||', terms, compiler);
    // The first operand makes a number of a lone boolean too.
    return made(`((${op === 'all' ? ['1', ...codes].join('&') : ['0', ...codes].join('|')})!==0)`, terms);
  }
  if (op === 'count') return made(`(${['0', ...codes.map((code) => `(${code}|0)`)].join('+')})`, terms, terms.length);
  const bound = terms.reduce((total, term) => total + term.bound, 0);
  if (bound > Number.MAX_SAFE_INTEGER) return made(`exactSum(${codes.join()})`, terms, Number.MAX_SAFE_INTEGER, true);
  return made(`(${['0', ...codes].join('+')})`, terms, bound);
}

/** The cell that these indexes name or, where that depends on the state, a term for its id. */
export function address(variable: Variable, indexes: Expr[], bindings: Bindings, compiler: Compiler): Cell | Term {
  const { cells, firstCell } = compiler.layout;
  const varying: Term[] = [];
  let id = firstCell.get(variable)!;
  let stride = 1;
  for (const [at, domain] of [...variable.per.entries()].toReversed()) {
    const index = termOf(indexes[at]!, bindings, compiler);
    if (index.known !== undefined && contains(domain, index.known)) id += stride * positionIn(domain, index.known);
    else varying.push(made(`${stride}*${encode(domain, index, compiler)}`, []));
    stride *= sizeOf(domain);
  }
  return varying.length === 0 ? cells[id]! : made(`(${id}+${varying.map(({ code }) => code).join('+')})`, [], 0, true);
}

export function bitsIn(word: string, field: Field): string {
  return `(${word}>>${field.shift}&${maskOf(field)})`;
}

function read({ domain, isTable }: Variable, cell: Cell | Term, next: boolean, compiler: Compiler): Term {
  const isFixed = 'word' in cell;
  if (isFixed && isTable) return known(compiler.initialValue(cell), compiler);
  const initial = (): number[] =>
    compiler.layout.cells.map((one) => positionIn(one.variable.domain, compiler.initialValue(one)));
  const position = isFixed
    ? bitsIn(next ? `out[o+${cell.word}]` : `w${cell.word}`, cell)
    : isTable
      ? `${compiler.table('initial', initial)}[${cell.code}]`
      : `get(${next ? 'out,o' : 's,p'},${cell.code})`;
  const bound = domain.kind === 'int' ? Math.max(Math.abs(domain.min), Math.abs(domain.max)) : 1;
  return made(decode(domain, position, compiler), [], bound, !isFixed);
}

/** Code for the value at a position in a domain. */
export function decode(domain: Domain, position: string, compiler: Compiler): string {
  if (domain.kind === 'bool') return `(${position}!==0)`;
  const symbols =
    domain.kind === 'int' ? [domain.min] : domain.members.map((name) => compiler.layout.symbols.get(name)!);
  const first = symbols[0]!;
  if (!symbols.every((symbol, at) => symbol === first + at))
    return `${compiler.table(`symbols ${domain.name}`, () => symbols)}[${position}]`;
  return first === 0 ? position : `(${position}+${known(first, compiler).code})`;
}

/** Code for a value's position in a domain. It meets a fault where the value is outside. */
export function encode(domain: Domain, value: Term, compiler: Compiler): string {
  if (value.known !== undefined)
    return contains(domain, value.known) ? `${positionIn(domain, value.known)}` : FAULT.code;
  return `within(${offsetIn(domain, value.code, compiler)},${sizeOf(domain)})`;
}

/** As `encode`, unchecked. */
export function offsetIn(domain: Domain, code: string, compiler: Compiler): string {
  if (domain.kind === 'bool') return `(${code}|0)`;
  return domain.kind === 'int'
    ? `(${code}-${known(domain.min, compiler).code})`
    : `${positions(domain, compiler)}[${code}]`;
}

function positions(domain: Domain, compiler: Compiler): string {
  return compiler.table(`positions ${domain.name}`, () =>
    [...compiler.layout.symbols.keys()].map((member) => positionIn(domain, member)),
  );
}
