// One shape of call, as a target of the search. A difference between the versions is its failure.
import type { Runner } from '../engine/campaign.ts';
import type { Input } from '../input/value.ts';
import { HANG, type CallOutcome } from '../worker/protocol.ts';
import type { Shape } from './call.ts';
import { differenceOf, directionOf, type Kind } from './difference.ts';
import type { Domain } from './domain.ts';
import type { Compared, Pair } from './pair.ts';

/** Errors that mean a slip. A new function may well leave bad input to `int()`, a table or `JSON.parse`. */
const SLIP = /^(Type|Reference|Index|Attribute|UnboundLocal|Name|ZeroDivision|Recursion)Error$|^StopIteration$/;
const OUT_OF_ROOM = /call stack|recursion depth|Invalid (string|array) length|MemoryError|too large/i;

/** For each changed site, how many of the calls that ran it showed a difference, and how many did not. */
export type Tally = Map<number, { differed: number; agreed: number }>;

export class Subject implements Runner {
  /** Set once the recorded calls have been run. Without it, every input is. */
  domain: Domain | undefined;
  /** Calls that tried to have an effect. */
  effects = 0;
  readonly shape: Shape;
  readonly index: number;
  #pair: Pair;
  #tally: Tally;
  #readsClock = false;

  constructor(pair: Pair, tally: Tally, shape: Shape, index: number) {
    this.#pair = pair;
    this.#tally = tally;
    this.shape = shape;
    this.index = index;
  }

  async compare(
    inputs: Input[],
    deadline: number,
    options: { patience?: number; watches?: boolean } = {},
  ): Promise<Compared[]> {
    const results = inputs.length > 0 ? await this.#pair.run(this.index, inputs, deadline, options) : [];
    this.#readsClock ||= results.some(({ before, after }) => before.isUnsteady ?? after.isUnsteady);
    return results;
  }

  kindOf(input: Input, { before, after }: Compared): Kind | undefined {
    const isNewCrash =
      before.ending === 'missing' &&
      after.ending === 'crashed' &&
      (SLIP.test(after.facts[0]?.[1] ?? '') || OUT_OF_ROOM.test(after.message ?? ''));
    const kind = isNewCrash ? 'crash' : differenceOf(before, after);
    if (isNewCrash && this.domain?.fit(input) === 'loose') return undefined;
    const isAboutSize =
      kind === 'hang' || (kind === 'crash' && OUT_OF_ROOM.test(`${after.facts[0]?.[1]} ${after.message}`));
    return isAboutSize && this.domain && !this.domain.isNear(input) ? undefined : kind;
  }

  outcomeOf(input: Input, compared: Compared): CallOutcome {
    const { before, after, path, outcome } = compared;
    const kind = this.kindOf(input, compared);
    if (after.ending === 'effects') this.effects++;
    let rarity = 0;
    for (const site of path) {
      const counts = this.#tally.get(site) ?? { differed: 0, agreed: 0 };
      this.#tally.set(site, counts);
      counts[kind ? 'differed' : 'agreed']++;
      rarity = Math.max(rarity, 1 - (counts.agreed + counts.differed) / (this.#pair.compared + 1));
    }
    // Input that the base turns away, and input that never meets the change, are less worth varying.
    const isTaken = (before.ending === 'missing' ? after : before).ending === 'returned';
    const worth = (isTaken ? 1 : 0.3) * (path.length > 0 ? 2 + 4 * rarity : 1);
    if (!kind) return { ...outcome, worth };
    // Where the stack runs out is chance.
    const place = OUT_OF_ROOM.test(after.message ?? '') ? '' : (after.place ?? '');
    const signature = kind === 'hang' ? HANG : `${kind} ${place}\n${before.ending} ${directionOf(before, after)}`;
    return { ...outcome, worth, failure: { signature, path, suspects: [], byTarget: true } };
  }

  async run(
    inputs: Input[],
    deadline: number,
    { until, patience }: { until?: string; patience?: number } = {},
  ): Promise<CallOutcome[]> {
    const admitted = new Set(inputs.filter((input) => this.domain?.fit(input) !== 'outside'));
    const results = await this.compare(
      inputs.filter((input) => admitted.has(input)),
      deadline,
      { patience, watches: this.#readsClock },
    );
    const outcomes: CallOutcome[] = [];
    let next = 0;
    for (const input of inputs) {
      const compared = admitted.has(input) ? results[next++] : 'outside';
      if (!compared) break;
      outcomes.push(compared === 'outside' ? { reached: false, steps: 0 } : this.outcomeOf(input, compared));
      if (until !== undefined && outcomes.at(-1)?.failure?.signature === until) break;
    }
    return outcomes;
  }
}
