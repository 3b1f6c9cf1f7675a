import type { Harvest } from '../worker/protocol.ts';
import { samplerFor, type Sampler } from './pattern.ts';

/** Sizes past this are not built, whatever number the source holds. */
export const MAX_LENGTH = 70_000;
const MAX_POSITION = 5000;
/** How many times likelier a word is drawn once a call has run the code around it. */
const ACTIVE_COPIES = 6;
/** The same, for a word that a change adds or removes. */
const CHANGED_COPIES = 30;

/** The words of the target, from the code that has run so far. */
export class Dictionary {
  readonly texts: string[] = [];
  readonly numbers: number[] = [];
  /** The numbers that could be a limit on a length. */
  readonly sizes: number[] = [];
  /** Property names that the code reads, and those of them that look like options. */
  readonly names: string[] = [];
  readonly options: string[] = [];
  readonly samplers: Sampler[] = [];
  /** Values that the source gives a property or compares it with. */
  readonly valuesOf = new Map<string, (string | number | boolean)[]>();
  /** Types that JSON lacks, which the source expects of a property. */
  readonly typesOf = new Map<string, string[]>();
  /** What a change adds or removes. Any small number among them may be an index. */
  readonly changedTexts: string[] = [];
  readonly changedNumbers: number[] = [];
  readonly positions: number[] = [];
  #known = new Set<string>();

  add(harvest: Harvest, isChanged = false): void {
    const copies = isChanged ? CHANGED_COPIES : harvest.isIdle ? 1 : ACTIVE_COPIES;
    const fresh = <T>(kind: string, items: T[] = []): T[] =>
      items.filter((item) => {
        const key = `${kind} ${copies} ${JSON.stringify(item)}`;
        return !this.#known.has(key) && this.#known.add(key);
      });
    const addTo = <T>(list: T[], items: T[]): void => {
      for (let copy = 0; copy < copies; copy++) list.push(...items);
    };
    const numbers = fresh('number', harvest.numbers);
    const sizes = numbers.filter((number) => Number.isInteger(number) && number > 2 && number < MAX_LENGTH);
    const samplers = fresh('pattern', harvest.patterns).flatMap((literal) => samplerFor(literal) ?? []);
    const texts = fresh('text', harvest.texts);
    if (isChanged) {
      this.changedTexts.push(...texts);
      this.changedNumbers.push(...numbers);
      this.positions.push(...sizes.filter((size) => size <= MAX_POSITION));
    }
    addTo(this.texts, texts);
    addTo(this.names, fresh('name', harvest.names));
    addTo(this.options, fresh('option', harvest.options));
    addTo(this.numbers, numbers);
    addTo(this.sizes, sizes);
    addTo(this.samplers, samplers);
    for (const [name, type] of fresh('type', harvest.types)) {
      this.typesOf.set(name, [...(this.typesOf.get(name) ?? []), type]);
    }
    for (const [name, value] of fresh('setting', harvest.settings)) {
      this.valuesOf.set(name, [...(this.valuesOf.get(name) ?? []), value]);
    }
  }
}
