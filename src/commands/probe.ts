import { resolve } from 'node:path';
import { compare } from '../probe/compare.ts';
import { freezing, staleFiles } from '../probe/freeze.ts';
import { servicesNamed } from '../probe/services/services.ts';
import { probeSchema, type Probe } from '../probe/schema.ts';
import { openShell } from '../probe/shell.ts';
import { parseProbe } from '../probe/trial.ts';
import { codeTarget } from '../code/target.ts';
import { readDocument } from '../config/document.ts';
import { suggest } from '../config/schema-errors.ts';
import { sideOf, type Side } from '../core/comparison.ts';
import type { Context } from '../core/context.ts';
import type { Json } from '../core/digest.ts';
import { explain, UsageError } from '../core/errors.ts';
import { whyUnrecordable } from '../core/failure.ts';
import type { Target } from '../core/target.ts';
import { listed } from '../core/text.ts';
import type { Authority, Comparison, Trial, TrialResult, Version } from '../core/types.ts';
import { commitOf } from '../git/git.ts';
import { sandbox } from '../sandbox/sandbox.ts';
import { openLedger } from '../ledger/ledger.ts';
import { type Workspace, openWorkspace } from '../workspace/workspace.ts';
import { targetsOf } from './targets.ts';

export interface ProbeOptions {
  file: string;
  record?: boolean;
  /** Records a bug that is already fixed: the probe must break at this revision, and hold in the working tree. */
  brokenAt?: string;
  authority?: Authority;
}

export interface ProbeResult {
  /** With `brokenAt`, the result in the working tree, unless the probe gave no verdict at that revision. */
  result: TrialResult;
  exploit?: string;
  /** The ledger already held this failure, as `exploit`. */
  known?: boolean;
  /** The files of the project that the record carries a copy of, and its scripts, as `package.json#test`. */
  frozen?: string[];
  /** Why a record that was asked for was not made. */
  notRecorded?: string;
  hypothesis: string;
  expected: string;
  observed: string;
  screenshot?: string;
  detector?: Json;
  brokenAt?: Shown & { revision: string };
  sandbox: string;
}

type Shown = Comparison & { result: TrialResult };

export async function probe(options: ProbeOptions & Context): Promise<ProbeResult> {
  const workspace = openWorkspace(options);
  const given = readProbe(workspace, options.file);
  const target = codeTarget(workspace);
  const { authority = 'write', brokenAt } = options;
  const record = options.record === true || brokenAt !== undefined;
  if (record) checkRecordable(target, given, options);
  const rules = typeof given.rule === 'object' ? [given.rule] : [];

  const now = await target.snapshot();
  const stale = staleFiles(workspace, given, now);
  if (stale.length > 0)
    workspace.progress.note(
      `The probe runs its frozen copy of ${listed(stale, 5)}, which differs from the working tree.`,
    );
  const version = brokenAt === undefined ? now : await target.at(brokenAt);
  const transcript = brokenAt === undefined ? (given as Json) : withTestsOf(workspace, given, now);
  const trial = (await target.trial([transcript], version, { authority, rules }))[0] as Trial;
  const found: ProbeResult = {
    ...shown(trial),
    hypothesis: trial.title,
    screenshot: trial.screenshot,
    detector: trial.detector,
    sandbox: sandbox().name,
  };
  let notRecorded = refusal(trial, brokenAt);
  if (brokenAt !== undefined) {
    const { outcome } = sideOf(trial);
    if (outcome === 'did-not-build') found.result = 'unavailable';
    found.brokenAt = { revision: brokenAt, ...shown(found) };
    if (outcome === 'broke' || outcome === 'held') {
      // The probe that would be recorded is the one that must hold now, with the fixtures it froze.
      const current = (await compare(workspace, parseProbe(trial.transcript), [now], { authority }))[0] as Side;
      Object.assign(found, shown(current.trial));
      if (current.outcome !== 'held') notRecorded ??= 'it does not hold in the working tree';
    }
  }
  if (!record) return found;
  if (notRecorded) return { ...found, notRecorded };

  const ledger = openLedger(workspace, targetsOf(workspace));
  const { id, fresh } = await ledger.record({ target, version, trial, foundBy: 'probe' });
  const live = brokenAt !== undefined && ledger.live(target).find((one) => one.id === id);
  if (live) {
    // Three runs that held do not close a record whose measured rate asks for more.
    const replay = await target.replay(live.reproduction, now);
    ledger.noteReplays([{ id, replay, repair: `a change after ${commitOf(workspace.root, brokenAt)?.slice(0, 12)}` }]);
    if (replay.status === 'error') Object.assign(found, { result: 'unavailable', observed: replay.message });
    else if (replay.status !== 'closed') Object.assign(found, shown({ ...replay, result: 'broke' }));
  }
  const kept = trial.transcript as Probe;
  const scripts = Object.entries(kept.frozenScripts ?? {}).flatMap(([path, all]) =>
    Object.keys(all).map((name) => `${path}#${name}`),
  );
  const frozen = [...Object.keys(kept.frozen ?? {}), ...scripts];
  return { ...found, exploit: id, frozen, ...(!fresh && { known: true }) };
}

