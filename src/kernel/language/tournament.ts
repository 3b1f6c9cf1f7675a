// A tournament as it is written, before it meets a kernel.
import { dirname, parse, resolve } from 'node:path';
import { parseSource } from '../../config/document.ts';
import type { KeyPath } from '../../config/schema-errors.ts';
import type { Roll } from './earlier-sets.ts';
import { mistake } from './mistakes.ts';
import type { Kernel, Snippet, Value } from './model.ts';
import { tournamentSchema, type GoalFile, type Written } from './schema.ts';
import { checkRules, inFileOrder, snippetAt } from './source.ts';

export interface Budget {
  states: number;
  seconds: number;
  /** Default: what the machine can spare. */
  megabytes?: number;
}

export interface WrittenGoal {
  text: string;
  when: Snippet;
}

/** An entry of `must_allow`. */
export interface Right extends WrittenGoal {
  /** Who must be able to do it, with nobody else's help. Default: every actor, together. */
  by?: Snippet[];
  /** From every state that the tournament can reach, and not only from the start. */
  always?: boolean;
}

/** Stands in for the kernel's own words, and for where it starts. */
export interface Frozen extends Pick<Kernel, 'defines' | 'params'> {
  sets?: Roll;
  /** By cell. */
  init?: Record<string, Value>;
  /** By cell: values that it may start with, beside those that the kernel gives it. */
  starts?: Record<string, Value[]>;
  /** By cell. The tournament's own expressions read these, whatever the kernel's tables hold. */
  tables?: Record<string, Value>;
}

/** What a record freezes of a tournament. */
export interface RulesOfPlay {
  name: string;
  coalition?: Snippet[];
  /** Any group of this size may be the coalition. `castsOf` gives the rules for each, which are what is played. */
  anyOf?: { size: number; of?: Snippet; where: string };
  others: { move: Snippet; when: Snippet; before: Snippet[] }[];
  watch: Map<string, { key: Snippet; type: Snippet; init: Snippet; after: { move: Snippet; value: Snippet }[] }>;
  objectives: Map<string, WrittenGoal>;
  frozen?: Frozen;
}

export interface Tournament extends RulesOfPlay {
  mustAllow: Map<string, Right>;
  budget: Budget;
  /** Absolute. */
  kernel?: string;
  /** This file and those that it extends: absolute path to text. */
  files: Map<string, string>;
}

export type ReadFile = (file: string) => { content: Uint8Array; name: string };

const DEFAULT_BUDGET = { states: 20_000_000, seconds: 300 };

/** What a file extends comes first: `others` are joined, maps are merged by name, and anything else is overridden. */
export function loadTournament(file: string, read: ReadFile, extending: string[] = []): Tournament {
  const { content, name } = read(file);
  const source = parseSource(content, name);
  const written = checkRules(source, tournamentSchema);
  const snippet = (path: KeyPath, value: Written, atKey = false): Snippet => snippetAt(source, path, value, atKey);
  const beside = (path: string): string => resolve(dirname(file), path);

  const chain = [...extending, file];
  const parent = written.extends === undefined ? undefined : beside(written.extends);
  if (parent && chain.includes(parent)) throw mistake(source.at(['extends']), '`extends` goes round in a cycle.');
  const base = parent === undefined ? undefined : loadTournament(parent, read, chain);

  const goals = (section: string, entries: Record<string, GoalFile>): [string, WrittenGoal][] =>
    inFileOrder(source, section, entries).map(([id, goal]) =>
      typeof goal === 'object'
        ? [id, { text: goal.text ?? String(goal.when), when: snippet([section, id, 'when'], goal.when) }]
        : [id, { text: String(goal), when: snippet([section, id], goal) }],
    );
  const rights = goals('must_allow', written.must_allow).map(([id, goal]): [string, Right] => {
    const right = written.must_allow[id];
    if (typeof right !== 'object') return [id, goal];
    const by = right.by?.map((actor, at) => snippet(['must_allow', id, 'by', at], actor));
    return [id, { ...goal, by, always: right.always }];
  });
  const attackers = ({ coalition } = written): Pick<RulesOfPlay, 'coalition' | 'anyOf'> => {
    if (!coalition) return { coalition: base?.coalition, anyOf: base?.anyOf };
    if (Array.isArray(coalition)) return { coalition: coalition.map((actor, at) => snippet(['coalition', at], actor)) };
    const of = coalition.of === undefined ? undefined : snippet(['coalition', 'of'], coalition.of);
    return { anyOf: { size: coalition.any, of, where: source.at(['coalition', 'any']) } };
  };
  const others = written.others.map(({ move, when, before }, at) => ({
    move: snippet(['others', at, 'move'], move),
    when: snippet(['others', at, 'when'], when),
    before: before.map((action, position) => snippet(['others', at, 'before', position], action)),
  }));
  const watch = Object.entries(written.watch).map(([id, { type, init, after }]) => {
    const updates = Object.entries(after).map(([move, value]) => ({
      move: snippet(['watch', id, 'after', move], move, true),
      value: snippet(['watch', id, 'after', move], value),
    }));
    const [key, domain] = [snippet(['watch', id], id, true), snippet(['watch', id, 'type'], type)];
    return [id, { key, type: domain, init: snippet(['watch', id, 'init'], init), after: updates }] as const;
  });
  return {
    name: written.tournament ?? parse(file).name.replace(/^\W|[^\w.-]/g, '_'),
    ...attackers(),
    others: [...(base?.others ?? []), ...others],
    watch: new Map([...(base?.watch ?? []), ...watch]),
    objectives: new Map([...(base?.objectives ?? []), ...goals('objectives', written.objectives)]),
    mustAllow: new Map([...(base?.mustAllow ?? []), ...rights]),
    budget: { ...(base?.budget ?? DEFAULT_BUDGET), ...written.budget },
    kernel: written.kernel === undefined ? base?.kernel : beside(written.kernel),
    files: new Map([[file, source.text], ...(base?.files ?? [])]),
  };
}
