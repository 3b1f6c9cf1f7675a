// A project's tests as data: how to run them, and what each of them did.

export type TestStatus = 'passed' | 'failed' | 'skipped' | 'expected-failure';

export interface Failure {
  /** The failing assertion or the error, in a few lines and with no stack. */
  message: string;
  expected?: string;
  actual?: string;
}

/** One test, as its runner reports it. */
export interface Reported {
  /** Outermost first. There is none where a whole file, package or command is reported as one. */
  titles: string[];
  /** Absolute, or relative to the suite's folder. */
  file?: string;
  line?: number;
  /** The package or binary that holds it, where the runner groups by those and not by file. */
  unit?: string;
  /** For a subtest that cannot be run alone, the title of the test that starts it. */
  startedBy?: string;
  status: TestStatus;
  failure?: Failure;
}

export interface TestResult extends Reported {
  /** The same on every version that has the test. Tests that share a name are numbered. */
  id: string;
  name: string;
  /** Root-relative, and a file of the version. */
  file?: string;
  /** The `keyOf` its suite. */
  suite: string;
}

export type RunnerName =
  | 'node'
  | 'vitest'
  | 'jest'
  | 'mocha'
  | 'tap'
  | 'pytest'
  | 'unittest'
  | 'go'
  | 'cargo'
  | 'command';

/** One command that runs tests. Its words are shell text, so that a glob stays a glob. */
export interface Suite {
  runner: RunnerName;
  /** Root-relative. The root is ''. */
  cwd: string;
  /** `NAME=value`. */
  env: string[];
  /** The words up to the runner's own name, and those after it. */
  program: string[];
  args: string[];
  /** What the project runs first, such as a compiler or a migration. */
  prepare: string[];
  /** The file whose script says to run it. */
  source?: string;
  /** The project's script succeeds whether or not this fails. */
  isIgnored?: boolean;
  /** A check of the config that is no test, such as a linter. */
  isCheck?: boolean;
  /** Stop at the first failure, where the runner can. Only the runs of mutants set it. */
  bails?: boolean;
}

/** The files of one version, by root-relative path. */
export interface Sources {
  paths: string[];
  has(path: string): boolean;
  /** Empty where there is no such file. */
  text(path: string): string;
}

export interface Printed {
  /** What the runner wrote to `REPORT`. */
  report: string;
  stdout: string;
  stderr: string;
  exit: number | null;
}

/** The tests to run. With `by: 'file'`, the other tests of their files are wanted too. */
export interface Selection {
  tests: TestResult[];
  by: 'file' | 'name';
}

export interface Runner {
  /** The arguments that run the tests once, to the end, with no coverage. `undefined` where this is not its program. */
  adopt(suite: Suite, sources: Sources): Pick<Suite, 'program' | 'args'> | undefined;
  /** Arguments that run at least the selected tests. */
  select?(suite: Suite, selection: Selection): string[];
  /** The whole command, made to report each test. */
  reporting(suite: Suite): string[];
  /** A program of proofhouse's own, which the command finds at `HELPER`. */
  helper?: string;
  parse(printed: Printed, suite: Suite, sources: Sources): Reported[] | Promise<Reported[]>;
  /** Other arguments, where the runner refused these for want of a plugin or a tool. */
  mend?(suite: Suite, printed: Printed): string[] | undefined;
}

/** Shell words, for the paths that a run sets aside outside the project. */
export const REPORT = '"$proofhouse_dir/report"';
export const HELPER = '"$proofhouse_dir/helper.cjs"';

export function keyOf({ cwd, program, args }: Suite): string {
  return [cwd, ...program, ...args].join(' ').trim();
}

/** A file or package that did not load, or a command that failed outside any test. */
export function isWhole(test: Reported): boolean {
  return test.titles.length === 0;
}
