// Compiles a game to straight-line JavaScript over packed states.
//
// In generated code a state is read from `s` at `p`, or from its words `w0`, `w1`…, and written to `out` at `o`.
import { everyBinding, isHonest, localsOf, moveOf } from '../language/model.ts';
import type { Action, Assignment, Bindings, Game, HonestMove, Move } from '../language/model.ts';
import { firstStates, movesToStart } from '../referee/starts.ts';
import { Compiler, withWords } from './compiler.ts';
import { effectCode, watchCode } from './effects.ts';
import { pack } from './layout.ts';
import { sortingCode } from './sorting.ts';
import { join, termOf, type Term } from './terms.ts';

/** How many successors may be in `out` when `expand` is called. */
export const BATCH = 256;
/** V8 does not optimise a function that is very large, so the moves are spread over many. */
const FUNCTION_CHARACTERS = 4000;

export interface Machine {
  /** Words in a state. An entry of `out` is a state and then the number of the move that gave it. */
  width: number;
  /** Each first state, with what a path from it begins with. */
  starts: { state: Int32Array; moves: Move[] }[];
  moves: Move[];
  groups: string[][];
  out: Int32Array;
  /** By action, in the kernel's order: 1 once one of its moves was legal. */
  fired: Uint8Array;
  /** Its one entry is 1 where the last `expand` had an action wait for an honest move. */
  waited: Uint8Array;
  /** Its one entry counts the legal moves that `expand` left out, because an earlier one has the same effect. */
  shared: Int32Array;
  /** The assignments that were seen to undo another of the same `set`. */
  clashes(): Assignment[];
  /** Adds the successors of the state at `s[p]` to `out`, from `o`, and gives where they end. */
  expand: (s: Int32Array, p: number, o: number) => number;
  /** Sorts interchangeable actors in the state at `out[o]`. */
  sort: (o: number) => void;
  /** By goal: whether the state at `s[p]` reaches it. */
  goals: ((s: Int32Array, p: number) => boolean)[];
}

/** `groups` are the interchangeable actors. */
export function compile(game: Game, groups: string[][]): Machine {
  const compiler = new Compiler(game, groups);
  const { layout } = compiler;
  const { width } = layout;
  const actions = [...game.kernel.actions.keys()];
  const alert = game.others.filter(({ before }) => before.length > 0);

  const statements = alert.flatMap((entry) => alertCode(entry, actions, compiler));
  const moves: Move[] = [];
  for (const [number, action] of [...game.kernel.actions.values()].entries()) {
    const unless = alert.some(({ before }) => before.includes(action.name)) ? `&&waits[${number}]===0` : '';
    const entries = game.others.filter((entry) => entry.action === action);
    // Moves that do the same thing, such as one action by each of several actors, share their successor.
    const byEffect = new Map<string, { legal: string; id: number }[]>();
    for (const bindings of everyBinding(localsOf(action))) {
      const legal = legality(action, entries, bindings, compiler);
      if (legal.known === false) continue;
      const effect = effectCode(action, bindings, compiler) + watchCode(action, bindings, compiler);
      const twins = byEffect.get(effect) ?? [];
      twins.push({ legal: legal.code, id: moves.push(moveOf(action, bindings)) - 1 });
      byEffect.set(effect, twins);
    }
    for (const [effect, twins] of byEffect) {
      const emit = (id: number | string): string =>
        `${effect}out[o+${width}]=${id};o+=${width + 1};fired[${number}]=1;`;
      const tests = twins.toReversed().map(({ legal, id }) => `if(${legal}){legal++;first=${id};}`);
      statements.push(
        twins.length === 1
          ? `if(${twins[0]!.legal}${unless}){${emit(twins[0]!.id)}}`
          : `{let legal=0,first=0;${tests.join('')}if(legal>0${unless}){shared[0]+=legal-1;${emit('first')}}}`,
      );
    }
  }

  const parts = spread(statements).map((body, at) => `function part${at}(s,p,o){${withWords(body)}return o;}`);
  const reset = alert.length > 0 ? `waited[0]=0;${actions.map((_, at) => `waits[${at}]=0;`).join('')}` : '';
  const goals = game.goals.map(
    ({ when }) => `(s,p)=>{${withWords(`return ${termOf(when, new Map(), compiler).code};`)}}`,
  );
  const out = new Int32Array((BATCH + moves.length + 1) * (width + 1));
  const signs = { fired: new Uint8Array(actions.length), waited: new Uint8Array(1), shared: new Int32Array(1) };
  const clashed = new Uint8Array(compiler.rivals.length);
  const code = [
    ...parts,
    `function expand(s,p,o){${reset}${parts.map((_, at) => `o=part${at}(s,p,o);`).join('')}return o;}`,
    `function sort(o){${sortingCode(layout, groups)}}`,
    `return {expand,sort,goals:[${goals.join()}]};`,
  ];
  const arrays = { out, ...signs, clashed, waits: new Uint8Array(actions.length) };
  const generated = compiler.link(code, arrays) as Pick<Machine, 'expand' | 'sort' | 'goals'>;
  const starts = firstStates(game).map((start) => ({
    state: pack(layout, new Map([...compiler.initial, ...Object.entries(start)])),
    moves: movesToStart(start),
  }));
  const clashes = (): Assignment[] => compiler.rivals.filter((_, at) => clashed[at] === 1);
  return { width, starts, moves, groups, out, clashes, ...signs, ...generated };
}

/** In the referee's order: `when`, then `others` for an honest actor, then the articles. */
function legality(action: Action, entries: HonestMove[], bindings: Bindings, compiler: Compiler): Term {
  const terms = [termOf(action.when, bindings, compiler)];
  if (isHonest(compiler.game, action, bindings))
    terms.push(
      join(
        '||',
        entries.map(({ when }) => termOf(when, bindings, compiler)),
        compiler,
      ),
    );
  return join('&&', [...terms, ...action.articles.map(({ require }) => termOf(require, bindings, compiler))], compiler);
}

/** Marks the actions that wait, where an honest player can make this entry's move and it would change something. */
function alertCode(entry: HonestMove, actions: string[], compiler: Compiler): string[] {
  const { action, before } = entry;
  const changed = Array.from({ length: compiler.layout.width }, (_, word) => `out[o+${word}]!==w${word}`).join('||');
  const marks = before.map((name) => `waits[${actions.indexOf(name)}]=1;`).join('');
  return everyBinding(localsOf(action))
    .filter((bindings) => isHonest(compiler.game, action, bindings))
    .flatMap((bindings) => {
      const legal = legality(action, [entry], bindings, compiler);
      if (legal.known === false) return [];
      return [`if(${legal.code}){${effectCode(action, bindings, compiler)}if(${changed}){waited[0]=1;${marks}}}`];
    });
}

function spread(statements: string[]): string[] {
  const bodies = [''];
  for (const statement of statements) {
    if (bodies.at(-1)!.length > FUNCTION_CHARACTERS) bodies.push('');
    bodies[bodies.length - 1] += `${statement}\n`;
  }
  return bodies;
}
