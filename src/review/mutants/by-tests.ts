// Tries the mutants against the change's tests, in the order in which the answers matter.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { plainCommand } from '../../suite/command-line.ts';
import type { Selection, Suite } from '../../suite/suite.ts';
import type { Side } from '../tests/side.ts';
import type { Lab } from './lab.ts';
import type { Log } from './log.ts';
import type { Mutant, SourceFile } from './mutant.ts';
import { nearTests } from './near-tests.ts';
import { replayableTests } from './replayable.ts';
import type { Results } from './results.ts';
import { permanent, switched, type Setting } from './rewrite.ts';
import { TestRuns, type TestsDid, type Trial } from './test-runs.ts';
import { PYTEST_PLUGIN, trace } from './trace.ts';

/** A suite that takes more than this share of the time is run in part first. */
const SLOW_SHARE = 1 / 5;

/** One way to try mutants. */
interface Way {
  run(group: Mutant[]): Promise<TestsDid>;
  /** Those that are likely to survive share a run. */
  isLikely(mutant: Mutant): boolean;
  /** What it means that the tests passed. */
  survived(group: Mutant[]): void;
}

export async function tryWithTests(lab: Lab, side: Side, results: Results, paths: string[]): Promise<void> {
  await new Attempt(lab, new TestRuns(lab, side), results).run(paths);
}

class Attempt {
  readonly #lab: Lab;
  readonly #tests: TestRuns;
  readonly #results: Results;

  constructor(lab: Lab, tests: TestRuns, results: Results) {
    this.#lab = lab;
    this.#tests = tests;
    this.#results = results;
  }

  async run(paths: string[]): Promise<void> {
    const [lab, tests, { plan }] = [this.#lab, this.#tests, this.#results];
    const near = nearTests(tests.passing, plan, paths, tests.side.sources);
    const isSlow = tests.ms > lab.msLeft * SLOW_SHARE && near.length > 0 && near.length < tests.passing.length;
    const stages: (Selection | undefined)[] = isSlow ? [{ tests: near, by: 'file' }, undefined] : [undefined];
    const mutants = plan.mutants.filter(({ file }) => file.language);
    if (mutants.length > 0 && (isSlow || tests.ms < lab.msLeft)) {
      const testFiles = new Set([...near, ...tests.passing].flatMap(({ file }) => file ?? []));
      const plugin = readFileSync(`${lab.runtime}/${PYTEST_PLUGIN}.py`);
      const pytests = tests.runs.filter(({ suite }) => suite.runner === 'pytest');
      const files = {
        ...(await replayableTests([...testFiles], tests.side.sources, lab)),
        ...Object.fromEntries(pytests.map(({ suite }) => [posix.join(suite.cwd, `${PYTEST_PLUGIN}.py`), plugin])),
        ...switched(mutants, lab.runtime),
      };
      const { once, adapt } = preparation(tests.runs.map(({ suite }) => suite));
      await lab.withFiles(files, once, async (staged) => {
        for (const selection of stages) await this.#withSwitches({ staged, adapt, selection }, mutants);
      });
    }
    // What is left cannot be switched, or be seen to be reached.
    if (tests.ms < lab.msLeft) await this.#work(this.#forGood(), plan.mutants);
  }

  async #withSwitches(trial: Trial, all: Mutant[]): Promise<void> {
    const [lab, tests, results] = [this.#lab, this.#tests, this.#results];
    const isWhole = trial.selection === undefined;
    if (this.#wanted(all).length === 0 || (isWhole && tests.ms > lab.msLeft)) return;
    const mutants = results.having('untried', all);
    this.#say();
    const log = await trace(lab, tests, results, trial, mutants);
    if (!log) return;
    const unreached = results.having('untried', mutants).filter(({ id }) => !log.hits.has(id));
    if (isWhole) results.set(unreached, { status: 'survived', isReached: false });
    const reached = mutants.filter(({ id }) => log.hits.has(id));
    // What survives some of the tests is no survivor yet.
    const way = this.#switching(trial, log);
    await this.#work(
      isWhole ? way : { ...way, survived: () => {} },
      isWhole ? reached : reached.filter((mutant) => !way.isLikely(mutant)),
      isWhole,
    );
  }

  /** First each unit until something in it is noticed, then the proof of those where nothing is, then the rest. */
  async #work(way: Way, mutants: Mutant[], confirms = true): Promise<void> {
    const results = this.#results;
    const left = new Set(mutants);
    const isDue = (mutant: Mutant): boolean => left.has(mutant) && results.of(mutant).status === 'untried';
    const settle = async (due: Mutant[]): Promise<void> => {
      for (const mutant of due) left.delete(mutant);
      const likely = due.filter((mutant) => way.isLikely(mutant));
      for (const group of [likely, ...due.filter((one) => !likely.includes(one)).map((one) => [one])])
        await this.#settle(way, group);
    };
    const next = (): Mutant[] => results.unguarded().flatMap((deciding) => deciding.find(isDue) ?? []);
    for (let due = next(); due.length > 0; due = next()) await settle(due);
    if (confirms) await this.#confirm();
    await settle(this.#wanted(mutants).filter(isDue));
  }

  /** A group that the tests notice is halved. One that they pass has survived, as far as it was reached. */
  async #settle(way: Way, group: Mutant[]): Promise<void> {
    if (group.length === 0) return;
    this.#say();
    const apart = group.filter((one, at) => !group.slice(0, at).some((other) => overlap(one, other)));
    const did = await way.run(apart);
    const hidden = did === 'passed' && apart.length > 1 ? this.#notReached(apart) : [];
    const isSettled = apart.length === 1 || (did === 'passed' && hidden.length < apart.length);
    if (!isSettled) for (const half of halves(apart)) await this.#settle(way, half);
    else if (did === 'passed') way.survived(apart.filter((one) => !hidden.includes(one)));
    else this.#results.set(apart, { status: did === 'failed' ? 'noticed' : 'discarded' });
    const later = group.filter((one) => !apart.includes(one) || (isSettled && hidden.includes(one)));
    await this.#settle(way, later);
  }

