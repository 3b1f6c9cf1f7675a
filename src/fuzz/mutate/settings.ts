// The options and modes of a law's arguments. Coverage keeps one input for each of them and none for a pair, so
// bugs between two options would stay hidden unless they were drawn together, apart from the data.
import type { Random } from '../../core/random.ts';
import { isGroup, isRecord, type Group, type Input, type Value } from '../input/value.ts';
import type { Dictionary } from './dictionary.ts';

/** An argument with more distinct values than this is data, and not a mode. */
const MAX_MODES = 12;
/** How many of the options one draw sets. Some options switch most of the code off, so few is tried as well as many. */
const DENSITIES = [0.15, 0.3, 0.5, 0.8];

type Choices = Map<string, Value>;

const recordOf = (value: Value | undefined): Group | undefined =>
  value !== undefined && isGroup(value) && isRecord(value) ? value : undefined;

function membersOf({ items }: Group): [string, Value][] {
  return items.flatMap((key, at): [string, Value][] => (at % 2 === 0 ? [[key as string, items[at + 1] ?? null]] : []));
}

/** A first argument is mostly data, whose keys may be names of options by chance. */
function looksLikeOptions(value: Value, argument: number, known: Set<string>): boolean {
  const record = recordOf(value);
  if (!record) return false;
  const members = membersOf(record);
  const options = members.filter(([name, item]) => known.has(name) || (argument > 0 && typeof item === 'boolean'));
  return argument > 0 ? options.length * 2 >= members.length : options.length * 2 > members.length;
}

export class Settings {
  /** For each argument. */
  #modes: Value[][] = [];
  /** `undefined` for an argument that is not an object of options. */
  #options: ([name: string, values: Value[]][] | undefined)[] = [];

  /** `inputs` are the examples, and those that reach a branch of their own. */
  constructor(inputs: Input[], dictionary: Dictionary) {
    const [known, read] = [new Set(dictionary.options), new Set(dictionary.names)];
    const [example = []] = inputs;
    for (const [at, given] of example.entries()) {
      const modes: Choices = new Map();
      const options = new Map<string, Choices>();
      for (const value of inputs.map((input) => input[at] ?? null)) {
        const record = recordOf(value);
        if (modes.size <= MAX_MODES) modes.set(JSON.stringify(value), value);
        for (const [name, item] of record ? membersOf(record) : []) {
          if (!read.has(name)) continue;
          const choices = options.get(name) ?? new Map<string, Value>();
          for (const choice of typeof item === 'boolean' ? [true, false] : [item]) {
            choices.set(JSON.stringify(choice), choice);
          }
          options.set(name, choices);
        }
      }
      const isMode = modes.size > 1 && modes.size <= MAX_MODES && ![...modes.values()].some(isGroup);
      this.#modes.push(isMode && example.length > 1 ? [...modes.values()] : []);
      const isOptions = looksLikeOptions(given, at, known);
      this.#options.push(isOptions ? Array.from(options, ([name, all]) => [name, [...all.values()]]) : undefined);
    }
  }

  get isEmpty(): boolean {
    return [...this.#modes, ...this.#options].every((choices) => !choices?.length);
  }

  holdsOptions(argument: number): boolean {
    return this.#options[argument] !== undefined;
  }

  /** The same data under other settings. */
  redraw(input: Input, random: Random): Input {
    return input.map((value, at) => {
      const [modes = [], options = []] = [this.#modes[at], this.#options[at]];
      if (modes.length > 0) return random.chance(0.6) ? random.pick(modes) : value;
      const record = recordOf(value);
      if (!record || options.length === 0) return value;
      const density = random.pick(DENSITIES);
      const members = new Map(membersOf(record));
      for (const [name, values] of options) if (random.chance(density)) members.set(name, random.pick(values));
      return { kind: record.kind, items: [...members].flatMap((member) => member) };
    });
  }
}
