import type { Random } from '../../core/random.ts';
import { depthOf, replaceAt, sizeOf, slotsOf } from '../input/value.ts';
import type { Input, Slot, Value } from '../input/value.ts';
import type { Trace } from '../worker/protocol.ts';
import { anyChange, optionChange } from './choose-change.ts';
import { MAX_LENGTH, type Dictionary } from './dictionary.ts';
import { Settings } from './settings.ts';

/** Far below the depth at which honest recursion, in the target or the law, runs out of stack. */
const MAX_DEPTH = 120;
/** How often a change that has never fitted the law's domain, or is very dear, is still tried. */
const MIN_ACCEPTANCE = 0.04;

/** How often the arguments of several inputs are combined before they are changed. */
const CROSSING_SHARE = 0.12;
/** How often one argument starts as a copy of another, for laws that compare, merge or patch two values. */
const TWINNING_SHARE = 0.06;
/** How often a change to a value is also made wherever else that value stands. */
const ECHO_SHARE = 0.15;
/** How often the options and modes are drawn afresh, and how many inputs are made between two surveys of them. */
const REDRAWING = { share: 0.3, period: 1000 };
/** A change may cost this many times the usual work before it is tried less. */
const FAIR_WORK = 2;

export interface Parent {
  input: Input;
  slots: Slot[];
  trace: Trace;
}

export interface Pool {
  peek(): Parent;
  leaders(): Input[];
}

/** How often one kind of change, in one kind of place, gave an input that the law passed on to the target. */
interface Habit {
  tried: number;
  fitted: number;
  work: number;
}

export interface Mutant {
  input: Input;
  habits: Habit[];
}

/** Makes new inputs from old ones, and learns the law's domain from which of them reach the target. */
export class Mutator {
  #random: Random;
  #dictionary: Dictionary;
  #pool: Pool;
  #settings: Settings | undefined;
  #made = 0;
  #usualWork = 0;
  #habits = new Map<string, Habit>();

  constructor(random: Random, dictionary: Dictionary, pool: Pool) {
    this.#random = random;
    this.#dictionary = dictionary;
    this.#pool = pool;
  }

  mutate(parent: Parent): Mutant {
    const random = this.#random;
    const habits: Habit[] = [];
    let input = this.#recombine(parent.input);
    const isCrossed = input !== parent.input;
    let slots = isCrossed ? slotsOf(input) : parent.slots;
    let last: number[] | undefined;
    for (let left = input.length > 0 ? random.few(6) - Number(isCrossed && random.chance(0.4)) : 0; left > 0;) {
      // Bugs that need two things usually need them side by side.
      const near = last && random.chance(0.4) ? slots.filter(({ path }) => startsWith(path, last!)) : [];
      const argument = random.below(input.length);
      const own = slots.filter(({ path }) => path[0] === argument);
      const wantsOption = near.length === 0 && this.#settings?.holdsOptions(argument) && random.chance(0.4);
      const slot = wantsOption ? own[0]! : random.pick(near.length > 0 ? near : own);
      const donor = (): Slot[] => {
        const others = this.#pool.peek().slots.filter(({ path }) => path[0] === slot.path[0]);
        return others.length > 0 ? others : slots;
      };
      const source = { random, dictionary: this.#dictionary, slots, trace: parent.trace, donor };
      const [name, make] = (wantsOption ? optionChange : anyChange)(slot, source);
      const habit = this.#habit(`${slot.path[0]} ${Math.min(slot.path.length, 3)} ${slot.isKey} ${name}`);
      if (!random.chance(this.#acceptance(habit))) continue;
      const value = make();
      if (value === undefined) continue;
      let changed = replaceAt(input, slot.path, value);
      if (slots.length > 1 && random.chance(ECHO_SHARE)) changed = echo(changed, slots, slot, value);
      left--;
      if (sizeOf(changed) > MAX_LENGTH || depthOf(changed) > MAX_DEPTH) continue;
      input = changed;
      habits.push(habit);
      last = slot.isKey ? slot.path.slice(0, -1) : slot.path;
      if (left > 0) slots = slotsOf(input);
    }
    return { input, habits: isCrossed ? [] : habits };
  }

  /** Only a single change tells which change left the domain. */
  learn({ habits }: Mutant, fitted: boolean, work: number): void {
    this.#usualWork += (Math.min(work, 4 * this.#usualWork || work) - this.#usualWork) / (this.#usualWork ? 500 : 1);
    const [habit] = habits;
    if (!habit || habits.length > 1) return;
    habit.tried++;
    habit.work += work;
    if (fitted) habit.fitted++;
  }

  /** Changes whole arguments, or returns the very input. */
  #recombine(start: Input): Input {
    const random = this.#random;
    let input = start;
    if (this.#made++ % REDRAWING.period === 0) this.#settings = new Settings(this.#pool.leaders(), this.#dictionary);
    if (input.length > 1 && random.chance(CROSSING_SHARE)) {
      input = input.map((value, at) => (random.chance(0.5) ? value : (this.#pool.peek().input[at] ?? value)));
    } else if (input.length > 1 && random.chance(TWINNING_SHARE)) {
      const [at, twin] = [random.below(input.length), random.pick(input)];
      if (typeof twin === typeof input[at]) input = input.with(at, twin);
    }
    const settings = this.#settings;
    return settings && !settings.isEmpty && random.chance(REDRAWING.share) ? settings.redraw(input, random) : input;
  }

  #acceptance({ tried, fitted, work }: Habit): number {
    const affordable = work === 0 ? 1 : Math.min(1, (FAIR_WORK * this.#usualWork * (tried + 20)) / work);
    return Math.max(MIN_ACCEPTANCE, affordable) * Math.max(MIN_ACCEPTANCE, (fitted + 2) / (tried + 2));
  }

  #habit(key: string): Habit {
    const habit = this.#habits.get(key) ?? { tried: 0, fitted: 0, work: 0 };
    if (habit.tried === 0) this.#habits.set(key, habit);
    return habit;
  }
}

const startsWith = (path: number[], prefix: number[]): boolean => prefix.every((index, at) => path[at] === index);

/** Keeps two mentions of one name or number in step, whether as values of their own or inside longer texts. */
function echo(input: Input, slots: Slot[], { value: old, path: origin }: Slot, fresh: Value): Input {
  if (typeof old === 'object' || typeof old !== typeof fresh || slots.length > 100) return input;
  return slots.reduce((changed, { value, path }) => {
    if (path === origin) return changed;
    if (value === old) return replaceAt(changed, path, fresh);
    const isInside = typeof value === 'string' && typeof old === 'string' && old.length > 2 && value.includes(old);
    return isInside
      ? replaceAt(
          changed,
          path,
          value.replace(old, () => fresh as string),
        )
      : changed;
  }, input);
}
