// What proofhouse runs itself to see how a version stands.
import { failureKey } from '../core/failure.ts';
import type { Version } from '../core/types.ts';
import type { Event } from './events.ts';
import { trialOptions, type Session } from './session.ts';
import type { Change, Finding, Replayed, Standing, State } from './state.ts';

/** A repair that only makes a failure rarer must not pass on one lucky run. */
const EXTRA_REPLAYS = 2;

async function standingOf({ target, ledger }: Session, state: State, version: Version): Promise<Standing> {
  const { source } = state.stop;
  if (!source) return { version, records: [], accepted: [], checks: [] };
  const standing: Standing = {
    version,
    evidence: await target.evidence(source, version, trialOptions(state)),
    records: [],
    accepted: [],
    checks: await target.guard(version),
  };
  for (const { id, title, reproduction, accepted } of ledger.live(target)) {
    if (accepted) {
      standing.accepted.push({ id, key: failureKey(reproduction), until: accepted.until });
      continue;
    }
    const replay = await target.replay(reproduction, version);
    standing.records.push({ id, title, replay, reproduction: replay.status === 'closed' ? undefined : reproduction });
  }
  return standing;
}

/** Whether someone has recorded a failure since, which the run has not replayed. */
export function hasNewRecords({ ledger, target }: Session, state: State, standing: Standing | undefined): boolean {
  const seen = [...(standing?.records ?? []), ...(standing?.accepted ?? [])].map(({ id }) => id);
  const own = state.rounds.at(-1)?.findings.map(({ exploit }) => exploit) ?? [];
  return ledger.live(target).some(({ id }) => !seen.includes(id) && !own.includes(id));
}

export async function survey(
  session: Session,
  state: State,
  beforeRepair: boolean,
): Promise<Extract<Event, { type: 'surveyed' }>> {
  const { target } = session;
  const version = state.start.purpose ? state.version : await target.snapshot();
  const known =
    state.standing?.version === version && !hasNewRecords(session, state, state.standing) ? state.standing : undefined;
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
    standing,
    passedAtStart: atStart.filter(({ status }) => status === 'passed').map(({ name }) => name),
  };
}

export async function verify(session: Session, state: State, finding: Finding, { version }: Change): Promise<Event> {
  const { target, ledger } = session;
  const standing = await standingOf(session, state, version);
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
  return { type: 'verified', verification: { standing, retrial, closedBefore } };
}
