// What the tests could not show.
import { statOf } from '../../core/files.ts';
import { join } from 'node:path';
import { oneLine } from '../../core/text.ts';
import type { Gap } from '../../core/types.ts';
import { isIgnored } from '../../git/git.ts';
import { crashOf } from '../../suite/failure.ts';
import { versionModules } from '../../suite/stand-ins.ts';
import { keyOf } from '../../suite/suite.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { missingModulePaths } from './causes.ts';
import { hasFailed, type Side } from './side.ts';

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

/** Source that git ignores, that the tests import, and that nobody has generated yet. */
export function generatedGaps({ root }: Workspace, change: Side): Gap[] {
  const isAbsent = (path: string): boolean => !statOf(join(root, path));
  const isPython = change.suites.some(({ runner }) => runner === 'pytest' || runner === 'unittest');
  const versions = (isPython ? versionModules(change.sources) : []).filter(isAbsent);
  const wanted = new Set(change.tests.filter(hasFailed).flatMap((test) => missingModulePaths(test, change.sources)));
  const other = [...wanted].find((path) => isIgnored(root, path));
  const mend = (path: string): string =>
    isAbsent(path)
      ? 'Generate it with the install or build step of the project, or put that command under `build` in proofhouse.yaml.'
      : 'List it under `share` in proofhouse.yaml.';
  return [
    ...versions.map((path) =>
      gap(
        `The generated ${path}`,
        'It is not on disk, so the tests ran with a stand-in. Generate it with `python3 -m pip install -e .`.',
      ),
    ),
    ...(other ? [gap(`The generated ${other}`, `The tests import it, and git ignores it. ${mend(other)}`)] : []),
  ];
}
