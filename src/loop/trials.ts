// Runs a round's attacks: what its attackers handed in, and what earlier rounds left unsettled.
import type { Json } from '../core/digest.ts';
import { failureKey } from '../core/failure.ts';
import type { Checked } from '../core/review.ts';
import type { Target } from '../core/target.ts';
import { count } from '../core/text.ts';
import { publicName } from '../core/turn.ts';
import type { Trial, Version } from '../core/types.ts';
import type { Step } from './events.ts';
import { trialOptions, type Session } from './session.ts';
import { attackersOf, type Attack, type Finding, type Standing, type State } from './state.ts';
import { hasFailed } from './unsettled.ts';

export async function runAttacks(
  session: Session,
  state: State,
  step: Extract<Step, { do: 'trial' }>,
): Promise<Attack[]> {
  const round = state.rounds.at(-1);
  const version = round?.standing.version ?? state.version;
  const run = (attacks: Json[]): Promise<Trial[]> => session.target.trial(attacks, version, trialOptions(state));
  const amount = step.replies.flatMap(({ attacks }) => attacks).length + step.carried.length;
  if (amount > 0) session.project.progress.status(`Running ${count(amount, 'attack')}`);
  const attackers = attackersOf(state);
  const trials: Attack[] = [];
  for (const { attacker, attacks } of step.replies.filter((reply) => reply.attacks.length > 0)) {
    const foundBy = attackers.length > 1 ? publicName(attackers[attacker]?.name ?? '') : undefined;
    trials.push(...(await run(attacks)).map((trial) => ({ foundBy, ...trial, attacker })));
  }
  for (const finding of step.carried) {
    const again = await run([finding.trial.transcript]);
    const isOver =
      !hasFailed(finding.trial) || again.some(hasFailed) || (await isRepaired(session, state, finding, again, version));
    trials.push(...(isOver ? again : [{ ...finding.trial, attacker: undefined, rewritten: undefined }]));
  }
  const traced = await session.map(trials, (trial) => withOrigin(session.target, trial, baseOf(state), version));
  return round?.trials ? traced : [...traced, ...(await searchedTrials(session, state, round?.standing, trials))];
}

/** The round's checks of the change, with what these attacks add to them. */
export async function againstMutants(
  { mutants }: Session,
  state: State,
  trials: Trial[],
): Promise<Checked | undefined> {
  const { version, review } = state.rounds.at(-1)?.standing ?? {};
  const probes = trials.filter(({ result }) => result === 'held').map(({ transcript }) => transcript);
  if (!mutants || version === undefined || !review?.mutants || probes.length === 0) return undefined;
  return mutants.withProbes({ base: state.start.version, version }, review, probes);
}

export async function withOrigin(
  { code }: Target,
  trial: Attack,
  base: Version | undefined,
  version: Version,
): Promise<Attack> {
  // A probe with outside effects has them once.
  if (base === undefined || !code || trial.detector === undefined || trial.unrecordable) return trial;
  return { ...trial, ...(base === version ? { origin: 'preexisting' } : await code.origin(trial, base)) };
}

/** A lone attack is on no change. */
const baseOf = ({ start }: State): Version | undefined => (start.purpose === 'attack' ? undefined : start.version);

/** A failure that merely did not show again still stands: it must hold on other files, and too often for luck. */
async function isRepaired(
  { target }: Session,
  state: State,
  finding: Finding,
  again: Trial[],
  version: Version,
): Promise<boolean> {
  const failedOn = finding.version ?? state.rounds.at(-2)?.standing.version;
  if (failedOn === version || again.some(({ result }) => result === 'unavailable')) return false;
  const { transcript, detector, rate, rule = { id: 'work', text: state.contract.work } } = finding.trial;
  if (detector === undefined || rate === undefined) return true;
  return (await target.replay({ rule, transcript, detector, rate, toolchain: {} }, version)).status === 'closed';
}

/** Where the stop evidence is a search and it broke, each path that it found is a finding too. */
export async function searchedTrials(
  { target }: Session,
  state: State,
  standing: Standing | undefined,
  seen: Trial[],
): Promise<Trial[]> {
  if (state.stop.source?.kind !== 'search' || standing?.evidence?.result !== 'broke') return [];
  const keys = new Set(seen.map(failureKey));
  const { attacks } = await target.search(standing.version, {});
  return (await target.trial(attacks, standing.version, trialOptions(state)))
    .filter((trial) => trial.result === 'broke' && trial.detector !== undefined && !keys.has(failureKey(trial)))
    .map((trial) => ({ ...trial, foundBy: 'builtin' }));
}
