// What proofhouse runs itself to see how a version stands.
import { failureKey } from '../core/failure.ts';
import type { Version } from '../core/types.ts';
import type { LiveExploit } from '../ledger/ledger.ts';
import type { Event } from './events.ts';
import { trialOptions, type Session } from './session.ts';
import type { Change, Finding, Replayed, Standing, State } from './state.ts';

/** A repair that only makes a failure rarer must not pass on one lucky run. */
const EXTRA_REPLAYS = 2;

async function standingOf(session: Session, state: State, version: Version): Promise<Standing> {
  const { target, ledger } = session;
  const { source } = state.stop;
  const live = state.start.purpose === 'attack' ? [] : ledger.live(target);
  return {
    version,
    evidence: source && (await target.evidence(source, version, trialOptions(state))),
    // A review runs the config's checks on both sides, with the tests.
    checks: source ? await target.guard(version) : [],
    records: await session.map(
      live.filter(({ accepted }) => !accepted),
      (exploit) => replayed(session, state, exploit, version),
    ),
    accepted: live.flatMap(({ id, reproduction, accepted }) =>
      accepted ? { id, key: failureKey(reproduction), until: accepted.until } : [],
    ),
  };
}

async function replayed(
  { target }: Session,
  { start }: State,
  { id, title, reproduction }: LiveExploit,
  version: Version,
): Promise<Replayed> {
  const replay = await target.replay(reproduction, version);
  if (replay.status === 'closed') return { id, title, replay };
  if (start.purpose !== 'review' || replay.status === 'error') return { id, title, replay, reproduction };
  const { status } = await target.replay(reproduction, start.version);
  return {
    id,
    title,
    replay,
    reproduction,
    origin: status === 'closed' ? 'introduced' : status === replay.status ? 'preexisting' : 'unknown',
  };
}

async function withReview(session: Session, { start, contract, stop }: State, standing: Standing): Promise<Standing> {
  const { checkChange, ledger, target } = session;
  if (standing.review || !checkChange || start.purpose === 'attack') return standing;
  const closed = new Set(standing.records.filter(({ replay }) => replay.status === 'closed').map(({ id }) => id));
  const probes = [
    ...(stop.source?.kind === 'transcript' && standing.evidence?.result === 'held' ? [stop.source.transcript] : []),
    ...ledger.live(target).flatMap(({ id, reproduction }) => (closed.has(id) ? [reproduction.transcript] : [])),
  ];
  return {
    ...standing,
    review: await checkChange({ base: start.version, version: standing.version, work: contract.work, probes }),
  };
}

/** Whether someone has recorded a failure since, which the run has not replayed. */
export function hasNewRecords({ ledger, target }: Session, state: State, standing: Standing | undefined): boolean {
  const seen = [...(standing?.records ?? []), ...(standing?.accepted ?? [])].map(({ id }) => id);
  const own = state.rounds.at(-1)?.findings.map(({ exploit }) => exploit) ?? [];
  return ledger.live(target).some(({ id }) => !seen.includes(id) && !own.includes(id));
}

/** Between repairs, the checks of the change run only for a finding that they made. */
const awaitsReview = ({ rounds }: State): boolean =>
  rounds.at(-1)?.findings.some(({ review, decision, closed }) => review && decision?.decision === 'fix' && !closed) ===
  true;

export async function survey(
  session: Session,
  state: State,
  beforeRepair: boolean,
): Promise<Extract<Event, { type: 'surveyed' }>> {
  const { target } = session;
  const version = state.start.purpose ? state.version : await target.snapshot();
  // A record that was made on another version than this may be closed on it already.
  const mayBeClosed = ({ exploit, version: foundOn = version }: Finding): boolean =>
    exploit !== undefined && foundOn !== version && !state.standing?.records.some(({ id }) => id === exploit);
  const isCurrent =
    state.standing?.version === version &&
    !state.rounds.at(-1)?.findings.some(mayBeClosed) &&
    !hasNewRecords(session, state, state.standing);
  const known = isCurrent ? state.standing : undefined;
  // A round opens only on what was run after the last repair, with every record in the ledger.
  const verified =
    state.rounds.at(-1)?.findings.some(({ closed }) => closed === 'repaired') && known?.evidence?.needs === undefined;
  const standing = known && (beforeRepair || verified) ? known : await standingOf(session, state, version);
  const regressed =
    state.rounds.length === 0 &&
    version !== state.start.version &&
    standing.checks.some(({ status }) => status !== 'passed');
  const atStart = regressed ? await target.guard(state.start.version) : [];
  return {
    type: 'surveyed',
    standing: beforeRepair && !awaitsReview(state) ? standing : await withReview(session, state, standing),
    passedAtStart: atStart.filter(({ status }) => status === 'passed').map(({ name }) => name),
  };
}

export async function verify(
  session: Session,
  state: State,
  finding: Finding,
  { version, paths }: Change,
): Promise<Event> {
  const { target, ledger } = session;
  const surveyed = await standingOf(session, state, version);
  const standing = awaitsReview(state) ? await withReview(session, state, surveyed) : surveyed;
  const reproduction = ledger.live(target).find(({ id }) => id === finding.exploit)?.reproduction;
  const own: Replayed | undefined = standing.records.find(({ id }) => id === finding.exploit);
  let closedBefore = false;
  if (reproduction && own) {
    for (let run = 0; run < EXTRA_REPLAYS && own.replay.status === 'closed'; run++)
      own.replay = await target.replay(reproduction, version);
    // A failure that shows only at times may hold there by luck.
    const isSteady = !reproduction.rate || reproduction.rate.broke === reproduction.rate.runs;
    if (own.replay.status === 'closed' && state.standing && isSteady) {
      const [before] = await target.compare(reproduction.transcript, [state.standing.version], trialOptions(state));
      closedBefore = before?.outcome === 'held';
    }
  }
  const { transcript, unrecordable } = finding.trial;
  const unrecorded = finding.kind === 'attack' && unrecordable !== undefined;
  const retrial = unrecorded
    ? await target.evidence({ kind: 'transcript', transcript }, version, trialOptions(state))
    : undefined;
  const base = finding.version ?? state.rounds.at(-1)?.standing.version;
  // A test of the project's showed a finding of these kinds, so it has one.
  const isOwed = own?.replay.status === 'closed' && !/^(broken|silenced)-test$/.test(finding.review?.kind ?? '');
  const regressionTest = isOwed && base ? await session.checkRegressionTest?.({ base, version, paths }) : undefined;
  const alsoClosed = [];
  for (const path of target.kernel?.closedPaths(version) ?? []) {
    const source = { kind: 'transcript', transcript: path.transcript } as const;
    alsoClosed.push({ trial: await target.evidence(source, path.version, trialOptions(state)), version: path.version });
  }
  const verification = { standing, retrial, closedBefore, regressionTest };
  return { type: 'verified', verification: { ...verification, ...(alsoClosed.length > 0 && { alsoClosed }) } };
}
