// The two versions as one target: it runs a call on both, and knows which code and which words set them apart.
import { parseJson } from '../../core/json.ts';
import type { Input } from '../input/value.ts';
import { Dictionary } from '../mutate/dictionary.ts';
import type { CallOutcome, Harvest, Site } from '../worker/protocol.ts';
import type { Observation } from './call.ts';
import type { Seen } from './difference.ts';
import type { Side } from './side.ts';

export interface Compared {
  before: Seen;
  after: Seen;
  /** The changed sites that ran. One that only the base has is negative. */
  path: number[];
  /** Both sides' coverage, as one outcome. */
  outcome: CallOutcome;
}

const MIN_STEPS = 200_000;
const HEADROOM = 50;
const STEPS_PER_MS = 1500;
const HUNG: Seen = { ending: 'hung', facts: [] };
const KINDS_OF_WORD = ['texts', 'numbers', 'patterns', 'options', 'settings'] as const;

function seenIn({ result }: CallOutcome): Seen {
  const observation = parseJson(result ?? '') as Observation | undefined;
  return Array.isArray(observation?.facts) ? observation : HUNG;
}

export class Pair {
  readonly dictionary: Dictionary = new Dictionary();
  /** By id, as in `path`. */
  readonly changed: Map<number, Site> = new Map();
  /** How many calls were run on both sides. */
  compared = 0;
  #sides: [base: Side, change: Side];
  #words = [new Set<string>(), new Set<string>()] as const;
  #sitesKnown = 0;

  constructor(base: Side, change: Side) {
    this.#sides = [base, change];
  }

  async start(): Promise<void> {
    await Promise.all(this.#sides.map(({ worker }) => worker.start()));
  }

  /** In order, up to the deadline. */
  async run(
    shape: number,
    inputs: Input[],
    deadline: number,
    { patience, watches = true }: { patience?: number; watches?: boolean },
  ): Promise<Compared[]> {
    const calls = inputs.map((input) => [shape, watches, ...input]);
    const [olds = [], news = []] = await Promise.all(
      this.#sides.map(({ worker }) => worker.run(calls, deadline, { patience })),
    );
    this.#takeWords();
    this.#refocus();
    this.compared += Math.min(olds.length, news.length);
    return olds.slice(0, news.length).map((old, at): Compared => {
      const now = news[at]!;
      const after = seenIn(now);
      const features = (old.features ?? now.features) && [
        ...new Set([...(old.features ?? []), ...(now.features ?? [])]),
      ];
      const trace = (old.trace ?? now.trace) && {
        pairs: [...(now.trace?.pairs ?? []), ...(old.trace?.pairs ?? [])],
        texts: [...(now.trace?.texts ?? []), ...(old.trace?.texts ?? [])],
      };
      return {
        before: old.result === now.result ? after : seenIn(old),
        after,
        path: [...(now.focused ?? []), ...(old.focused ?? []).map((site) => -site)],
        outcome: { reached: true, steps: Math.max(old.steps, now.steps), features, trace },
      };
    });
  }

  /** A call is taken to hang past `HEADROOM` times the steps of the longest recorded one. Only its probe decides. */
  limit(steps: number): void {
    const most = Math.max(MIN_STEPS, HEADROOM * steps);
    for (const { worker } of this.#sides)
      worker.limits = { steps: most, milliseconds: Math.min(worker.limits.milliseconds, most / STEPS_PER_MS) };
  }

  /** A word that only one side has is what the change adds or removes. */
  #takeWords(): void {
    const taken = this.#sides.map(({ harvests }) => harvests.splice(0));
    const wordsOf = (harvest: Harvest, kind: (typeof KINDS_OF_WORD)[number]): unknown[] => harvest[kind] ?? [];
    const keyOf = (kind: string, word: unknown): string => `${kind} ${JSON.stringify(word)}`;
    for (const [side, harvests] of taken.entries()) {
      for (const harvest of harvests) {
        this.dictionary.add(harvest);
        for (const kind of KINDS_OF_WORD)
          for (const word of wordsOf(harvest, kind)) this.#words[side]?.add(keyOf(kind, word));
      }
    }
    for (const [side, harvests] of taken.entries()) {
      const other = this.#words[1 - side];
      for (const harvest of harvests) {
        const own = KINDS_OF_WORD.map((kind) => [
          kind,
          wordsOf(harvest, kind).filter((word) => !other?.has(keyOf(kind, word))),
        ]);
        this.dictionary.add(Object.fromEntries(own) as Harvest, true);
      }
    }
  }

  /** A module may load in the middle of a search. */
  #refocus(): void {
    const sites = this.#sides.map(({ worker }) => [...worker.sites.values()]);
    if (sites.flat().length === this.#sitesKnown) return;
    this.#sitesKnown = sites.flat().length;
    this.changed.clear();
    for (const [side, { worker }] of this.#sides.entries()) {
      const others = new Set(sites[1 - side]?.map(([, digest]) => digest));
      const own = sites[side]?.filter(([, digest]) => !others.has(digest)) ?? [];
      worker.focusOn(own.map(([id]) => id));
      for (const site of own) this.changed.set(side === 0 ? -site[0] : site[0], site);
    }
  }
}
