// What a record freezes, and how it is replayed on a later version.
import * as z from 'zod';
import type { Replay } from '../../core/types.ts';
import { rollOf } from '../language/earlier-sets.ts';
import { aimedAt, gameOf } from '../language/game.ts';
import { readDefine } from '../language/kernel.ts';
import { variableOf, type Game, type Kernel, type Move, type Snippet } from '../language/model.ts';
import { moveSchema, valueSchema } from '../language/schema.ts';
import type { Frozen, RulesOfPlay } from '../language/tournament.ts';
import { play, tell, type Play } from './play.ts';
import { intents } from './rulings.ts';
import { addedStarts, initialState, otherStart } from './starts.ts';

const texts = z.record(z.string(), z.string());

export const detectorSchema = z.strictObject({
  tournament: z.string(),
  objective: z.strictObject({ name: z.string(), when: z.string() }),
  coalition: z.array(z.string()).optional().describe('Absent where every actor is in it.'),
  others: z.array(z.strictObject({ move: z.string(), when: z.string(), before: z.array(z.string()) })),
  watch: z.record(z.string(), z.strictObject({ type: z.string(), init: z.string(), after: texts })),
  define: texts,
  params: z.record(z.string(), valueSchema),
  sets: z
    .record(z.string(), z.array(z.string()))
    .optional()
    .describe('Every set of the kernel. Absent where the detector uses only sets that index the state.'),
  init: moveSchema.shape.args.describe("By cell, first values that stand in for the kernel's own."),
  starts: z
    .record(z.string(), z.array(valueSchema))
    .optional()
    .describe('By cell, more values that it may start with.'),
  tables: z.record(z.string(), valueSchema).optional().describe('By cell, the tables that the detector reads.'),
  denied: z
    .array(z.strictObject({ before: z.int().positive(), move: moveSchema, article: z.string() }))
    .describe('Honest moves that a recorded move would have waited for, had an article not refused them.'),
});
export type Detector = z.output<typeof detectorSchema>;

type Meaning = Pick<Detector, 'define' | 'params'> & Required<Pick<Detector, 'sets' | 'init' | 'starts' | 'tables'>>;

/** All that one objective, and the play toward it, take from the kernel. Equal meanings give equal searches. */
export function meaningOf(kernel: Kernel, rules: RulesOfPlay, objective: string): Meaning {
  const used = new Set<string>();
  const game = gameOf(kernel, aimedAt(rules, objective), used);
  const { defines, params } = rules.frozen ?? kernel;
  const isTable = (name: string): boolean => used.has(name) && kernel.state.get(name)?.isTable === true;
  const own = [...used].some(isTable) ? [...initialState(game)].filter(([cell]) => isTable(variableOf(cell))) : [];
  const tables = [...own, ...Object.entries(rules.frozen?.tables ?? {})];
  const kept = <T>(all: Map<string, T>): [string, T][] => [...all].filter(([name]) => used.has(name));
  return {
    define: Object.fromEntries(kept(defines).map(([, { head, body }]) => [head, body.text])),
    params: Object.fromEntries(kept(params).map(([name, param]) => [name, param.value])),
    sets: Object.fromEntries(kept(game.sets).map(([name, { members }]) => [name, members.toSorted()])),
    init: Object.fromEntries(otherStart(game)),
    starts: Object.fromEntries(addedStarts(game)),
    tables: Object.fromEntries(tables.filter(([cell]) => used.has(variableOf(cell)))),
  };
}

/** A set that indexes the state is part of the model, and follows it. Any other is a word of the detector. */
function spelledOut(kernel: Kernel, rules: RulesOfPlay, objective: string): Pick<Detector, keyof Meaning> {
  const { define, params, sets, ...cells } = meaningOf(kernel, rules, objective);
  const indexes = [...kernel.state.values()].flatMap(({ per }) => per);
  const follows = ([set, members]: [string, string[]]): boolean =>
    indexes.some(({ name }) => name === set) && kernel.sets.get(set)?.members.toSorted().join() === members.join();
  return {
    define,
    params,
    ...(!Object.entries(sets).every(follows) && { sets: rules.frozen?.sets ?? rollOf(kernel) }),
    ...Object.fromEntries(Object.entries(cells).filter(([, values]) => Object.keys(values).length > 0)),
  };
}

