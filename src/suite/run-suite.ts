// Runs one suite on one version, in the probes' sandbox.
import type { Version } from '../core/types.ts';
import { runBesideServices } from '../probe/services/services.ts';
import { missingCommand } from '../sandbox/describe-output.ts';
import type { CommandOptions } from '../workspace/command.ts';
import type { NotReady } from '../workspace/stage/stage.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { printedBy, reportingCommand, selected, throughYarn } from './command-line.ts';
import { crashOf } from './failure.ts';
import { locate } from './locate.ts';
import { RUNNERS } from './runners/runners.ts';
import { sourcesOf } from './sources.ts';
import { standIns } from './stand-ins.ts';
import { isWhole, keyOf, type Failure, type Reported, type Selection, type Suite, type TestResult } from './suite.ts';

const MAX_REPORT_BYTES = 128 * 2 ** 20;
/** What each runner says when it fails only because it found nothing to run. */
const FOUND_NOTHING =
  /^(Error: )?No test(s| files) found|\bno tests ran\b|\b\d+ deselected in|^NO TESTS RAN|Couldn.t find any files to test|matched no packages|^Could not find '/m;

export interface Ran {
  kind: 'ran';
  /** As it was run, but for the selection: without the flags of any plugin or tool that is missing. */
  suite: Suite;
  tests: TestResult[];
  exit: number | null;
  /** The command reported no test, so it is one test itself. */
  isOpaque: boolean;
  /** The first of the steps before the tests that failed. */
  failedStep?: { command: string; failure: Failure };
  /** Why proofhouse ended it. */
  stopped?: 'timeout' | 'output';
  ms: number;
}

export type SuiteRun = Ran | NotReady;

export interface RunOptions extends Pick<CommandOptions, 'timeoutMs' | 'box' | 'signal' | 'maxOutput'> {
  selection?: Selection;
  /** Shell text to run first. */
  first?: string[];
}

export async function runSuite(
  workspace: Workspace,
  version: Version,
  suite: Suite,
  options: RunOptions,
): Promise<SuiteRun> {
  const { selection, first = [], ...limits } = options;
  const runner = RUNNERS[suite.runner];
  const sources = sourcesOf(workspace.store, workspace.store.load(version));
  const command = throughYarn(
    reportingCommand(selected(suite, selection), [...first, ...standIns(suite, sources, workspace.config)]),
    sources,
  );
  const began = performance.now();
  const output = await runBesideServices(workspace, version, { command, maxOutput: MAX_REPORT_BYTES, ...limits });
  if (output.kind !== 'ran') return output;
  const ms = performance.now() - began;
  // A service that did not start has printed no report.
  const printed = output.stdout.includes('\0')
    ? printedBy(output)
    : { ...output, root: '', failedStep: '', report: '' };
  const said = `${printed.stdout}\n${printed.stderr}`;
  const reported = output.stopped ? [] : await runner.parse(printed, suite, sources);

  const args = output.exit !== 0 && reported.every(isWhole) ? runner.mend?.(suite, printed) : undefined;
  if (args) return runSuite(workspace, version, { ...suite, args }, options);
  if (reported.length === 0 && output.exit !== 0) {
    const missing = missingCommand(keyOf(suite), { ...output, ...printed }, printed.root);
    const name = missing?.cause === 'no-command' ? missing.name : /: No module named (pytest)$/m.exec(said)?.[1];
    if (name)
      return {
        kind: 'unavailable',
        observed: `${name} is not installed. Install it, or say how under \`setup\` in proofhouse.yaml.`,
      };
  }
  const isOpaque = suite.runner === 'command' && reported.length === 0;
  const isEmpty = !isOpaque && reported.length === 0 && FOUND_NOTHING.test(said);
  const isUnexplained = output.exit !== 0 && !isEmpty && !reported.some((test) => test.status === 'failed');
  const why = (): Failure => {
    if (output.stopped)
      return { message: output.stopped === 'timeout' ? 'It ran out of time.' : 'It passed the limit on output.' };
    return said.trim() === '' ? { message: `exit ${output.exit}` } : crashOf(said);
  };
  const whole: Reported[] = isUnexplained
    ? [{ titles: [], status: 'failed', failure: why() }]
    : isOpaque
      ? [{ titles: [], status: 'passed' }]
      : [];
  const tests = locate([...reported, ...whole], suite, sources, printed.root || workspace.root);
  const [, step, told = ''] = /^(\d+)\n([^]*)/.exec(printed.failedStep) ?? [];
  const failed = suite.prepare[Number(step)];
  return {
    kind: 'ran',
    suite,
    tests,
    exit: output.exit,
    isOpaque,
    ms,
    ...(failed && {
      failedStep: {
        command: failed,
        failure: told.trim() ? crashOf(told) : { message: 'It failed, and printed nothing.' },
      },
    }),
    ...(output.stopped && { stopped: output.stopped }),
  };
}
