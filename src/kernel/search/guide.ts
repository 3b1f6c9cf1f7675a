// Code that tells a search where a state stands: how far it is from a goal, and what it is like in outline.
//
// Nothing here decides whether a goal is reached, so a poor guess costs only time.
import { actorsOf } from '../language/game.ts';
import { countCombinations, everyBinding, forSome, someMove, valuesOf, walk } from '../language/model.ts';
import type { Bindings, Expr, Game, Local, Value } from '../language/model.ts';
import { Compiler, withWords } from './compiler.ts';
import { positionIn } from './layout.ts';
import { holdsAny } from './symmetry.ts';
import { bitsIn, termOf } from './terms.ts';

const MAX_FEATURES = 40;
/** A condition, or the rest of the tallies, is left out once its code is this long. So is a tally with too many bindings. */
const MAX_CHARACTERS = 30_000;
const MAX_BINDINGS = 64;

type Distance = (s: Int32Array, p: number) => number;

export interface Guide {
  /** Filled by `describe`. Actors are counted there, and not told apart. */
  features: Int32Array;
  describe(s: Int32Array, p: number): void;
  /** By goal: 0 where it holds, and more the further its numbers are from that. */
  distances: Distance[];
  /** The same for each condition under which a move has an effect. */
  conditions: Distance[];
}

export function guideFor(game: Game, groups: string[][]): Guide {
  const compiler = new Compiler(game, groups);
  const sums = [...tallyFeatures(compiler), ...cellFeatures(compiler)];
  const features = new Int32Array(Math.min(sums.length, MAX_FEATURES));
  const hashed = (code: string, at: number): string => `spread(${code},${at})`;
  const lines = sums.map(
    (codes, at) => `out[${at % features.length}]+=${codes.map((code) => hashed(code, at)).join('+')};`,
  );
  const measured = (when: Expr): string =>
    `(s,p)=>{${withWords(`return ${distance(when, true, new Map(), compiler)};`)}}`;
  const distances = game.goals.map(({ when }) => measured(when));
  const conditions = [...game.kernel.actions.values()]
    .flatMap((action) =>
      action.clauses.map(({ each, when }) =>
        someMove(action, [...action.articles.map(({ require }) => require), forSome(each, when)]),
      ),
    )
    .map(measured)
    .filter((code, at, all) => code.length <= MAX_CHARACTERS && all.indexOf(code) === at);
  const code = [
    // A gap of millions must not swamp the rest of a condition.
    'function near(x){return x<64?x:Math.round(8*Math.log2(x))+16;}',
    'function spread(x,k){const h=Math.imul(x+k*977+1,0x9e3779b1);return Math.imul(h^h>>>15,0x85ebca6b)>>6;}',
    `return {describe(s,p){out.fill(0);${withWords(lines.join('\n'))}},distances:[${distances.join()}],conditions:[${conditions.join()}]};`,
  ];
  return { features, ...(compiler.link(code, { out: features }) as Omit<Guide, 'features'>) };
}

/** Codes with the same key make one feature, in which their order does not show. */
function gathered(entries: [key: string, code: string][]): string[][] {
  const features = new Map<string, string[]>();
  for (const [key, code] of entries) features.set(key, [...(features.get(key) ?? []), code]);
  return [...features.values()];
}

const withoutActors = (values: Value[], actors: string[]): string =>
  values.filter((value) => !actors.includes(String(value))).join();

/** Of a cell that holds an actor, only whether it has changed. */
function cellFeatures(compiler: Compiler): string[][] {
  const actors = actorsOf(compiler.game.kernel);
  return gathered(
    compiler.layout.cells
      .filter(({ bits }) => bits > 0)
      .map((cell) => {
        const { name, domain } = cell.variable;
        const changed = holdsAny(domain, actors) ? `!==${positionIn(domain, compiler.initialValue(cell))}` : '';
        return [`${name} ${withoutActors(cell.indexes, actors)}`, `+(${bitsIn(`w${cell.word}`, cell)}${changed})`];
      }),
  );
}

/** Each count and sum that a move or a goal depends on. */
function tallyFeatures(compiler: Compiler): string[][] {
  const { kernel, goals } = compiler.game;
  const actors = actorsOf(kernel);
  const conditions = [...kernel.actions.values()].flatMap(({ when, articles, clauses }) => [
    when,
    ...articles.map(({ require }) => require),
    ...clauses.map((clause) => clause.when),
  ]);
  const keys = new Map<string, string>();
  let characters = 0;
  for (const condition of [...goals.map(({ when }) => when), ...conditions]) {
    walk(condition, (node) => {
      if (node.op !== 'count' && node.op !== 'sum') return;
      const free = freeLocals(node);
      if (countCombinations(free.map(({ domain }) => domain)) > MAX_BINDINGS) return;
      const tally = keys.size;
      for (const bindings of everyBinding(free)) {
        if (characters > MAX_CHARACTERS) return;
        const { code } = termOf(node, bindings, compiler);
        if (keys.has(code)) continue;
        keys.set(code, `${tally} ${withoutActors([...bindings.values()], actors)}`);
        characters += code.length;
      }
    });
  }
  return gathered([...keys].map(([code, key]) => [key, code]));
}

function freeLocals(expr: Expr): Local[] {
  if (expr.op === 'local') return [expr.local];
  const inner = new Set(expr.args.flatMap(freeLocals));
  if ('local' in expr) inner.delete(expr.local);
  return [...inner];
}

/** How far an expression is from being `wanted`: the branch distance of search-based testing. */
function distance(expr: Expr, wanted: boolean, bindings: Bindings, compiler: Compiler): string {
  const combined = (needsAll: boolean, parts: string[]): string =>
    needsAll ? `(${['0', ...parts].join('+')})` : `Math.min(${parts.join()})`;
  if (expr.op === '!') return distance(expr.args[0], !wanted, bindings, compiler);
  if (expr.op === '&&' || expr.op === '||')
    return combined(
      (expr.op === '&&') === wanted,
      expr.args.map((arg) => distance(arg, wanted, bindings, compiler)),
    );
  if (expr.op === 'all' || expr.op === 'exists')
    return combined(
      (expr.op === 'all') === wanted,
      valuesOf(expr.local.domain).map((member) =>
        distance(expr.args[0], wanted, new Map(bindings).set(expr.local, member), compiler),
      ),
    );
  const isMeasured =
    ['<', '<=', '>', '>='].includes(expr.op) || (expr.op === (wanted ? '==' : '!=') && isNumber(expr.args[0]!));
  const [a, b] = isMeasured ? expr.args.map((arg) => termOf(arg, bindings, compiler).code) : [];
  return `(${termOf(expr, bindings, compiler).code}===${wanted}?0:1${isMeasured ? `+near(Math.abs(${a}-${b}))` : ''})`;
}

function isNumber(expr: Expr): boolean {
  if (expr.op === 'read') return expr.variable.domain.kind === 'int';
  if (expr.op === 'value') return typeof expr.value === 'number';
  return ['+', '-', '*', '/', '%', 'min', 'max', 'count', 'sum'].includes(expr.op);
}