export function freeze(game: Game, rules: RulesOfPlay, objective: string, { moves, states }: Play): Detector {
  const watch = [...rules.watch].map(([name, { type, init, after }]) => {
    const updates = Object.fromEntries(after.map(({ move, value }) => [move.text, value.text]));
    return [name, { type: type.text, init: init.text, after: updates }] as const;
  });
  return {
    tournament: rules.name,
    objective: { name: objective, when: rules.objectives.get(objective)!.when.text },
    ...(rules.coalition && { coalition: rules.coalition.map(({ text }) => text) }),
    others: rules.others.map(({ move, when, before }) => ({
      move: move.text,
      when: when.text,
      before: before.map(({ text }) => text),
    })),
    watch: Object.fromEntries(watch),
    ...spelledOut(game.kernel, rules, objective),
    denied: moves.flatMap(({ action }, at) =>
      intents(game, states[at]!, action).map(({ move, article }) => ({ before: at + 1, move, article: article! })),
    ),
  };
}

export function thaw(detector: Detector): RulesOfPlay {
  const { name, when } = detector.objective;
  const snippet = recorded(name);
  const watch = Object.entries(detector.watch).map(([key, { type, init, after }]) => {
    const updates = Object.entries(after).map(([move, value]) => ({ move: snippet(move), value: snippet(value) }));
    return [key, { key: snippet(key), type: snippet(type), init: snippet(init), after: updates }] as const;
  });
  return {
    name: detector.tournament,
    coalition: detector.coalition?.map(snippet),
    others: detector.others.map((entry) => ({
      move: snippet(entry.move),
      when: snippet(entry.when),
      before: entry.before.map(snippet),
    })),
    watch: new Map(watch),
    objectives: new Map([[name, { text: name, when: snippet(when) }]]),
    frozen: frozenOf(detector),
  };
}

export function frozenOf(detector: Detector): Frozen {
  const snippet = recorded(detector.objective.name);
  return {
    defines: new Map(Object.entries(detector.define).map(([head, body]) => readDefine(snippet(head), snippet(body)))),
    params: new Map(Object.entries(detector.params).map(([param, value]) => [param, { value }])),
    sets: detector.sets,
    init: detector.init,
    starts: detector.starts,
    tables: detector.tables,
  };
}

function recorded(objective: string): (text: string) => Snippet {
  return (text) => ({ text, at: () => `the frozen detector of ${objective}` });
}

/** The article that closed a recorded path, if one did: it stops an attacker's move, or no longer stops an honest one. */
export function closingArticle({ moves, ending }: Play, { denied }: Detector): string | undefined {
  if (ending.kind === 'refused') return ending.honest ? undefined : ending.article;
  if (ending.kind !== 'waits') return undefined;
  // An argument that was added since does not make it another move.
  const same = (then: Move, now: Move): boolean =>
    then.action === now.action &&
    then.actor === now.actor &&
    Object.entries(then.args ?? {}).every(([name, value]) => now.args?.[name] === value);
  return denied.find(({ before, move }) => before === moves.length + 1 && ending.awaited.some((now) => same(move, now)))
    ?.article;
}

export function replayOn(kernel: Kernel, moves: Move[], detector: Detector): Replay {
  const game = gameOf(kernel, thaw(detector));
  const played = play(game, moves);
  const cites = closingArticle(played, detector);
  if (cites !== undefined)
    return {
      status: 'closed',
      cites,
      by: `version ${kernel.version}, article ${cites}`,
      move: played.moves.length + 1,
    };
  return {
    status: played.ending.kind === 'reached' ? 'open' : 'lapsed',
    expected: `An article stops one of the coalition's moves before ${detector.objective.name} is reached.`,
    observed: tell(game, played),
  };
}
