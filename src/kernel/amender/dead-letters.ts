// What an amendment makes dead: an action that nobody can take, or an article that decides nothing, where before they did.
import { unlessMistaken } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { gameOf, NO_RULES } from '../language/game.ts';
import { constant, someMove, walk, type Expr, type Goal, type Kernel, type Move } from '../language/model.ts';
import { play, toward } from '../referee/play.ts';
import type { Watcher } from '../search/pace.ts';
import { searchUnlessFaulty } from '../search/search.ts';

/** An article that a stricter one has made idle takes nothing from anybody. */
const HARM = { action: 8, way: 4, article: 2 };
const BUDGET = { states: 100_000, seconds: 20 };

/** Something that happens, when every actor cooperates, if a part of the kernel is alive. */
interface Use extends Goal {
  /** For a use of an article: the actions that it bears on. */
  on: string[];
  harm: number;
}

export class DeadLetters {
  readonly #start: Kernel;
  readonly #watcher: Watcher;
  /** By use: paths that showed it on some version. */
  readonly #witnesses = new Map<string, Move[][]>();
  #alive?: Set<string>;

  constructor(start: Kernel, watcher: Watcher) {
    this.#start = start;
    this.#watcher = watcher;
  }

  /** `perhaps` are those for which a search that could not finish found no use. They count half toward `harm`. */
  async under(amended: Kernel): Promise<{ dead: string[]; perhaps: string[]; harm: number }> {
    if (!this.#alive) {
      const uses = usesIn(this.#start);
      const { unused } = await this.#unused(this.#start, uses);
      this.#alive = new Set(uses.filter((use) => !unused.includes(use)).map(({ name }) => name));
    }
    const { unused, isSure } = await this.#unused(
      amended,
      usesIn(amended).filter(({ name }) => this.#alive!.has(name)),
    );
    // The articles on a dead action go without saying.
    const isNews = ({ on }: Use): boolean =>
      on.length === 0 || !on.every((action) => unused.some(({ name }) => name === `action ${action}`));
    const lost = unused.filter(isNews);
    const texts = [...new Set(lost.map(({ text }) => text))];
    const harm = lost.reduce((total, use) => total + use.harm, 0);
    return isSure ? { dead: texts, perhaps: [], harm } : { dead: [], perhaps: texts, harm: harm / 2 };
  }

  async #unused(kernel: Kernel, uses: Use[]): Promise<{ unused: Use[]; isSure: boolean }> {
    const game = { ...gameOf(kernel, NO_RULES), goals: uses };
    const isShown = ({ name }: Use): boolean =>
      (this.#witnesses.get(name) ?? []).some(
        (moves) => unlessMistaken(() => play(toward(game, name), moves))?.ending.kind === 'reached',
      );
    const goals = uses.filter((use) => !isShown(use));
    if (goals.length === 0) return { unused: [], isSure: true };
    const settings = { ...this.#watcher, title: 'Looking for what an amendment makes dead', budget: BUDGET };
    const found = await searchUnlessFaulty({ ...game, goals }, { ...settings, random: 'guided' });
    for (const [name, { moves }] of found?.paths ?? [])
      this.#witnesses.set(name, [...(this.#witnesses.get(name) ?? []), moves]);
    return { unused: goals.filter(({ name }) => !found?.paths.has(name)), isSure: found?.exhausted === true };
  }
}

const not = (part: Expr): Expr => ({ op: '!', args: [part] });

function usesIn(kernel: Kernel): Use[] {
  const uses = new Map<string, Use>();
  const add = (kind: keyof typeof HARM, id: string, text: string, when: Expr, on: string[]): void => {
    const name = `${kind} ${id}`;
    const known = uses.get(name) ?? { when: constant(false), on: [] };
    uses.set(name, {
      name,
      text,
      harm: HARM[kind],
      when: { op: '||', args: [known.when, when] },
      on: [...known.on, ...on],
    });
  };
  for (const action of kernel.actions.values()) {
    const required = action.articles.map(({ require }) => require);
    add('action', action.name, `the action ${action.name}, which nobody can take`, someMove(action, required), []);
    for (const [at, { article, require }] of action.articles.entries()) {
      const decides = someMove(action, [...required.toSpliced(at, 1), not(require)]);
      add('article', article, `article ${article}, which no longer decides anything`, decides, [action.name]);
      for (const [way, { side, parts }] of alternatives(require, []).entries()) {
        const text = `the way to meet article ${article} by ${oneLine(side, 80)}`;
        add('way', `${way} of ${article}`, text, someMove(action, [...required.slice(0, at), ...parts]), [action.name]);
      }
    }
  }
  return [...uses.values()];
}

/** Each side of an `||` that depends on play, after the conditions under which it is read. `side` is its text. */
function alternatives(expr: Expr, guards: Expr[], side?: string): { side: string; parts: Expr[] }[] {
  if (expr.op === '||' || (expr.op === '&&' && side === undefined)) {
    const [a, b] = expr.args;
    const [left, right] = expr.op === '||' ? (expr.sides ?? []) : [];
    return [...alternatives(a, guards, left), ...alternatives(b, [...guards, expr.op === '||' ? not(a) : a], right)];
  }
  let varies = false;
  walk(expr, ({ op }) => void (varies ||= op === 'read' || op === 'local'));
  return side !== undefined && varies ? [{ side, parts: [...guards, expr] }] : [];
}