  #notReached(group: Mutant[]): Mutant[] {
    const { hits } = this.#lab.log();
    return group.filter(({ id }) => !hits.has(id));
  }

  #switching(traced: Trial, { hits, replays }: Log): Way {
    const [lab, tests] = [this.#lab, this.#tests];
    const run = async (group: Mutant[], selection: Selection | undefined): Promise<TestsDid> => {
      const trial = { ...traced, selection };
      lab.switchOn(group);
      const did = await tests.run(trial);
      if (did === 'passed' || did === 'stopped' || group.length > 1) return did;
      // The code has built already, so whatever went wrong is the mutant's doing.
      return selection === traced.selection || (await tests.passAlone(trial)) ? 'failed' : run(group, traced.selection);
    };
    return {
      run: (group) => run(group, tests.named(group.flatMap(({ id }) => [...(hits.get(id) ?? [])])) ?? traced.selection),
      isLikely: ({ id }) => replays.get(id)?.has('survived') === true,
      survived: (group) => this.#results.set(group, { status: 'survived' }),
    };
  }

  #forGood(): Way {
    const bearsRewriting = new Map<SourceFile, boolean>();
    return {
      run: async (group) => {
        const { file } = group[0] as Mutant;
        if (bearsRewriting.get(file) === false) return 'unbuilt';
        const did = await this.#runForGood(group);
        if (did === 'passed' || did === 'stopped' || !file.language || bearsRewriting.has(file)) return did;
        // A test that lints the source, or measures it, fails on any rewriting.
        bearsRewriting.set(file, (await this.#runForGood(group, () => 'never')) === 'passed');
        return bearsRewriting.get(file) ? did : 'unbuilt';
      },
      isLikely: () => false,
      survived: (group) => this.#results.set(group, { status: 'survived', isConfirmed: true }),
    };
  }

  #runForGood(group: Mutant[], setting?: Setting): Promise<TestsDid> {
    return this.#lab.withFiles(permanent(group, setting), [], (staged) => this.#tests.run({ staged }));
  }

  /**
   * Before anything is called unguarded, all the tests run on code that asks no runtime, and crashes where it was never
   * seen to run. That catches a test in a browser, or one that reads the source or a value that another test cached.
   */
  async #confirm(): Promise<void> {
    const results = this.#results;
    const mutants = results
      .unguarded()
      .filter((deciding) => results.having('survived', deciding).length === deciding.length)
      .flat()
      .filter((mutant) => !results.of(mutant).isConfirmed);
    if (mutants.length === 0 || this.#tests.ms > this.#lab.msLeft) return;
    this.#say();
    const did = await this.#runForGood(mutants, (mutant) =>
      results.of(mutant).isReached === false ? 'crash' : 'always',
    );
    results.set(mutants, did === 'passed' ? { isConfirmed: true } : { status: 'untried' });
    if (did !== 'passed')
      results.set(
        mutants.filter((one) => !results.of(one).isReached),
        { isReached: undefined },
      );
  }

  /** Those with no result, but for the spares that nothing needs. */
  #wanted(mutants: Mutant[]): Mutant[] {
    const needed = new Set(this.#results.unguarded().flat());
    return this.#results.having('untried', mutants).filter((mutant) => !mutant.isSpare || needed.has(mutant));
  }

  #say(): void {
    const left = this.#wanted(this.#results.plan.mutants).length;
    this.#lab.workspace.progress.status('Trying mutants of the changed lines', `${left} to go`);
  }
}

/** What a lone suite runs before its tests, and Go's compiler, need not be run for each mutant. */
function preparation(suites: Suite[]): { once: string[]; adapt: (suite: Suite) => Suite } {
  const isLone = suites.length === 1;
  const once = suites.flatMap((suite) => [
    ...(isLone && suite.prepare.length > 0 ? [plainCommand({ ...suite, program: ['true'], args: [] })] : []),
    ...(suite.runner === 'go'
      ? [`${plainCommand({ ...suite, prepare: [], args: [...suite.args, '-run', "'^$'"] })}; true`]
      : []),
  ]);
  return { once, adapt: (suite) => (isLone ? { ...suite, prepare: [] } : suite) };
}

/** The outer of two such mutants would hide the inner. */
const overlap = (one: Mutant, other: Mutant): boolean =>
  one.file === other.file && one.start < other.end && other.start < one.end;

function halves<T>(items: T[]): T[][] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}
