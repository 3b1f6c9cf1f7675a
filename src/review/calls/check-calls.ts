// Compared calls: what the change does that the base did not, on the calls that the tests make and on variations of them.
import type { ComparedCalls, ReviewFinding } from '../../core/review.ts';
import type { Gap } from '../../core/types.ts';
import { javascript } from '../../fuzz/compare/javascript/javascript.ts';
import { python } from '../../fuzz/compare/python.ts';
import { testFilesOf } from '../../probe/test-files.ts';
import { sandbox } from '../../sandbox/sandbox.ts';
import { stage, unavailable } from '../../workspace/stage/stage.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { movesAmong, underBothNames } from '../moves.ts';
import { gap } from '../tests/gaps.ts';
import type { Side } from '../tests/side.ts';
import { compareIn } from './compare-in.ts';

export interface CallsChecked {
  findings: ReviewFinding[];
  gaps: Gap[];
  calls: ComparedCalls;
}

export interface CallsToCheck {
  base: Side;
  change: Side;
  /** The changed paths that the config does not ignore. */
  paths: string[];
  /** What the tests have shown. */
  known: ReviewFinding[];
  /** The time, since the epoch, to be done by. */
  deadline: number;
}

export const NO_CALLS: CallsChecked = { findings: [], gaps: [], calls: { functions: 0, compared: 0 } };

export async function checkCalls(workspace: Workspace, given: CallsToCheck): Promise<CallsChecked> {
  const { change, paths, deadline } = given;
  const tests = testFilesOf(workspace.store, workspace.store.load(change.version));
  const product = paths.filter((path) => !tests.mayBe(path) || tests.isProduct(path));
  const languages = [javascript, python].filter(({ source }) => product.some((path) => source.test(path)));
  if (languages.length === 0 || change.runs.length === 0) return NO_CALLS;
  // One cause is one finding, and the calls of a failing test would only say it again.
  if (given.known.some(({ level }) => level === 'defect')) return NO_CALLS;
  const skipped = (why: string): CallsChecked => ({ ...NO_CALLS, gaps: [gap('Compared calls', why)] });
  if (sandbox().name === 'unconfined')
    return skipped(
      'They call your code with made-up arguments, which is safe only in a sandbox. `proofhouse doctor` says how to get one.',
    );
  const moves = movesAmong(workspace, given.base.version, change.version, product);
  const base = { ...given.base, version: underBothNames(workspace, given.base.version, moves) };
  const [before, after] = [await stage(workspace, base.version), await stage(workspace, change.version)];
  // The tests have said so already.
  if (before.kind !== 'ready' || after.kind !== 'ready') return NO_CALLS;
  const results: CallsChecked[] = [];
  try {
    for (const [at, language] of languages.entries()) {
      const share = Date.now() + (deadline - Date.now()) / (languages.length - at);
      results.push(
        await compareIn(workspace, {
          ...given,
          base,
          deadline: share,
          language,
          product,
          staged: { base: before, change: after },
        }),
      );
    }
  } catch (error) {
    results.push(skipped(unavailable(error).observed));
  } finally {
    workspace.progress.status(undefined);
  }
  const sum = (key: keyof ComparedCalls): number => results.reduce((total, { calls }) => total + calls[key], 0);
  return {
    findings: results.flatMap(({ findings }) => findings),
    gaps: results.flatMap(({ gaps }) => gaps),
    calls: { functions: sum('functions'), compared: sum('compared') },
  };
}
