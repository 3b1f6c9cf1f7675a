// Runs the state machine against the world: take a step, write what happened to the journal, take the next.
import { ProofhouseError } from '../core/errors.ts';
import type { Usage } from '../core/turn.ts';
import { editedSinceTry } from './changes.ts';
import type { JournalEntry, Event, Cast, Limits } from './events.ts';
import { journalWriter } from './journal.ts';
import { advance, begin, type Position } from './machine.ts';
import { runDir } from './runs.ts';
import { changedSinceSeal } from './seal.ts';
import type { Session } from './session.ts';
import type { Start, State } from './state.ts';
import { perform } from './steps.ts';
import { secondsLeft } from './stop-rules.ts';
import { closeTurn, openTurn, takeTurn } from './turns.ts';

export interface Surroundings {
  /** The run's parts, with all their processes tied to this signal. */
  open: (signal: AbortSignal) => Session;
  interrupt: AbortSignal;
  observe: (before: State, after: Position) => void;
}

/** A run in the hands of this process, which holds the tree's lock. */
export class Driver {
  position: Position;
  /** For cleaning up, which neither Ctrl-C nor the time limit may cut short. */
  readonly steady: Session;
  readonly #surroundings: Surroundings;
  readonly #append: (entry: JournalEntry) => void;
  #lastEntry = performance.now();

  constructor(position: Position, surroundings: Surroundings) {
    this.position = position;
    this.#surroundings = surroundings;
    this.steady = surroundings.open(new AbortController().signal);
    this.#append = journalWriter(runDir(position.state.start.run));
  }

  static start(start: Start, surroundings: Surroundings): Driver {
    const driver = new Driver(begin(start), surroundings);
    driver.commit({ type: 'started', start });
    return driver;
  }

  commit(event: Event): void {
    const seconds = Math.round(performance.now() - this.#lastEntry) / 1000;
    this.#lastEntry = performance.now();
    const line = JSON.stringify({ format: 1, at: new Date().toISOString(), seconds, ...event });
    // The state is built from the line as it is stored, so a resumed run sees exactly what this one saw.
    const entry = JSON.parse(line) as JournalEntry;
    this.#append(entry);
    const before = this.position.state;
    this.position = advance(before, entry);
    this.#surroundings.observe(before, this.position);
  }

  /** Goes on after an interruption. A person may have worked since, so nothing that changed meanwhile is put back. */
  async resume(limits: Limits, cast: Cast | undefined): Promise<void> {
    const { state } = this.position;
    const { open } = state.turn;
    const edited = await editedSinceTry(this.steady, state);
    const policy = open && !state.start.purpose ? changedSinceSeal(this.steady) : [];
    const closed = open && (await closeTurn(this.steady, state, open, { kind: 'interrupted' }, undefined, true));
    this.commit({ type: 'resumed', limits, cast, edited, policy, closed });
  }

  /** Ends a turn that its agent did not finish. */
  async #cutTurn(usage?: Usage): Promise<void> {
    const { state } = this.position;
    if (state.turn.open)
      this.commit(await closeTurn(this.steady, state, state.turn.open, { kind: 'interrupted' }, usage));
  }

  /** Goes on until the run has ended or waits for `submit`. Ctrl-C rejects, and leaves a run that resumes. */
  async run(): Promise<Position> {
    const { interrupt, open } = this.#surroundings;
    const left = secondsLeft(this.position.state) * 1000;
    const deadline = left < 2 ** 31 ? AbortSignal.timeout(Math.max(Math.ceil(left), 0)) : new AbortController().signal;
    const session = open(AbortSignal.any([interrupt, deadline]));
    for (;;) {
      const { state, step } = this.position;
      if (step.do === 'wait' || step.do === 'nothing') return this.position;
      if (step.do === 'undo' || step.do === 'conclude' || step.do === 'finish') {
        this.commit(await perform(this.steady, state, step));
        continue;
      }
      let usage: Usage | undefined;
      try {
        interrupt.throwIfAborted();
        const { open: turn } = state.turn;
        const event =
          step.do !== 'turn'
            ? await perform(session, state, step)
            : turn
              ? await takeTurn(session, state, step, turn, (spent) => (usage = spent))
              : await openTurn(session, state, step);
        // What ran while it was being ended is no result.
        if (step.do !== 'turn') session.project.signal.throwIfAborted();
        this.commit(event);
      } catch (error) {
        await this.#cutTurn(usage);
        if (interrupt.aborted) throw error;
        if (deadline.aborted) this.commit({ type: 'expired' });
        else if (error instanceof ProofhouseError && !state.start.purpose)
          this.commit({ type: 'faulted', reason: error.message, fix: error.hint });
        else throw error;
      }
    }
  }
}