/** Opens a shell where the probe would run, and gives its exit code. */
export async function probeShell(options: Pick<ProbeOptions, 'file' | 'brokenAt'> & Context): Promise<number> {
  const workspace = openWorkspace(options);
  const given = readProbe(workspace, options.file);
  const target = codeTarget(workspace);
  const { brokenAt } = options;
  const now = await target.snapshot();
  const version = brokenAt === undefined ? now : await target.at(brokenAt);
  return openShell(workspace, version, brokenAt === undefined ? (given as Json) : withTestsOf(workspace, given, now));
}

/** The test that shows an old bug usually came with its fix, so the old revision gets today's. */
function withTestsOf(workspace: Workspace, given: Probe, now: Version): Json {
  const { probe: frozen, warnings } = freezing(workspace, given, now);
  for (const warning of warnings) workspace.progress.warn(warning);
  // Tests that only the old revision has would be laid over every later version.
  return (frozen.frozen || frozen.frozenScripts ? { ...frozen, freeze: [] } : frozen) as Json;
}

function readProbe(workspace: Workspace, file: string): Probe {
  const given = readDocument(resolve(workspace.cwd, file), probeSchema, file);
  if (!given.steps?.length)
    throw new UsageError('no-steps', `${file} has no steps, so there is nothing to run.`, 'Add `steps`.');
  try {
    servicesNamed(workspace.config.services, given.needs);
  } catch (error) {
    throw new UsageError('no-service', `${file}: ${explain(error)}`);
  }
  return given;
}

function checkRecordable(target: Target, { rule }: Probe, { file, authority }: ProbeOptions): void {
  if (authority === 'read-only')
    throw new UsageError(
      'read-only',
      'Under authority read-only nothing is recorded.',
      'Leave out --authority, or --record and --broken-at.',
    );
  const ids = target.rules().map(({ id }) => id);
  if (typeof rule === 'object' || (rule !== undefined && ids.includes(rule))) return;
  throw new UsageError(
    'unknown-rule',
    rule === undefined
      ? `${file} cites no rule, and a record needs one.`
      : `${file} cites the rule "${rule}", which proofhouse.yaml does not have.${suggest(rule, ids)}`,
    'Name one of its `rules`, or write the rule in the probe: rule: { id: NAME, text: WHAT MUST HOLD }.',
  );
}

function shown({ result, expected, observed }: Shown): Shown {
  return { result, expected, observed };
}

/** No judge has called a flaky probe real here, so its author has to, with `runs`. */
function refusal(trial: Trial, brokenAt: string | undefined): string | undefined {
  const why =
    whyUnrecordable(trial) ??
    (trial.result === 'flaky'
      ? 'it is flaky. If the bug shows only sometimes, add `runs: 20`: one wrong result is then a break'
      : undefined);
  if (why === undefined || brokenAt === undefined) return why;
  return trial.result === 'held' ? `${why} at ${brokenAt}` : `at ${brokenAt}, ${why}`;
}
