// Keeps a worker alive for a search. It is a process and not a thread: one allocation too large for V8 aborts every
// thread of its process, and would take the search with it.
import { fork, type ChildProcess } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Input } from '../input/value.ts';
import {
  HANG,
  MAX_STEPS,
  type Batch,
  type Harvest,
  type ImportCall,
  type CallOutcome,
  type WorkerMessage,
  type WorkerSetup,
} from '../worker/protocol.ts';

const HEAP_MEGABYTES = 512;
const LOAD_MS = 60_000;
/** Past the worker's own limits, which cannot stop everything. */
const PATIENCE_MS = 3000;
/** What a call that killed its worker is charged. */
const RESTART_STEPS = 20_000_000;

type Answer = WorkerMessage | { kind: 'died'; signature: string };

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
  #interrupted = false;
  #setup: WorkerSetup;
  #onHarvest: (harvest: Harvest) => void;
  #child: ChildProcess | undefined;
  #listener: ((answer: Answer) => void) | undefined;

  constructor(setup: WorkerSetup, limits: LawProcess['limits'], onHarvest: (harvest: Harvest) => void) {
    this.#setup = setup;
    this.limits = limits;
    this.#onHarvest = onHarvest;
  }

  /** One outcome for each input, in order, up to the deadline or the first failure with the signature `until`. */
  async run(inputs: Input[], deadline: number, { until, patience = 1 }: RunOptions = {}): Promise<CallOutcome[]> {
    if (!this.#child) await this.start();
    const steps = Math.min(MAX_STEPS, this.limits.steps * patience);
    const milliseconds = this.limits.milliseconds * Math.sqrt(patience);
    this.#child?.send({ inputs, deadline, until, steps, milliseconds } satisfies Batch);
    const longest = Math.min(4 * inputs.length * milliseconds, Math.max(0, deadline - Date.now()) + 4 * milliseconds);
    const answer = await this.#answer(longest + PATIENCE_MS);
    if (answer.kind === 'done') {
      for (const harvest of answer.harvests) this.#onHarvest(harvest);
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

  async start(): Promise<void> {
    const child = fork(fileURLToPath(new URL('law-worker.js', import.meta.url)), [JSON.stringify(this.#setup)], {
      execArgv: [`--max-old-space-size=${HEAP_MEGABYTES}`, '--min-semi-space-size=16'],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#child = child;
    this.#interrupted = false;
    child.on('error', () => {});
    child.on('message', (message: WorkerMessage | null) => {
      if (this.#child === child && message?.kind) this.#listener?.(message);
    });
    child.on('close', (code, signal) => {
      if (this.#child !== child) return;
      this.#child = undefined;
      this.#listener?.({ kind: 'died', signature: signal ? HANG : `exit ${code}` });
    });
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
    this.#child?.kill('SIGKILL');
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
