// Everything that a run knows. It is plain data, rebuilt from the journal by `advance`.
import type { KernelOutcome } from '../core/amendment.ts';
import type { Json } from '../core/digest.ts';
import type { FileLines } from '../core/mutants.ts';
import type { Checked, Origin, RegressionTest, ReviewFinding, Severity } from '../core/review.ts';
import type { StopSource } from '../core/target.ts';
import type { Role, Usage, AgentKind } from '../core/turn.ts';
import type { Authority, Gap, GuardResult, Replay, Reproduction, Trial, Version } from '../core/types.ts';
import type { Changes } from '../gate/changes.ts';

export interface Contract {
  work: string;
  rounds: number;
  stop: string;
  stopCheck?: string;
  constraints: string[];
  authority: Authority;
  maxAuthority: Authority;
  maxMinutes?: number;
  maxUsd?: number;
  /** A confirmed defect below this is recorded, and not repaired. */
  minSeverity?: Severity;
  /** A changed function that no test or probe guards keeps the run from `clean`. */
  strict?: boolean;
}

export interface Attacker {
  name: string;
  kind: AgentKind;
}

/** What decides a review's verdict, beside its findings. */
export interface ReviewTerms {
  base: { ref: string; commit: string };
  strict: boolean;
  dismiss: string[];
  trust?: string;
  /** The change's own edits to policy and the ledger. */
  policy: Changes;
}

/** What is fixed when a run starts. A resume may name other agents. */
export interface Start {
  run: string;
  root: string;
  /** One round that changes no file of the work: no build, no stop evidence and no repair. A loop has none. */
  purpose?: 'attack' | 'review';
  /** What that round records: all that it confirms, and these findings by their ids. */
  record?: { confirmed: boolean; ids?: string[] };
  review?: ReviewTerms;
  contract: Contract;
  agents: { builder: string; attacker: string; judge: string };
  /** What those names stand for. Journals that lack it have one attacker, and are read by its name. */
  kinds?: { attackers: Attacker[]; judge: AgentKind };
  /** What the work is compared with: the tree as the run found it, or the base of a change that exists. */
  version: Version;
  /** The commit of that base, where `--base` named one. */
  baseCommit?: string;
  /** That change. */
  change?: { version: Version };
  searchIsEvidence: boolean;
  skipBuild: boolean;
  /** What cannot be enforced in this run. */
  limits: string[];
  /** All that is needed to open the same target, policy and agents again. The state machine never reads it. */
  setting: unknown;
}

/** A live record, replayed. `reproduction` is kept only where it is not closed. */
export interface Replayed {
  id: string;
  title: string;
  replay: Replay;
  reproduction?: Reproduction;
  /** In a review, where it is not closed. */
  origin?: Origin;
}

/** How one version stands, apart from any attack. */
export interface Standing {
  version: Version;
  /** Only a loop has any. */
  evidence?: Trial;
  records: Replayed[];
  /** Records that are known to be open, by `failureKey`. */
  accepted: { id: string; key: string; until: string }[];
  checks: GuardResult[];
  /** The checks of the change from the run's starting version to this one. */
  review?: Checked;
}

export interface Decision {
  decision: 'fix' | 'record' | 'defer';
  restated: string;
  reason: string;
  severity?: Severity;
  /** The earlier finding that this one repeats. */
  repeats?: string;
}

/** What a turn did to the user's tree. */
export interface Change {
  version: Version;
  paths: string[];
  /** Those of `paths` that are existing tests or settings of a test runner. */
  testEdits: string[];
  /** Those of `paths` that are gone. */
  deleted?: string[];
  diff: string;
}

export interface Try extends Omit<Change, 'version'> {
  rootCause: string;
  summary: string;
  sweep: string;
  verified: boolean;
  /** What proofhouse checked, or why it refused the try. */
  verification: string;
  /** Records that a try which did close its own finding reopened. */
  reopened: string[];
  /** For a verified repair of a record of code. */
  regressionTest?: RegressionTest;
  /** Where a refused try's files are kept. */
  kept?: string;
}

/** A trial, with what the loop knows of it beside its result. */
export interface Attack extends Trial {
  /** Which of the run's attackers handed it in. */
  attacker?: number;
  /** It was handed in after that attacker's probes were returned to it. */
  rewritten?: boolean;
  /** Where it failed: what it did on the starting version, and what was seen there. */
  origin?: Origin;
  onBase?: string;
  /** Only where an attacker tries it: the changed lines that none of its tries has run yet. */
  unreached?: FileLines[];
}

/** One attacker's reply. */
export interface Batch {
  attacker: number;
  attacks: Json[];
  gaps: Gap[];
}

