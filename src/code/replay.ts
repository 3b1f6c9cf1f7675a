// Replays a record of the code target. The loop, the gate and generated tests all get `closed` from here.
import { canonicalJson } from '../core/digest.ts';
import { count, listed } from '../core/text.ts';
import type { Replay, Reproduction, Version } from '../core/types.ts';
import { staleFiles } from '../probe/freeze.ts';
import { cleanRunsNeeded } from '../probe/rate.ts';
import { failuresIn, repeat, TRIAL_RUNS } from '../probe/repeat.ts';
import { runOnce, type Run } from '../probe/run.ts';
import { detectorSchema, probeSchema } from '../probe/schema.ts';
import { fitted } from '../probe/scripts.ts';
import { NETWORK } from '../probe/services/services.ts';
import { replayOfRuns } from '../probe/verdict.ts';
import { stage } from '../workspace/stage/stage.ts';
import { toolchainOf } from '../workspace/stage/toolchain.ts';
import { digestOfManifest } from '../workspace/versions/manifest.ts';
import { MISSING_CONTENT_HINT, missingContentMessage } from '../workspace/versions/missing-content.ts';
import { packedSchema } from '../workspace/versions/packed.ts';
import { settingsOf } from '../workspace/versions/settings.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Where a measured record is known to break, it gets this many times its runs, so that luck fails no sound record. */
const PATIENCE = 3;

export async function replay(workspace: Workspace, reproduction: Reproduction, version: Version): Promise<Replay> {
  const [probe, detector] = [
    probeSchema.safeParse(reproduction.transcript),
    detectorSchema.safeParse(reproduction.detector),
  ];
  // With no steps, every expectation would hold.
  if (!probe.data?.steps?.length || !detector.data)
    return { status: 'error', message: 'The record holds no probe that can be run.' };
  if (probe.data.needs?.includes(NETWORK))
    return { status: 'error', message: 'A probe that needs the network is never replayed.' };
  const { rate } = reproduction;
  const unchanged = brokeOn(workspace, reproduction, version);
  const needed = Math.max(probe.data.runs ?? 1, cleanRunsNeeded(rate)) * (unchanged && rate ? PATIENCE : 1);
  const staged = await stage(workspace, version);
  const here = fitted(workspace, probe.data, version);
  const once = (): Promise<Run> => runOnce(workspace, here, staged);
  // Most records that are open say so at once, so the first run has no other beside it.
  const runs = [await once()];
  const isDecided = (more: Run[]): boolean =>
    [...runs, ...more].some(({ kind }) => kind === 'broke') || failuresIn([...runs, ...more]) >= TRIAL_RUNS;
  runs.push(...(await repeat(workspace, once, needed - 1, isDecided)));
  const found = await replayOfRuns(runs, { ...reproduction, detector: detector.data }, async () => {
    const here = await toolchainOf(workspace);
    const then = Object.entries(reproduction.toolchain);
    return then.length > 0 && then.every(([name, was]) => (here[name] ?? was) === was);
  });
  if (unchanged && (found.status === 'closed' || found.status === 'lapsed')) {
    const lapsed = found.status === 'closed' ? heldUnchanged(runs) : found;
    const other = otherRuntime(reproduction.toolchain, await toolchainOf(workspace));
    if (other || found.status === 'closed') return { ...lapsed, observed: `${other}${lapsed.observed}` };
  }
  if (found.status !== 'open' && found.status !== 'lapsed') return found;
  const missing = workspace.missingContent.get(version) ?? [];
  if (found.status === 'lapsed' && missing.length > 0)
    return {
      status: 'error',
      message: `${missingContentMessage(missing)} ${MISSING_CONTENT_HINT}\nWithout it:\n${found.observed}`,
    };
  const stale = workspace.lastSnapshot?.version === version ? staleFiles(workspace, probe.data, version) : [];
  return stale.length > 0 ? { ...found, observed: `${staleNote(stale)}\n${found.observed}` } : found;
}

function staleNote(paths: string[]): string {
  return [
    `The record ran its frozen copy of ${listed(paths, 5)}, which differs from the working tree.`,
    'If that was changed for a refactor, `proofhouse ledger mend` refreshes the copy.',
  ].join('\n');
}

/** Whether these are the files that it broke on, under the settings that its record states. */
function brokeOn(workspace: Workspace, reproduction: Reproduction, version: Version): boolean {
  const files = workspace.store.settings(version) ? digestOfManifest(workspace.store.load(version)) : version;
  if (reproduction.brokeOn !== version && reproduction.version?.digest !== files) return false;
  const now = settingsOf(workspace, version);
  const {
    build = now.build,
    env = now.env,
    services = now.services,
  } = packedSchema.safeParse(reproduction.version).data ?? {};
  return canonicalJson([build ?? null, env, services]) === canonicalJson([now.build ?? null, now.env, now.services]);
}

function otherRuntime(then: Record<string, string>, now: Record<string, string>): string {
  const changes = Object.entries(then)
    .filter(([name, was]) => (now[name] ?? was) !== was)
    .map(([name, was]) => `It was found with ${name} ${was}, and this is ${name} ${now[name]}.\n`);
  const advice =
    'If the bug needs that runtime, replay it there, or supersede the record once the project has left it.\n';
  return changes.length > 0 ? changes.join('') + advice : '';
}

function heldUnchanged(runs: Run[]): Replay & { status: 'lapsed' } {
  const observed = [
    `It held in ${count(runs.length, 'run')}, on the very version where it broke, so nothing has repaired it.`,
    'The bug is intermittent, or it depends on the clock or the machine.',
    'Repair it, or replace the probe with one that always shows it: say `runs: N`, or fix the time and the inputs.',
  ].join('\n');
  return { status: 'lapsed', unchanged: true, expected: (runs[0] as Run).expected, observed };
}
