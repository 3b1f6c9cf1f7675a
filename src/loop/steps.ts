// Carries out each step that is not a turn, and says what happened. Every one can be repeated after a kill.
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Side } from '../core/comparison.ts';
import { whyUnrecordable } from '../core/failure.ts';
import { writeAtomic } from '../core/files.ts';
import type { StopSource } from '../core/target.ts';
import { count, oneLine } from '../core/text.ts';
import { publicName } from '../core/turn.ts';
import type { Version } from '../core/types.ts';
import { DISPUTE_MARK } from '../ledger/event.ts';
import { headOf } from './checkout.ts';
import type { Event, Step, TurnStep } from './events.ts';
import { finish } from './finish.ts';
import { keepCopy } from './seal.ts';
import { trialOptions, type Session } from './session.ts';
import type { State, Finding } from './state.ts';
import { survey, verify, hasNewRecords } from './survey.ts';
import { againstMutants, runAttacks, searchedTrials } from './trials.ts';

export type OwnStep = Exclude<Step, TurnStep | { do: 'wait' } | { do: 'nothing' }>;

export async function perform(session: Session, state: State, step: OwnStep): Promise<Event> {
  const { project, target, ledger } = session;
  const say = (text: string): void => project.progress.status(text);
  const round = state.rounds.at(-1);
  const attacked = round?.standing.version ?? state.version;
  switch (step.do) {
    case 'pause':
      say(`Waiting ${count(Math.ceil(step.seconds), 'second')}, which spends no round: ${oneLine(step.reason)}`);
      await sleep(step.seconds * 1000, undefined, { signal: project.signal });
      return { type: 'paused' };
    case 'control':
      say('Running the stop evidence on the starting version');
      return control(session, state, step.source);
    case 'survey': {
      if (!step.finding && !state.start.purpose) say('Running the stop evidence, the checks and the records');
      const surveyed = await survey(session, state, step.finding !== undefined);
      if (step.finding?.kind !== 'evidence') return surveyed;
      const seen = (round?.findings ?? []).map(({ trial }) => trial);
      return { ...surveyed, variants: await searchedTrials(session, state, surveyed.standing, seen) };
    }
    case 'trial': {
      const trials = await runAttacks(session, state, step);
      return { type: 'tried', trials, review: await againstMutants(session, state, trials) };
    }
    case 'record':
      return record(session, state, step.finding, step.finding.version ?? attacked);
    case 'supersede':
      await ledger.supersede(
        [step.exploit],
        `${step.finding.decision?.reason}${DISPUTE_MARK}${step.finding.dispute?.text})`,
      );
      return { type: 'superseded' };
    case 'verify':
      say(`Verifying the repair of ${step.finding.id}`);
      return verify(session, state, step.finding, step.change);
    case 'undo':
      return undo(session, state);
    case 'conclude': {
      if (state.start.purpose) return { type: 'concluded', moved: false };
      const now = await target.snapshot();
      const differing = now === attacked ? [] : (await target.diff(attacked, now)).paths;
      const paths = differing.filter((path) => !session.runFiles.has(path));
      const onlyRunFiles = differing.length > 0 && paths.length === 0;
      const moved = (now !== attacked && !onlyRunFiles) || hasNewRecords(session, state, round?.standing);
      return { type: 'concluded', moved, paths };
    }
    case 'finish':
      return finish(session, state);
  }
}

async function record({ target, ledger }: Session, state: State, finding: Finding, version: Version): Promise<Event> {
  const probe = finding.review?.probe;
  const [trial = finding.trial] = probe === undefined ? [] : await target.trial([probe], version, trialOptions(state));
  const refused = whyUnrecordable(trial);
  if (refused) return { type: 'recorded', refused };
  // A judge may confirm a finding that cites no known rule. It is then held against the work itself.
  const rule = trial.rule ?? { id: 'work', text: state.contract.work };
  const foundBy = finding.review ? 'review' : (trial.foundBy ?? publicName(state.start.agents.attacker));
  return {
    type: 'recorded',
    exploit: (await ledger.record({ target, version, trial: { ...trial, rule }, foundBy })).id,
  };
}

async function control({ target }: Session, state: State, source: StopSource): Promise<Event> {
  const options = trialOptions(state);
  if (source.kind !== 'transcript') {
    return { type: 'controlled', control: await target.evidence(source, state.start.version, options), vacuous: false };
  }
  const [built, before] = (await target.compare(source.transcript, [state.version, state.start.version], options)) as [
    Side,
    Side,
  ];
  const uncontrolled = before.outcome === 'did-not-build' || before.outcome === 'could-not-run';
  // Where it did not fail from the start, only an empty tree can tell a real probe from one that always holds.
  const doubted = built.outcome === 'held' && (uncontrolled || before.outcome === 'held');
  const [again] = doubted ? await target.trial([source.transcript], state.version, options) : [];
  return {
    type: 'controlled',
    control: before.outcome === 'did-not-build' ? { ...before.trial, result: 'unavailable' } : before.trial,
    vacuous: again?.result === 'vacuous',
    built: built.trial,
    uncontrolled: uncontrolled && built.trial.needs === undefined ? true : undefined,
  };
}

async function undo({ project, target, runDir }: Session, { attempt }: State): Promise<Event> {
  const { undoTo, change, finding, head } = attempt ?? {};
  const undone = async (): Promise<Extract<Event, { type: 'undone' }>> => ({
    type: 'undone',
    version: await target.snapshot(),
  });
  if (undoTo === undefined || !change || change.version === undoTo) return undone();
  const { text, paths } = await target.diff(undoTo, change.version);
  // After a commit or a checkout, the difference is not the try's alone.
  if (head !== undefined && head !== headOf(project.root)) return { ...(await undone()), paths, left: true };
  mkdirSync(join(runDir, 'tries'), { recursive: true });
  const kept = mkdtempSync(join(runDir, 'tries', `${finding}-`));
  writeAtomic(join(kept, 'try.diff'), text);
  for (const path of paths) keepCopy(join(project.root, path), join(kept, 'files', path));
  await target.putBack(undoTo, change.version);
  return { ...(await undone()), paths, kept };
}
