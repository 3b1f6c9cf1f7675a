// One probe on several versions. Every verdict that rests on a control comes through here.
import { sideOf, type Side } from '../core/comparison.ts';
import type { Version } from '../core/types.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { freeze } from './freeze.ts';
import type { Probe } from './schema.ts';
import { runArm, type ArmOptions } from './trial.ts';

export interface CompareSettings extends ArmOptions {
  /** The probe brings this version's tests along, so that it does not break only because another version lacks them. */
  testsOf?: Version;
}

/** One side for each version, in order. None has a control of its own. */
export function compare(
  workspace: Workspace,
  given: Probe,
  versions: Version[],
  settings: CompareSettings = {},
): Promise<Side[]> {
  const probe = settings.testsOf === undefined ? given : freeze(workspace, given, settings.testsOf);
  return workspace.pool.map(versions, async (version) => sideOf(await runArm(workspace, probe, version, settings)));
}
