// A run as its final report: the JSON that `loop` prints, and that every other rendering starts from.
import type { KernelOutcome } from '../core/amendment.ts';
import { CATEGORIES } from '../core/categories.ts';
import type { MutantFigure } from '../core/mutants.ts';
import type { Checked } from '../core/review.ts';
import type { Role, Usage } from '../core/turn.ts';
import type { Authority, Gap, GuardResult, Trial, Version } from '../core/types.ts';
import { STOP_NOT_READ, unreadTerms } from './caveats.ts';
import { gapsOf } from './findings.ts';
import {
  findingsOf,
  type Contract,
  type Decision,
  type Finding,
  type Halt,
  type Outcome,
  type Round,
  type State,
  type Try,
  type TurnRecord,
  judgeKind,
  totalUsage,
  type Attack,
} from './state.ts';

export interface FindingReport
  extends Attack, Partial<Decision>, Pick<Finding, 'id' | 'kind' | 'exploit' | 'dispute' | 'closed' | 'review'> {
  repairs: Try[];
}

export interface RoundReport {
  round: number;
  authority: Authority;
  /** The version that was attacked. */
  version: Version;
  attacks: Trial[];
  findings: FindingReport[];
  gaps: Gap[];
  /** The checks of the change, on that version. Their gaps block nothing. */
  review?: Pick<Checked, 'findings' | 'gaps' | 'tests'>;
}

export interface StopEvidence extends Partial<Pick<Trial, 'result' | 'expected' | 'observed'>> {
  source: 'stop-check' | 'stop-probe' | 'search' | 'none';
  /** Whether it held on the run's last version. */
  holds: boolean;
  /** Its result on the starting version. */
  control?: Trial['result'];
  note?: string;
}

/** How much the verdict on code rests on, in the last round that was attacked. */
export interface Examined {
  mutants?: MutantFigure;
  /** The categories in which no attack gave a result. */
  unattacked: string[];
}

export interface LoopReport extends KernelOutcome {
  format: 1;
  run: string;
  outcome: Outcome;
  /** proofhouse ran it and signed it. Only the gate's `reproduced` should decide a merge. */
  level: 'recorded';
  reason: string;
  contract: Contract;
  agents: { builder: string; attacker: string; judge: string };
  version: Version;
  stopEvidence: StopEvidence;
  authority: { round: number; level: Authority; reason: string }[];
  build?: { summary: string; paths: string[]; testEdits: string[]; deleted?: string[]; diff: string };
  rounds: RoundReport[];
  examined?: Examined;
  checks: GuardResult[];
  exploits: string[];
  gaps: (Gap & { round: number })[];
  turns: TurnRecord[];
  usage: Usage & { seconds: number };
  /** What could not be enforced, and what was put back. */
  notes: string[];
  nextAction: string;
  receipt?: string;
}

export interface Waiting {
  run: string;
  waiting: { role: Role; brief: string; prompt: string };
}

export function roundReport(round: Round): RoundReport {
  const { review } = round.standing;
  return {
    round: round.number,
    authority: round.authority,
    version: round.standing.version,
    attacks: round.trials ?? [],
    findings: round.findings.map(({ trial, decision, tries, ...finding }) => ({
      ...finding,
      ...trial,
      ...decision,
      repairs: tries,
    })),
    gaps: gapsOf(round),
    review: review && {
      findings: review.findings,
      gaps: review.gaps.map((gap) => ({ ...gap, blocking: false })),
      tests: review.tests,
    },
  };
}

export function loopReport(state: State, halt: Halt): LoopReport {
  const { start, turns } = state;
  const rounds = state.rounds.filter(({ trials }) => trials).map(roundReport);
  const accepted = (state.standing?.accepted ?? []).map(
    ({ id, until }) => `${id} is known to be open, and accepted until ${until}.`,
  );
  const unverified = state.attempt?.change?.paths.length
    ? [`A repair is in your files and has not been verified: ${state.attempt.change.paths.join(', ')}`]
    : [];
  return {
    format: 1,
    run: start.run,
    outcome: halt.outcome,
    level: 'recorded',
    reason: halt.reason,
    contract: state.contract,
    agents: start.agents,
    version: state.version,
    stopEvidence: stopEvidence(state),
    authority: state.authority,
    build: state.build,
    rounds,
    examined: examinedIn(state),
    checks: state.standing?.checks ?? [],
    exploits: [...new Set(findingsOf(state).flatMap(({ exploit }) => exploit ?? []))].toSorted(),
    gaps: rounds.flatMap(({ round, gaps }) => gaps.map((gap) => ({ ...gap, round }))),
    turns,
    usage: { ...totalUsage(turns), seconds: Math.round(state.seconds) },
    notes: [...new Set([...state.notes, ...unverified, ...accepted, ...start.limits, ...unreadTerms(state)])],
    nextAction: halt.nextAction,
    receipt: state.finished?.receipt,
    ...state.finished?.extra,
  };
}

export function examinedIn({ start, rounds }: State): Examined | undefined {
  const round = rounds.findLast(({ trials }) => trials);
  // A journal that names no kinds of agent is from an earlier release, and its report stays as it was.
  if (!round || !start.kinds || start.searchIsEvidence) return undefined;
  const ran = (round.trials ?? []).filter(({ result }) => result === 'held' || result === 'broke');
  return {
    mutants: round.standing.review?.mutants?.figure,
    unattacked: CATEGORIES.filter((category) => !ran.some((trial) => trial.category === category)),
  };
}

function stopEvidence(state: State): StopEvidence {
  const { stop, standing, version } = state;
  const source =
    stop.settled && stop.source
      ? ({ command: 'stop-check', transcript: 'stop-probe', search: 'search' } as const)[stop.source.kind]
      : 'none';
  const { result, expected, observed } = standing?.evidence ?? {};
  const notes = [
    source === 'search' && state.start.kinds && STOP_NOT_READ,
    stop.control?.result === 'held' && 'It already held on the starting version, so it shows nothing about the change.',
    source === 'stop-probe' &&
      judgeKind(state) === 'builtin' &&
      'The built-in judge cannot read the stop condition: it accepted this probe by its control on the starting version alone.',
  ].filter(Boolean);
  const holds = result === 'held' && standing?.version === version;
  return {
    source,
    holds,
    result,
    expected,
    observed,
    control: stop.control?.result,
    note: notes.join(' ') || undefined,
  };
}
