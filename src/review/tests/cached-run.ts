// The base's results are kept, since every push and every round of a loop has the same base.
import { digestOf } from '../../core/digest.ts';
import { readIfPresent } from '../../core/files.ts';
import { parseJson } from '../../core/json.ts';
import type { Version } from '../../core/types.ts';
import { sandbox } from '../../sandbox/sandbox.ts';
import { reportingCommand } from '../../suite/command-line.ts';
import type { Ran, SuiteRun } from '../../suite/run-suite.ts';
import type { Suite } from '../../suite/suite.ts';
import { dependenciesOf } from '../../workspace/stage/dependencies.ts';
import { stage } from '../../workspace/stage/stage.ts';
import { toolchainOf } from '../../workspace/stage/toolchain.ts';
import { settingsOf } from '../../workspace/versions/settings.ts';
import { shelf, touch, writeCached } from '../../workspace/versions/store.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Raise it when an adapter reads a report differently. */
const FORMAT = 2;

/** The key cannot see the date or the machine's own packages, so no finding rests on a kept result alone. */
export async function cachedRun(
  workspace: Workspace,
  version: Version,
  suite: Suite,
  run: () => Promise<SuiteRun>,
): Promise<{ result: SuiteRun; isCached: boolean }> {
  const staged = await stage(workspace, version);
  if (staged.kind !== 'ready') return { result: staged, isCached: false };
  const key = digestOf([
    [FORMAT, version, workspace.root, settingsOf(workspace, version), workspace.config.share],
    [suite, reportingCommand(suite, []), staged.box.env, sandbox().name],
    [(await dependenciesOf(workspace, version)).key, await toolchainOf(workspace)],
  ]);
  const file = shelf('notes', `tests-${key}`);
  const kept = parseJson(readIfPresent(file)?.toString() ?? '') as { digest?: string; ran?: Ran } | undefined;
  if (kept?.ran && kept.digest === digestOf(kept.ran)) {
    touch(file);
    return { result: kept.ran, isCached: true };
  }
  const result = await run();
  // What could not even load is often mended on the machine, between two reviews.
  const hasLoaded = (ran: Ran): boolean =>
    ran.tests.length > 0 && ran.tests.every((test) => test.titles.length > 0 || test.status === 'passed');
  if (result.kind === 'ran' && hasLoaded(result))
    writeCached(file, JSON.stringify({ digest: digestOf(result), ran: result }));
  return { result, isCached: false };
}