export interface Finding {
  id: string;
  /** `check` is one of the config's checks that passed earlier in the run and fails now. */
  kind: 'attack' | 'exploit' | 'evidence' | 'check' | 'gap' | 'review';
  /** For the kind `review`: what the checks of the change said. */
  review?: ReviewFinding;
  /** Why its probe, which was to be recorded, could not be. */
  notRecorded?: string;
  trial: Attack;
  /** Where it was found after a repair, and so not on the version that its round attacked. */
  version?: Version;
  exploit?: string;
  decision?: Decision;
  dispute?: { text: string; upheld?: boolean; superseded?: boolean };
  tries: Try[];
  /** `elsewhere`: an earlier repair, or the user, closed it. */
  closed?: 'repaired' | 'elsewhere';
}

export interface Round {
  number: number;
  authority: Authority;
  /** Of the version that this round attacks. */
  standing: Standing;
  /** The attackers that owe a reply. */
  awaited: number[];
  replies: Batch[];
  /** How many of the replies have been run. */
  tried: number;
  trials?: Attack[];
  findings: Finding[];
  over: boolean;
}

/** The repair try that is under way. */
export interface Attempt {
  finding: string;
  /** Where undoing it goes back to. A resume moves this on, since the user may have worked in between. */
  undoTo?: Version;
  /** The user's HEAD at that time. */
  head?: string;
  reply?: { rootCause: string; summary: string; sweep: string };
  change?: Change;
  /** Its changes must be put back. */
  refused: boolean;
}

/** The turn that is due, across the processes that it may take. */
export interface PendingTurn {
  sentBack: number;
  failures: number;
  waits: number;
  replyError?: string;
  /** Why it last failed. */
  failure?: string;
  /** Seconds to let pass before it is taken again. */
  pause?: { seconds: number; reason: string };
  /** Set while an agent has it. */
  open?: { number: number; role: Role; dir: string; version: Version };
  waiting?: { brief: string; prompt: string };
}

export interface TurnRecord extends Usage {
  round: number;
  role: Role;
  agent: string;
  result: string;
  seconds: number;
}

export type Outcome = 'clean' | 'limit-reached' | 'blocked';

export interface Halt {
  outcome: Outcome;
  reason: string;
  nextAction: string;
  /** `--resume` may go on from here, once its cause is gone. */
  resumable: boolean;
}

export interface State {
  start: Start;
  /** The start's, with any limit that a resume raised. */
  contract: Contract;
  authority: { round: number; level: Authority; reason: string }[];
  /** The user's tree, as last seen. */
  version: Version;
  build?: { summary: string } & Omit<Change, 'version'>;
  /** `uncontrolled`: the stop probe could not be run on the starting version. */
  stop: {
    source?: StopSource;
    control?: Trial;
    built?: Trial;
    uncontrolled?: boolean;
    settled: boolean;
    refusals: string[];
  };
  standing?: Standing;
  /** The checks that have passed on any version that the run kept. */
  passedChecks: string[];
  rounds: Round[];
  attempt?: Attempt;
  turn: PendingTurn;
  /** The folder that every repair turn gets, so that what one left there serves the next. */
  repairDir?: string;
  turns: TurnRecord[];
  seconds: number;
  notes: string[];
  halt?: Halt;
  finished?: { receipt?: string; extra: KernelOutcome };
}

export function authorityOf(state: State): Authority {
  return state.authority.at(-1)?.level ?? state.contract.authority;
}

export function findingsOf(state: State): Finding[] {
  return state.rounds.flatMap((round) => round.findings);
}

export function spentUsd(state: State): number {
  return state.turns.reduce((sum, turn) => sum + (turn.usd ?? 0), 0);
}

export function agentFor(state: State, role: Role): string {
  const { builder, attacker, judge } = state.start.agents;
  return { build: builder, repair: builder, attack: attacker, judge }[role];
}

export function attackersOf({ start }: State): Attacker[] {
  const name = start.agents.attacker;
  return start.kinds?.attackers ?? [{ name, kind: name === 'builtin' ? 'builtin' : 'cmd' }];
}

export function judgeKind({ start }: State): AgentKind {
  return start.kinds?.judge ?? (start.agents.judge === 'builtin' ? 'builtin' : 'cmd');
}

/** A figure that no turn reports stays absent. */
export function totalUsage(turns: Usage[]): Usage {
  const total = (field: keyof Usage): number | undefined =>
    turns.some((turn) => turn[field] !== undefined)
      ? turns.reduce((sum, turn) => sum + (turn[field] ?? 0), 0)
      : undefined;
  return { inputTokens: total('inputTokens'), outputTokens: total('outputTokens'), usd: total('usd') };
}
