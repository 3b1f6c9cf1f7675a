import { candidatesFor, complexity } from '../input/simpler.ts';
import type { Input } from '../input/value.ts';
import type { Failure, CallOutcome } from '../worker/protocol.ts';

export interface Failing {
  input: Input;
  failure: Failure;
}

export interface Shrinking {
  /** Runs inputs in order, up to the first that fails with the start's signature. No outcome means that time is up. */
  run(inputs: Input[]): Promise<CallOutcome[]>;
  /** Whether a candidate with the right signature fails for another reason all the same. */
  drifts(from: Failing, to: Failing): boolean;
  /** Whether an earlier shrink has been here, so that going on would only repeat it. */
  isKnown(input: Input): boolean;
  candidates?(input: Input): Iterable<Input>;
  complexity?(input: Input): number;
}

const CHUNK = 24;

/** Every step from the start to the simplest input that still fails in the same way. */
export async function shrink(start: Failing, shrinking: Shrinking): Promise<Failing[]> {
  const steps = [start];
  const costOf = (input: Input): number => shrinking.complexity?.(input) ?? complexity(input);
  const tried = new Set<string>();
  // After a success the pass goes on from the same position: the candidates before it have just failed.
  let resume = 0;
  for (;;) {
    const current = steps.at(-1)!;
    const limit = costOf(current.input) - 1e-9;
    const candidates = (shrinking.candidates ?? candidatesFor)(current.input)[Symbol.iterator]();
    const chunk: { input: Input; key: string; position: number }[] = [];
    let position = 0;
    let better: Failing | undefined;
    while (!better) {
      while (chunk.length < CHUNK) {
        const next = candidates.next();
        if (next.done) break;
        if (position++ < resume || costOf(next.value) >= limit) continue;
        const key = JSON.stringify(next.value);
        if (!tried.has(key)) chunk.push({ input: next.value, key, position: position - 1 });
        tried.add(key);
      }
      if (chunk.length === 0) break;
      const outcomes = await shrinking.run(chunk.map(({ input }) => input));
      if (outcomes.length === 0) return steps;
      const last = chunk.splice(0, outcomes.length).at(-1)!;
      const { failure, reached } = outcomes.at(-1)!;
      if (failure?.signature !== start.failure.signature || (!reached && start.failure.path.length > 0)) continue;
      if (shrinking.drifts(current, { input: last.input, failure })) continue;
      better = { input: last.input, failure };
      resume = Math.max(0, last.position - 2);
    }
    for (const { key } of chunk) tried.delete(key);
    if (better) steps.push(better);
    if (better ? shrinking.isKnown(better.input) : resume === 0) return steps;
    if (!better) resume = 0;
  }
}
