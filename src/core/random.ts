/** A seeded generator (sfc32). Every choice of a search comes from one, which makes the search repeatable. */
export class Random {
  #state: Uint32Array;

  constructor(seed: number) {
    this.#state = Uint32Array.of(0x9e3779b9, seed >>> 0, Math.floor(seed / 2 ** 32), 1);
    for (let round = 0; round < 16; round++) this.fraction();
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    const state = this.#state;
    const sum = (state[0]! + state[1]! + state[3]!) >>> 0;
    state[3]!++;
    state[0] = state[1]! ^ (state[1]! >>> 9);
    state[1] = state[2]! + (state[2]! << 3);
    state[2] = ((state[2]! << 21) | (state[2]! >>> 11)) + sum;
    return sum / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  /** Both ends included. */
  between(low: number, high: number): number {
    return low + this.below(high - low + 1);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** `items` must not be empty. */
  pick<T>(items: ArrayLike<T>): T {
    return items[this.below(items.length)]!;
  }

  /** Picks by the weight that leads each row. */
  weighted<T extends readonly [number, ...unknown[]]>(rows: readonly T[]): T {
    let left = this.fraction() * rows.reduce((sum, row) => sum + row[0], 0);
    return rows.find((row) => (left -= row[0]) < 0) ?? rows[0]!;
  }

  /** At least 1, and usually small. */
  few(limit: number): number {
    let amount = 1;
    while (amount < limit && this.chance(0.5)) amount++;
    return amount;
  }
}
