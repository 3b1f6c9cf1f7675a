// What proofhouse runs itself to see how a version stands.
import { failureKey } from '../core/failure.ts';
import type { Version } from '../core/types.ts';
import type { Event } from './events.ts';
import { trialOptions, type Session } from './session.ts';
import type { Change, Finding, Replayed, Standing, State } from './state.ts';

/** A repair that only makes a failure rarer must not pass on one lucky run. */
const EXTRA_REPLAYS = 2;

async function standingOf({ target, ledger }: Session, state: State, version: Version): Promise<Standing> {
  if (!state.stop.source) throw new Error('A version was surveyed before the run had stop evidence.');
  const standing: Standing = {
    version,
    evidence: await target.evidence(state.stop.source, version, trialOptions(state)),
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

export async function survey(
  session: Session,
  state: State,
  beforeRepair: boolean,
): Promise<Extract<Event, { type: 'surveyed' }>> {
  const { target } = session;
  const version = await target.snapshot();
  const known = state.standing?.version === version ? state.standing : undefined;
  // A round opens only on what was run after the last repair, with every record in the ledger.
  const verified =
    state.rounds.at(-1)?.findings.some(({ closed }) => closed === 'repaired') && known?.evidence.needs === undefined;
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
    const before =
      own.replay.status === 'closed' && state.standing && (await target.replay(reproduction, state.standing.version));
    closedBefore = Boolean(before && before.status === 'closed');
  }
  const { transcript, unrecordable } = finding.trial;
  const unrecorded = finding.kind === 'attack' && unrecordable !== undefined;
  const retrial = unrecorded
    ? await target.evidence({ kind: 'transcript', transcript }, version, trialOptions(state))
    : undefined;
  return { type: 'verified', verification: { standing, retrial, closedBefore } };
}
