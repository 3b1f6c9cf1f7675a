// What the amender may change: a parameter with a range, and whether a draft is adopted.
import { constant, type Action, type Kernel, type Requirement } from '../language/model.ts';
import type { Amendment } from './rewrite.ts';

/** A range with more values than this is sampled, and the value that works is then narrowed down. */
const MAX_VALUES = 128;

export interface Knob {
  /** The parameter's name, or `draft ID`. */
  name: string;
  draft?: string;
  start: number;
  /** The other values to try. */
  values: number[];
  sampled: boolean;
}

/** The knobs that differ from the start, each with its value, in the file's order. */
export type Changes = readonly (readonly [knob: number, value: number])[];

export function knobsOf({ params, drafts }: Kernel): Knob[] {
  const tunable = [...params].flatMap(([name, { value, range }]): Knob[] => {
    if (!range || range.min === range.max) return [];
    const start = Number(value);
    const sampled = range.max - range.min >= MAX_VALUES;
    const steps = Array.from({ length: sampled ? 32 : MAX_VALUES }, (_, at) => (sampled ? 2 ** at : at + 1));
    const near = steps.flatMap((step) => [start - step, start + step]);
    const values = new Set(
      [...near, range.min, range.max].filter((one) => one !== start && one >= range.min && one <= range.max),
    );
    return [{ name, start, values: [...values], sampled }];
  });
  const adoptable = [...drafts.keys()].map((id) => ({
    name: `draft ${id}`,
    draft: id,
    start: 0,
    values: [1],
    sampled: false,
  }));
  return [...tunable, ...adoptable];
}

/** The kernel with every draft in force, but only while its knob is on. One kernel then serves for all amendments. */
export function withSwitches(kernel: Kernel): Kernel {
  const switched = ({ article, require }: Requirement): Requirement => ({
    article,
    require: { op: '?:', args: [{ op: 'param', name: `draft ${article}`, args: [] }, require, constant(true)] },
  });
  const actions = [...kernel.actions].map(([name, action]): [string, Action] => [
    name,
    { ...action, articles: [...action.articles, ...action.drafts.map(switched)] },
  ]);
  return { ...kernel, actions: new Map(actions) };
}

export function valueOf(knobs: Knob[], changes: Changes, knob: number): number {
  return changes.find(([changed]) => changed === knob)?.[1] ?? knobs[knob]!.start;
}

export function amendmentOf(knobs: Knob[], changes: Changes, version: string): Amendment {
  const changed = changes.map(([knob, value]) => ({ ...knobs[knob]!, value }));
  return {
    version,
    params: new Map(changed.filter(({ draft }) => draft === undefined).map(({ name, value }) => [name, value])),
    drafts: changed.flatMap(({ draft }) => draft ?? []),
  };
}

export function showChanges(knobs: Knob[], changes: Changes): string {
  const shown = changes.map(([knob, value]) => {
    const { name, draft, start } = knobs[knob]!;
    return draft === undefined ? `${name} ${start} → ${value}` : `adopt ${draft}`;
  });
  return shown.join(', ') || 'the rules left as they are';
}
