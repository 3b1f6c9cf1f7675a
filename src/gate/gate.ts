// Runs the gate. Its verdict rests on no receipt, no cached result and no generated test's outcome.
import type { Project } from '../config/project.ts';
import { explain, MachineError, ProofhouseError, UsageError } from '../core/errors.ts';
import type { GateFindings } from '../core/gate-check.ts';
import type { Targets } from '../core/target.ts';
import { sandbox } from '../sandbox/sandbox.ts';
import { currentReproduction, standingNow, type LedgerEntry, type Fault } from '../ledger/folder.ts';
import { ignoredFiles } from '../ledger/ignored.ts';
import { requireCheckedOut } from '../ledger/placement.ts';
import { inParallel, replayer } from '../ledger/replay.ts';
import { changelogLines, verifyLedger } from '../ledger/verify.ts';
import { baseFindings } from './record-bases.ts';
import { findBase, type Base } from './base.ts';
import { scopeOf, type GateScope } from './scope.ts';
import { withUntrusted } from './untrusted.ts';
import {
  acceptanceNote,
  countRecords,
  replayProblems,
  verdictOf,
  type GateExploit,
  type GateProblem,
  type GateResult,
  type Replayed,
} from './verdict.ts';

export interface GateRequest {
  base?: string;
  full: boolean;
  /** `index` counts from 1. */
  shard: { index: number; of: number };
  trustChanges?: string;
}

/** What the gate needs from the parts that know each kind of target. */
export interface GateParts {
  policyFiles(project: Project): string[];
  /** Called once, with the project under the policy that counts. */
  open(project: Project): { targets: Targets; checks: Check[] };
}

/** Something else that policy may ask for. Checks are dealt out to the shards as records are. */
type Check = (base: string | undefined, entries: LedgerEntry[], full: boolean) => Promise<GateFindings>;

export async function runGate(tree: Project, request: GateRequest, parts: GateParts): Promise<GateResult> {
  try {
    requireCheckedOut(tree);
    const base = findBase(tree, request.base);
    const scope = scopeOf(tree, base, request.trustChanges, (project) => parts.policyFiles(project));
    const result =
      'obstacle' in scope ? stopped(scope.obstacle, scope.changes) : await judge(tree, scope, base, request, parts);
    const ignored = ignoredFiles(tree, parts.policyFiles(tree));
    return ignored ? { ...result, notes: [...result.notes, ignored.message, ignored.fix] } : result;
  } catch (error) {
    if (!(error instanceof MachineError || (error instanceof UsageError && error.code === 'sparse-checkout')))
      throw error;
    return stopped(undecided(error), { digest: null, files: [], events: [], trusted: false });
  }
}

function stopped(obstacle: GateProblem, changes: GateResult['changes']): GateResult {
  const problems = [{ ...obstacle, undecided: true as const }];
  return {
    verdict: 'error',
    level: 'reproduced',
    exploits: [],
    problems,
    changes,
    base: null,
    counted: ['no record was judged'],
    notes: [],
  };
}

async function judge(
  tree: Project,
  scope: GateScope,
  base: Base | undefined,
  request: GateRequest,
  parts: GateParts,
): Promise<GateResult> {
  const { project, folder, changes } = scope;
  const { shard } = request;
  const dealt = <T>(items: T[]): T[] => items.filter((_, at) => at % shard.of === shard.index - 1);
  const { targets, checks } = parts.open(project);
  const faults = verifyLedger(project, folder, targets.formats);
  const ids = dealt(folder.ids);
  const replayed = await replayAll(scope, targets, new Set(ids), faults, request.full);
  const added = scope.entries.filter(({ record, merged }) => !merged && replayed.has(record.id));
  const bases = base ? baseFindings(base, folder, added, targets) : { problems: [], notes: [] };
  const findings = [];
  for (const check of dealt(checks)) findings.push(await findingsOf(check, scope, request.full, base));

  const seen: GateProblem[] = [
    ...[...replayed.values()].flatMap((one) => replayProblems(one, project.config.changelog)),
    ...bases.problems,
    ...scope.faults,
    ...faults,
    ...findings.flatMap((found) => [
      ...found.problems,
      ...found.undecided.map((problem) => ({ ...problem, undecided: true as const })),
    ]),
  ];
  const problems = withUntrusted(seen, changes, tree.config, project.config);
  const exploits = ids.map((id): GateExploit => {
    const one = replayed.get(id);
    return {
      id,
      discovery: one?.discovery?.status ?? null,
      current: one?.current.status ?? 'error',
      title: one?.title ?? '',
    };
  });
  const accepted = scope.entries.flatMap((entry) => {
    const { id } = entry.record;
    const standing = standingNow(entry);
    return standing.kind === 'live' && standing.accepted
      ? acceptanceNote(id, standing.accepted, replayed.get(id)?.beneath)
      : [];
  });
  const share = shard.of > 1 ? ` of ${folder.ids.length} (shard ${shard.index}/${shard.of})` : '';
  return {
    verdict: verdictOf(problems),
    level: 'reproduced',
    exploits,
    problems,
    changes,
    base: base ? { ref: base.ref, commit: base.files.commit } : null,
    counted: [countRecords(exploits, share), ...findings.flatMap((found) => found.counted)],
    notes: [
      ...accepted,
      ...findings.flatMap((found) => found.notes ?? []),
      ...bases.notes,
      ...scope.notes,
      ...confinementNotes(),
    ],
  };
}

/** A warning on stderr would not reach the job summary that a reviewer reads. */
function confinementNotes(): string[] {
  const found = sandbox();
  return found.name === 'unconfined'
    ? [`There is no sandbox, because ${found.reason}, so any probe ran unconfined.`]
    : [];
}

function undecided(error: ProofhouseError): GateProblem {
  return { code: error.code, message: explain(error), undecided: true };
}

async function findingsOf(
  check: Check,
  { project, entries }: GateScope,
  full: boolean,
  base?: Base,
): Promise<GateFindings> {
  try {
    return await check(base?.files.commit, entries, full);
  } catch (error) {
    project.signal.throwIfAborted();
    if (!(error instanceof ProofhouseError)) throw error;
    return { counted: [], problems: [], undecided: [undecided(error)] };
  }
}

/** A record that does not fit its schema is left out: it is a fault already. */
async function replayAll(
  { project, folder, entries }: GateScope,
  targets: Targets,
  ids: Set<string>,
  faults: Fault[],
  full: boolean,
): Promise<Map<string, Replayed>> {
  const invalid = new Set(faults.filter(({ code }) => code === 'invalid-record').map(({ id }) => id));
  const closedLines = new Set(
    changelogLines(project)
      ?.filter(({ says }) => says === 'closed')
      .map(({ id }) => id),
  );
  const run = replayer(folder, targets, project.signal);
  const runnable = entries.filter(({ record }) => ids.has(record.id) && !invalid.has(record.id));
  const replayed = await inParallel(project, targets, runnable, async (entry): Promise<Replayed> => {
    const { record } = entry;
    const { id, title } = record;
    const standing = standingNow(entry);
    return {
      id,
      title,
      rule: currentReproduction(entry).rule,
      file: `${folder.name}/${id}.json`,
      current: await run.current(record, standing),
      beneath:
        standing.kind === 'live' && standing.accepted
          ? (await run.current(record, { ...standing, accepted: undefined })).status
          : undefined,
      discovery: full || !entry.merged ? await run.atDiscovery(record, standing) : undefined,
      expired: standing.kind === 'live' ? standing.expired : undefined,
      changelogSaysClosed: closedLines.has(id),
    };
  });
  return new Map(replayed.map((one) => [one.id, one]));
}
