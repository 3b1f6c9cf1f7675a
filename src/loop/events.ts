// The steps that the state machine asks for, and the events that answer them. Events are the journal's format.
import type { KernelOutcome } from '../core/amendment.ts';
import type { Json } from '../core/digest.ts';
import type { Checked, RegressionTest } from '../core/review.ts';
import type { StopSource } from '../core/target.ts';
import type { Role, Usage } from '../core/turn.ts';
import type { Gap, Trial, Version } from '../core/types.ts';
import type { Change, Contract, Decision, Finding, Standing, Start, Attack, Batch } from './state.ts';

export type TurnStep =
  | { do: 'turn'; role: 'build' }
  /** These attackers work at once, each in a copy of its own. */
  | { do: 'turn'; role: 'attack'; attackers: number[] }
  | { do: 'turn'; role: 'judge'; about: 'stop-probe' }
  | { do: 'turn'; role: 'judge'; about: 'findings' | 'dispute'; findings: Finding[] }
  | { do: 'turn'; role: 'repair'; finding: Finding };

export type Step =
  | TurnStep
  | { do: 'pause'; seconds: number; reason: string }
  /** Run the stop evidence on the starting version. */
  | { do: 'control'; source: StopSource }
  /** See how the user's tree stands: to open a round, or before a repair of `finding`. */
  | { do: 'survey'; finding?: Finding }
  /** `carried`: findings of the round before, whose probes are run again. */
  | { do: 'trial'; replies: Batch[]; carried: Finding[] }
  | { do: 'record'; finding: Finding }
  | { do: 'supersede'; finding: Finding; exploit: string }
  | { do: 'verify'; finding: Finding; change: Change }
  | { do: 'undo' }
  /** Look at the user's tree once more, before the stop rules are applied. */
  | { do: 'conclude' }
  | { do: 'finish' }
  | { do: 'wait' }
  | { do: 'nothing' };

/** A reply that fits its role's schema. */
export type Reply =
  | { is: 'blocked'; needs: 'authority' | 'decision' | 'evidence'; reason: string }
  | { is: 'build'; summary: string; stopProbe?: Json }
  | { is: 'attack'; attacks: Json[]; gaps: Gap[] }
  | { is: 'attacks'; replies: Batch[] }
  | { is: 'judge'; decisions: (Decision & { finding: string })[] }
  | { is: 'repair'; rootCause: string; summary: string; sweep: string }
  | { is: 'dispute'; text: string };

export type TurnEnd =
  | { kind: 'reply'; reply: Reply }
  | { kind: 'invalid'; error: string }
  | { kind: 'failed'; reason: string }
  | { kind: 'wait'; reason: string; seconds?: number }
  | { kind: 'blocked'; reason: string; fix: string }
  | { kind: 'interrupted' };

/** What proofhouse saw after a repair try that changed something. */
export interface Verification {
  standing: Standing;
  /** A probe that could not be recorded, run again. */
  retrial?: Trial;
  /** The exploit is now closed on the version before the try too, so what closed it is in no version. */
  closedBefore: boolean;
  regressionTest?: RegressionTest;
  /** Other failures that the repairer met and closed, each run on a version that has it. */
  alsoClosed?: { trial: Trial; version: Version }[];
}

export type Limits = Partial<Pick<Contract, 'maxMinutes' | 'maxUsd' | 'maxAuthority'>>;

export type Cast = Pick<Start, 'agents' | 'kinds' | 'setting' | 'limits'>;

export interface TurnEnded {
  type: 'turn-ended';
  end: TurnEnd;
  usage?: Usage;
  change?: Change;
  /** The one file that the turn could edit, where the target names one. */
  edit?: string;
  notes: string[];
}

export type Event =
  | { type: 'started'; start: Start }
  /**
   * `cast` is there where other agents or other limits on a turn were named. `edited`: files that changed since the run
   * last saw them. `policy`: files that judge, and changed during a turn that was left open, and `closed` ends that turn.
   */
  | { type: 'resumed'; limits: Limits; cast?: Cast; edited?: string[]; policy?: string[]; closed?: TurnEnded }
  | { type: 'turn-opened'; number: number; role: Role; dir: string; version: Version; head?: string }
  | { type: 'turn-waiting'; brief: string; prompt: string }
  | TurnEnded
  | { type: 'paused' }
  /** `vacuous`: the stop probe also holds on an empty tree. `built`: its result on the builder's version. */
  | { type: 'controlled'; control: Trial; vacuous: boolean; built?: Trial; uncontrolled?: boolean }
  /** `variants`: what the stop search finds on this version, and the round has not seen. */
  | { type: 'surveyed'; standing: Standing; passedAtStart: string[]; variants?: Trial[] }
  /** `review`: the checks of the change, once the attacks that held have been run against its mutants. */
  | { type: 'tried'; trials: Attack[]; review?: Checked }
  | { type: 'recorded'; exploit?: string; refused?: string }
  | { type: 'superseded' }
  | { type: 'verified'; verification: Verification }
  /** `left`: nothing was put back, because HEAD moved during the try. */
  | { type: 'undone'; version: Version; kept?: string; paths?: string[]; left?: boolean }
  /** `moved`: the user's tree is not the version that the round attacked. */
  | { type: 'concluded'; moved: boolean; paths?: string[] }
  | { type: 'expired' }
  | { type: 'faulted'; reason: string; fix?: string }
  | { type: 'finished'; receipt?: string; extra: KernelOutcome };

/** A line of the journal. `seconds` is the working time since the line before. */
export type JournalEntry = Event & { format: 1; at: string; seconds: number };
