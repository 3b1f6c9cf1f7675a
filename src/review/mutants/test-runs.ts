// Runs of the change's tests on rewritten code, each compared with what they did on the change itself.
import { remember } from '../../core/memo.ts';
import { runSuite, type Ran } from '../../suite/run-suite.ts';
import { isWhole, keyOf, type Selection, type Suite, type TestResult } from '../../suite/suite.ts';
import type { Ready } from '../../workspace/stage/stage.ts';
import { parentOf } from '../../workspace/versions/manifest.ts';
import { hasFailed, hasPassed, type Side } from '../tests/side.ts';
import type { Lab } from './lab.ts';

/** A run that takes this many times what the tests took on the change, and a little more, is taken to hang. */
const HANG = { factor: 3, slackMs: 3000 };
const MAX_OUTPUT = 32 * 2 ** 20;
/** Output goes to files, which may not fill the machine's memory. One that is too long is printed, and so stops the run. */
const LIMIT_OUTPUT = [
  `ulimit -f ${(8 * MAX_OUTPUT) / 512}`,
  `trap 'find "$proofhouse_dir" -type f -size +${MAX_OUTPUT}c -exec cat {} +' EXIT`,
];
/** Below this, picking tests by name saves less than the control of each new selection costs. */
const SLOW_MS = 5000;
const MAX_NAMED = 40;
const DOES_NOT_COMPILE =
  /\b(Syntax|Indentation)Error|\berror(\[E\d+\]| [CT]S\d+|:)|could not compile|COMPILATION ERROR|undefined reference|(parse|syntax) error|Transform failed/;

/** `stopped`: it hung, flooded or could not be run. */
export type TestsDid = 'passed' | 'failed' | 'unbuilt' | 'stopped';

export interface Trial {
  staged: Ready;
  /** All of them, where it is absent. */
  selection?: Selection;
  /** Changes how a suite is started. */
  adapt?: (suite: Suite) => Suite;
  /** For a run that is watched in another way, and goes on after a failure. */
  watched?: AbortSignal;
}

export class TestRuns {
  readonly side: Side;
  /** The suites in which something passed. A linter is no test. */
  readonly runs: Ran[];
  readonly passing: TestResult[];
  /** What they took on the change. */
  readonly ms: number;
  readonly #lab: Lab;
  readonly #controls = new Map<string, Promise<TestsDid>>();

  constructor(lab: Lab, side: Side) {
    this.#lab = lab;
    this.side = side;
    this.runs = passingRuns(side);
    this.passing = this.runs.flatMap(({ tests }) => tests.filter(hasPassed));
    this.ms = this.runs.reduce((sum, { ms }) => sum + ms, 0);
  }

  async run({ staged, selection, adapt = (suite) => suite, watched }: Trial): Promise<TestsDid> {
    const { workspace, version, signal } = this.#lab;
    for (const known of this.runs) {
      const tests = selection?.tests.filter(({ suite }) => suite === keyOf(known.suite));
      if (tests?.length === 0) continue;
      const failing = new Set(known.tests.filter(hasFailed).map(({ id }) => id));
      const ran = await runSuite(workspace, version, adapt({ ...known.suite, bails: !watched && failing.size === 0 }), {
        box: staged.box,
        signal: watched ?? signal,
        timeoutMs: (watched ? 10 : 1) * (HANG.factor * known.ms + HANG.slackMs),
        maxOutput: MAX_OUTPUT,
        first: LIMIT_OUTPUT,
        selection: selection && tests && { ...selection, tests },
      });
      if (ran.kind !== 'ran' || ran.stopped) return 'stopped';
      const failures = ran.tests.filter((test) => hasFailed(test) && !failing.has(test.id));
      if (failures.length > 0) return failures.every((test) => isUnbuilt(test, ran.suite)) ? 'unbuilt' : 'failed';
      if (!ran.tests.some(hasPassed)) return 'stopped';
    }
    return 'passed';
  }

  /** Whether these tests pass with no mutant on. Some need others to have run before them. */
  async passAlone(trial: Trial): Promise<boolean> {
    const key = trial.selection?.tests.map(({ id }) => id).join('\n') ?? '';
    const control = (): Promise<TestsDid> => {
      this.#lab.switchOn([]);
      return this.run(trial);
    };
    return key === '' || (await remember(this.#controls, key, control)) === 'passed';
  }

  /** The tests that the runtime named, by pytest's id, by file or by folder. `undefined` where it named anything else. */
  named(labels: string[]): Selection | undefined {
    const found = [...new Set(labels)].map((label) => this.#testsOf(label));
    if (found.length === 0 || found.some((tests) => tests.length === 0)) return undefined;
    const chosen = new Set(found.flat());
    const files = new Set([...chosen].map(({ file }) => file));
    const byName = this.ms > SLOW_MS && chosen.size <= MAX_NAMED && labels.every((label) => label.includes('::'));
    const tests = this.passing.filter((test) => (byName ? chosen.has(test) : files.has(test.file)));
    return tests.length < this.passing.length ? { tests, by: byName ? 'name' : 'file' } : undefined;
  }

  readonly #labels = new Map<string, TestResult[]>();

  #testsOf(label: string): TestResult[] {
    const [path = '', ...titles] = label.split('::');
    const names = (file: string): boolean => `/${path}`.endsWith(`/${file}`) || file.endsWith(`/${path}`);
    return remember(this.#labels, label, () =>
      this.passing.filter(({ file, unit, titles: own }) => {
        if (file === undefined) return false;
        if (unit !== undefined)
          return parentOf(file) === '' ? path === this.#lab.workspace.root : names(parentOf(file));
        return names(file) && (titles.length === 0 || titles.join('::') === own.join('::'));
      }),
    );
  }
}

export function passingRuns({ runs }: Side): Ran[] {
  return runs.filter(({ suite, tests }) => !suite.isCheck && tests.some(hasPassed));
}

function isUnbuilt(test: TestResult, { runner }: Suite): boolean {
  const message = test.failure?.message ?? '';
  return (
    isWhole(test) && (runner === 'go' || runner === 'cargo' ? !/panic/.test(message) : DOES_NOT_COMPILE.test(message))
  );
}
