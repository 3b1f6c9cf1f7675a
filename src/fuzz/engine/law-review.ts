// What a search shows about the law itself: that it has a slip, gives no verdict, or never gets to its target.
import { count, listed, oneLine } from '../../core/text.ts';
import { sizeOf, type Input } from '../input/value.ts';
import type { CallOutcome } from '../worker/protocol.ts';
import type { LawJob, Report } from './job.ts';
import { languageOf, type LawLanguage } from './language.ts';
import type { LawProcess } from './law-process.ts';

type Shortfalls = Report<never>['shortfalls'];

const smaller = (kept: Input | undefined, input: Input): Input =>
  kept && sizeOf(kept) <= sizeOf(input) ? kept : input;

export class LawReview {
  /** Whether any call has run code outside the law's file. */
  reachesTarget = false;
  /** An input on which the law itself threw, before it called the target. */
  misfit: Input | undefined;
  #job: LawJob;
  #language: LawLanguage;
  #examplesReach = false;
  #mistake: { input: Input; error: string } | undefined;
  /** Inputs that gave `false`. Before the target is called, that only turns the input away. */
  #falseAfter: Input | undefined;
  #falseBefore: Input | undefined;

  constructor(job: LawJob) {
    this.#job = job;
    this.#language = languageOf(job.file);
  }

  see(input: Input, { reached, mistake, returnedFalse }: CallOutcome, isExample = false): void {
    this.reachesTarget ||= reached;
    this.#examplesReach ||= reached && isExample;
    if (mistake) this.#mistake ??= { input, error: mistake };
    if (!returnedFalse) return;
    if (reached || isExample) this.#falseAfter = smaller(this.#falseAfter, input);
    else this.#falseBefore = smaller(this.#falseBefore, input);
  }

  /** Why the law cannot be trusted as it is written. */
  get fault(): string | undefined {
    if (this.#mistake) {
      const { input, error } = this.#mistake;
      return `The law has a mistake of its own. ${this.#show(input)} ${this.#language.throws} in ${this.#job.file}: ${oneLine(error)}`;
    }
    const input = this.#falseAfter ?? (this.reachesTarget ? undefined : this.#falseBefore);
    return (
      input &&
      `${this.#show(input)} returns false, which could mean a broken rule or input outside its domain. ` +
        this.#language.falseAdvice
    );
  }

  shortfalls(worker: LawProcess, tries: number): Shortfalls {
    const shortfalls: Shortfalls = [];
    const note = (blocker: string, blocking = false): number => shortfalls.push({ blocker, blocking });
    if (this.fault) note(this.fault, true);
    if (this.misfit) {
      const call = this.#show(this.misfit);
      note(
        `The law ${this.#language.throws} before it calls the target on ${call}. Such inputs were skipped: return early on them.`,
      );
    }
    const calls = [...worker.importCalls.values()];
    const unmade = calls.filter(({ wasMade }) => !wasMade);
    const never = (what: string): string =>
      `In ${count(tries, 'try', 'tries')} the law never called ${what}. Check its guards, and that the examples are in its domain.`;
    if (!this.reachesTarget && unmade.length === calls.length && (worker.hasTarget || calls.length > 0)) {
      note(never('the code that it imports'), true);
    } else if (unmade.length > 0) {
      const callees = unmade.map(({ callee }) => callee);
      note(
        never(listed(callees, 5)),
        unmade.some(({ isCertain }) => isCertain),
      );
    } else if (!this.reachesTarget) {
      note(`The law calls no ${this.#language.name} outside ${this.#job.file}, so the search had no guidance.`);
    } else if (!this.#examplesReach) {
      note(
        'The law turns away every example, so the search had to find its domain by chance. Give one that it accepts. ' +
          'For values that JSON lacks, use !!bigint, !!binary, !!timestamp, !!set or !!omap.',
      );
    }
    return shortfalls;
  }

  #show(input: Input): string {
    return oneLine(this.#language.printCall(this.#job.name, input));
  }
}
