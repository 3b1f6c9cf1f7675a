// Keeps a worker alive for a search.
import type { Input } from '../input/value.ts';
import {
  HANG,
  MAX_STEPS,
  type Batch,
  type Harvest,
  type ImportCall,
  type CallOutcome,
  type Site,
} from '../worker/protocol.ts';
import type { Answer, Channel, Launch } from './launch.ts';

const LOAD_MS = 60_000;
/** Past the worker's own limits, which cannot stop everything. */
const PATIENCE_MS = 3000;
/** What a call that killed its worker is charged. */
const RESTART_STEPS = 20_000_000;

interface RunOptions {
  until?: string;
  /** Multiplies the limit on steps. The limit on time is looser already, and grows less. */
  patience?: number;
}

export class Unloadable extends Error {}

export class LawProcess {
  limits: Pick<Batch, 'steps' | 'milliseconds'>;
  hasTarget = false;
  /** By callee, over all workers so far. */
  readonly importCalls = new Map<string, ImportCall>();
  /** By id, where the worker observes. */
  readonly sites = new Map<number, Site>();
  #focus: number[] = [];
  #isFocused = false;
  #interrupted = false;
  #launch: Launch;
  #onHarvest: (harvest: Harvest) => void;
  #child: Channel | undefined;
  #listener: ((answer: Answer) => void) | undefined;

  constructor(launch: Launch, limits: LawProcess['limits'], onHarvest: (harvest: Harvest) => void) {
    this.#launch = launch;
    this.limits = limits;
    this.#onHarvest = onHarvest;
  }

  /** One outcome for each input, in order, up to the deadline or the first failure with the signature `until`. */
  async run(inputs: Input[], deadline: number, { until, patience = 1 }: RunOptions = {}): Promise<CallOutcome[]> {
    if (!this.#child) await this.start();
    const steps = Math.min(MAX_STEPS, this.limits.steps * patience);
    const milliseconds = this.limits.milliseconds * Math.sqrt(patience);
    const focus = this.#isFocused ? undefined : this.#focus;
    this.#isFocused = true;
    this.#child?.send({ inputs, deadline, until, steps, milliseconds, focus });
    const longest = Math.min(4 * inputs.length * milliseconds, Math.max(0, deadline - Date.now()) + 4 * milliseconds);
    const answer = await this.#answer(longest + PATIENCE_MS);
    if (answer.kind === 'done') {
      for (const harvest of answer.harvests) this.#onHarvest(harvest);
      for (const site of answer.sites ?? []) this.sites.set(site[0], site);
      for (const { callee, isCertain, wasMade } of answer.importCalls) {
        const known = this.importCalls.get(callee);
        this.importCalls.set(callee, {
          callee,
          isCertain: known?.isCertain || isCertain,
          wasMade: known?.wasMade || wasMade,
        });
      }
      const outcomes = answer.outcomes.map((outcome) =>
        typeof outcome === 'number' ? { reached: outcome >= 0, steps: Math.max(0, outcome) } : outcome,
      );
      for (const { failure } of outcomes) {
        if (!failure) continue;
        failure.afterInterruption = this.#interrupted;
        this.#interrupted ||= /^(hang|exit)/.test(failure.signature);
      }
      return outcomes;
    }
    this.stop();
    const signature = answer.kind === 'died' ? answer.signature : HANG;
    if (inputs.length === 1) {
      return [{ reached: true, steps: RESTART_STEPS, failure: { signature, path: [], suspects: [] } }];
    }
    // Which input killed it is not known, so each goes alone.
    const outcomes: CallOutcome[] = [];
    for (const input of inputs) {
      outcomes.push(...(await this.run([input], Number.MAX_SAFE_INTEGER)));
      const last = outcomes.at(-1)!;
      if (last.steps === RESTART_STEPS || (last.failure && last.failure.signature === until)) break;
    }
    return outcomes;
  }

  /** Each later outcome says which of these sites it ran. */
  focusOn(sites: number[]): void {
    this.#focus = sites;
    this.#isFocused = false;
  }

  async start(): Promise<void> {
    const child: Channel = this.#launch((answer) => {
      if (this.#child !== child) return;
      if (answer.kind === 'died') this.#child = undefined;
      this.#listener?.(answer);
    });
    this.#child = child;
    this.#interrupted = this.#isFocused = false;
    const answer = await this.#answer(LOAD_MS);
    if (answer.kind === 'ready') {
      this.hasTarget = answer.hasTarget;
      return;
    }
    this.stop();
    if (answer.kind === 'unloadable') throw new Unloadable(answer.reason);
    const hung = answer.kind === 'died' && answer.signature === HANG;
    throw new Unloadable(hung ? 'It ran out of time or memory while loading.' : 'The process exited while loading it.');
  }

  stop(): void {
    this.#child?.kill();
    this.#child = undefined;
  }

  #answer(milliseconds: number): Promise<Answer> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.min(milliseconds, 2 ** 31 - 1), { kind: 'died', signature: HANG });
      this.#listener = (answer) => {
        clearTimeout(timer);
        resolve(answer);
      };
    });
  }
}
