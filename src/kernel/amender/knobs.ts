// What the amender may change: a parameter with a range, and whether a draft is adopted.
import { listed } from '../../core/text.ts';
import { proseIn } from '../language/articles.ts';
import type { Action, Expr, Kernel, Requirement, Value } from '../language/model.ts';
import type { Amendment } from './rewrite.ts';

/** A range with more values than this is sampled, and the value that works is then narrowed down. */
const MAX_VALUES = 128;

export interface Knob {
  /** The parameter's name, or `draft ID`. */
  name: string;
  draft?: string;
  /** The articles that the draft takes out. */
  replaces?: string[];
  /** Where the parameter has a list of values, the knob's numbers are places in it. */
  choices?: Value[];
  start: number;
  /** The other values to try. */
  values: number[];
  sampled: boolean;
}

/** The knobs that differ from the start, each with its value, in the file's order. */
export type Changes = readonly (readonly [knob: number, value: number])[];

export function knobsOf(kernel: Kernel): Knob[] {
  const tunable = [...kernel.params].flatMap(([name, { value, range }]): Knob[] => {
    if (Array.isArray(range)) {
      const start = range.indexOf(value);
      const values = [...range.keys()].filter((at) => at !== start);
      return values.length > 0 ? [{ name, choices: range, start, values, sampled: false }] : [];
    }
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
  const idle = proseIn(kernel, 'drafts').filter((id) => !kernel.replaces.has(id));
  const adoptable = [...kernel.drafts.keys()]
    .filter((id) => !idle.includes(id))
    .map((id) => ({
      name: `draft ${id}`,
      draft: id,
      replaces: kernel.replaces.get(id),
      start: 0,
      values: [1],
      sampled: false,
    }));
  return [...tunable, ...adoptable];
}

/** The kernel with every draft in force, but only while its knob is on. One kernel then serves for all amendments. */
export function withSwitches(kernel: Kernel): Kernel {
  const isOn = (draft: string): Expr => ({ op: 'param', name: `draft ${draft}`, args: [] });
  const waived = (when: Expr, { article, require }: Requirement): Requirement => ({
    article,
    require: { op: '||', args: [when, require] },
  });
  const untilReplaced = (requirement: Requirement): Requirement =>
    [...kernel.replaces].reduce(
      (rest, [draft, old]) => (old.includes(rest.article) ? waived(isOn(draft), rest) : rest),
      requirement,
    );
  const onceAdopted = (draft: Requirement): Requirement => waived({ op: '!', args: [isOn(draft.article)] }, draft);
  const actions = [...kernel.actions].map(([name, action]): [string, Action] => [
    name,
    { ...action, articles: [...action.articles.map(untilReplaced), ...action.drafts.map(onceAdopted)] },
  ]);
  return { ...kernel, actions: new Map(actions) };
}

export function valueOf(knobs: Knob[], changes: Changes, knob: number): number {
  return changes.find(([changed]) => changed === knob)?.[1] ?? knobs[knob]!.start;
}

/** What a knob's number stands for. */
export const settingOf = ({ choices }: Knob, value: number): Value => choices?.[value] ?? value;

export function amendmentOf(knobs: Knob[], changes: Changes, version: string): Amendment {
  const changed = changes.map(([knob, value]) => ({ ...knobs[knob]!, value: settingOf(knobs[knob]!, value) }));
  return {
    version,
    params: new Map(changed.filter(({ draft }) => draft === undefined).map(({ name, value }) => [name, value])),
    drafts: changed.flatMap(({ draft }) => draft ?? []),
    repealed: [...new Set(changed.flatMap(({ replaces }) => replaces ?? []))],
  };
}

export function showChanges(knobs: Knob[], changes: Changes): string {
  const shown = changes.map(([knob, value]) => {
    const { name, draft, replaces, start } = knobs[knob]!;
    if (draft !== undefined) return `adopt ${draft}${replaces ? ` in place of ${listed(replaces)}` : ''}`;
    return `${name} ${settingOf(knobs[knob]!, start)} → ${settingOf(knobs[knob]!, value)}`;
  });
  return shown.join(', ') || 'the rules left as they are';
}
