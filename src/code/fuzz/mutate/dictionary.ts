import type { Harvest } from '../worker/protocol.ts';
import { samplerFor, type Sampler } from './pattern.ts';

/** Sizes past this are not built, whatever number the source holds. */
export const MAX_LENGTH = 70_000;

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
  #known = new Set<string>();

  add(harvest: Harvest): void {
    const fresh = <T>(kind: string, items: T[] = []): T[] =>
      items.filter((item) => {
        const key = `${kind} ${JSON.stringify(item)}`;
        return !this.#known.has(key) && this.#known.add(key);
      });
    this.texts.push(...fresh('text', harvest.texts));
    this.names.push(...fresh('name', harvest.names));
    this.options.push(...fresh('option', harvest.options));
    for (const number of fresh('number', harvest.numbers)) {
      this.numbers.push(number);
      if (Number.isInteger(number) && number > 2 && number < MAX_LENGTH) this.sizes.push(number);
    }
    for (const literal of fresh('pattern', harvest.patterns)) {
      const sampler = samplerFor(literal);
      if (sampler) this.samplers.push(sampler);
    }
    for (const [name, value] of fresh('setting', harvest.settings)) {
      this.valuesOf.set(name, [...(this.valuesOf.get(name) ?? []), value]);
    }
  }
}
