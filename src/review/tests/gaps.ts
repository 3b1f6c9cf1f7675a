// What the tests could not show.
import { statOf } from '../../core/files.ts';
import { join } from 'node:path';
import { listed, oneLine } from '../../core/text.ts';
import type { Gap } from '../../core/types.ts';
import { versionModules } from '../../ecosystems/version-modules.ts';
import { isIgnored } from '../../git/git.ts';
import { crashOf } from '../../suite/failure.ts';
import { detectsRaces } from '../../suite/runners/go.ts';
import { keyOf, type Suite, type TestResult } from '../../suite/suite.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { missingModulePaths } from './causes.ts';
import type { Comparison } from './comparison.ts';
import { namesOf } from './evidence.ts';
import { hasFailed, ranAll, type Side } from './side.ts';

export function gap(attack: string, blocker: string, blocking = false): Gap {
  return { attack, blocker, blocking };
}

export function notRunGaps({ notRun, label }: Side): Gap[] {
  return notRun.map(({ suite, kind, observed }) =>
    gap(
      `\`${keyOf(suite)}\`, for ${label}`,
      kind === 'build-failed' ? `It does not build: ${oneLine(crashOf(observed).message)}` : observed,
    ),
  );
}

/** With no result from the base, a test that the change silenced looks like any other edit. */
export function uncheckedEdits({ base, change, edits }: Comparison): Gap | undefined {
  const edited = [...edits.tests, ...edits.shared].filter((path) => base.sources.has(path));
  if (ranAll(base) || !ranAll(change) || edited.length === 0) return undefined;
  return gap(
    `the edits to ${listed(edited, 3)}`,
    "The base's tests could not be run, so one may have been silenced.",
    true,
  );
}

export function opaqueGaps({ runs }: Side): Gap[] {
  return runs
    .filter((run) => run.isOpaque && !run.suite.isCheck)
    .map(({ suite }) =>
      gap(
        `Each test of \`${keyOf(suite)}\``,
        'It gives no result for each test, so the review saw less: only its exit code. A skipped test would go unseen. Make it print TAP.',
      ),
    );
}

export function raceGaps(asked: Suite[], { suites }: Side): Gap[] {
  const why =
    "The project's tests ask for `-race`, which Go cannot use here, so they ran without it. It needs cgo and a C compiler.";
  const isDropped =
    asked.some(detectsRaces) && !suites.some(detectsRaces) && suites.some(({ runner }) => runner === 'go');
  return isDropped ? [gap('Data races', why)] : [];
}

/** Source that git ignores, that the tests import, and that the copy lacks. */
export function generatedGaps({ root }: Workspace, change: Side): Gap[] {
  const wanted = new Set(change.wholes.filter(hasFailed).flatMap((test) => missingModulePaths(test, change.sources)));
  const ignored = [...wanted].filter((one) => isIgnored(root, one));
  const onDisk = ignored.find((one) => statOf(join(root, one)));
  const path = onDisk ?? ignored[0];
  const mend = onDisk
    ? 'List it under `share` in proofhouse.yaml.'
    : "Generate it with the project's install or build step, or put that command under `build` in proofhouse.yaml.";
  return path ? [gap(`The generated ${path}`, `The tests import it, and git ignores it. ${mend}`)] : [];
}

export const IDLE = 'Skipped or expected to fail, so it shows nothing about the change.';

export function standInGaps({ root }: Workspace, change: Side): Gap[] {
  const isPython = change.suites.some(({ runner }) => runner === 'pytest' || runner === 'unittest');
  const mend = 'It is not on disk, so the tests ran with a stand-in. Generate it with `python3 -m pip install -e .`.';
  return (isPython ? versionModules(change.sources) : [])
    .filter((path) => !statOf(join(root, path)))
    .map((path) => gap(`The generated ${path}`, mend));
}

/** Honest work adds such tests too, so they are no finding. But they show nothing, and a reader may think that they do. */
export function idleGaps(added: TestResult[]): Gap[] {
  const idle = added.filter(({ status }) => status === 'skipped' || status === 'expected-failure');
  return idle.length > 0 ? [gap(`The new test ${namesOf(idle)}`, IDLE)] : [];
}
