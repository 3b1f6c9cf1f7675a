// Shrinks toward what callers pass, and not only toward what is short. `.a` is a likelier domain name than `.`, so a
// difference there is less expected, and likelier to be one that a user meets.
import type { Simplicity } from '../engine/simplicity.ts';
import { ingredientsOf } from '../input/ingredients.ts';
import { candidatesFor, complexity } from '../input/simpler.ts';
import { isGroup, isRecord, replaceAt, slotsOf, type Input, type Value } from '../input/value.ts';

/** What a pair of neighbours costs that no recorded text had. One more character costs 2. */
const COST = { plain: 3, sign: 4, blank: 5, other: 6 };
const MAX_READ = 300;

/** Letters of one case are alike, and so are digits. */
export function skeletonOf(text: string): string[] {
  const sample = text.length > MAX_READ ? text.slice(0, MAX_READ / 2) + text.slice(-MAX_READ / 2) : text;
  return [
    'start',
    ...sample
      .replace(/[a-z]/g, 'a')
      .replace(/[A-Z]/g, 'A')
      .replace(/\d/g, '1')
      .replace(/[^\0-\x7f]/gu, 'é')
      .split(''),
    'end',
  ];
}

/** A place is an argument, and the nearest key above the text. */
function visitTexts(input: Input, see: (text: string, place: string) => void): void {
  const visit = (value: Value, place: string): void => {
    if (typeof value === 'string') see(value, place);
    if (!isGroup(value)) return;
    for (const [at, item] of value.items.entries()) {
      if (!isRecord(value)) visit(item, place);
      else if (at % 2 === 1) visit(item, `${parseInt(place)}.${value.items[at - 1] as string}`);
    }
  };
  for (const [at, value] of input.entries()) visit(value, String(at));
}

export class Familiar implements Simplicity {
  #pairs = new Set<string>();
  #chars = new Set<string>();
  #recorded: Input[];

  /** `recorded` are calls on which the versions agree. */
  constructor(recorded: Input[]) {
    this.#recorded = recorded.toSorted((a, b) => complexity(a) - complexity(b)).slice(0, 3);
    for (const input of recorded) {
      visitTexts(input, (text, place) => {
        const chars = skeletonOf(text);
        for (const char of chars) this.#chars.add(`${place} ${char}`);
        for (let at = 1; at < chars.length; at++) this.#pairs.add(`${place} ${chars[at - 1]}→${chars[at]}`);
      });
    }
  }

  /** The pairs of neighbours that no recorded text had at that place, and what each costs. */
  surprises(input: Input): Map<string, number> {
    const found = new Map<string, number>();
    visitTexts(input, (text, place) => {
      const costOf = (char: string): number => {
        if (/^[\da-z]/i.test(char) || this.#chars.has(`${place} ${char}`)) return COST.plain;
        return /[!-~]/.test(char) ? COST.sign : /\s/.test(char) ? COST.blank : COST.other;
      };
      const chars = skeletonOf(text);
      for (let at = 1; at < chars.length; at++) {
        const pair = `${place} ${chars[at - 1]}→${chars[at]}`;
        if (!this.#pairs.has(pair)) found.set(pair, Math.max(costOf(chars[at - 1]!), costOf(chars[at]!)));
      }
    });
    return found;
  }

  surprise(input: Input): number {
    return [...this.surprises(input).values()].reduce((sum, cost) => sum + cost, 0);
  }

  complexity(input: Input): number {
    return complexity(input) + this.surprise(input);
  }

  ingredients(input: Input): Set<string> {
    return new Set([...ingredientsOf(input), ...this.surprises(input).keys()]);
  }

  *candidates(input: Input): Generator<Input> {
    for (const recorded of this.#recorded) for (const [at, value] of recorded.entries()) yield input.with(at, value);
    yield* candidatesFor(input);
    for (const { value, path, isKey } of slotsOf(input)) {
      if (typeof value !== 'string' || isKey || value.length > 12) continue;
      // Where any sign or any capital will do, every failure ends with the same one.
      for (const char of new Set(value.match(/[^a-z\d!]/giu)))
        for (const plain of 'A!') yield replaceAt(input, path, value.replaceAll(char, plain));
      for (let at = 0; at <= value.length; at++)
        yield replaceAt(input, path, `${value.slice(0, at)}a${value.slice(at)}`);
    }
  }
}
