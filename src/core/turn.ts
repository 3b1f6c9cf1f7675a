// The one interface between the loop and every agent.
import type { Json } from './digest.ts';
import type { Survivor } from './mutants.ts';
import type { Origin, ReviewFinding } from './review.ts';
import type { LentFolder } from './target.ts';
import type { Authority, Reproduction, Rule, Trial, Version } from './types.ts';

export type Role = 'build' | 'attack' | 'judge' | 'repair';

/** A finding as judges and repairers see it: the attacker's claim beside what proofhouse observed. */
export interface BriefFinding extends Pick<
  Trial,
  'result' | 'title' | 'cites' | 'rule' | 'claim' | 'expected' | 'observed'
> {
  id: string;
  /**
   * What the judge's decisions mean for it.
   * - `attack`, `exploit` (an earlier record that is not closed), `evidence` (the stop evidence failed): as usual.
   * - `gap` (a probe with no verdict): `record` dismisses it, `fix` confirms a flaky one, and anything else leaves it blocking.
   * - `stop-probe` (the builder's proposed evidence): `record` accepts it as showing the stop condition; anything else refuses it.
   * - `dispute` (a repairer says that the finding is wrong): `record` upholds the dispute; anything else rejects it.
   * - `defect`, `question` (from the checks of the change): as usual.
   * - `mended` (a probe rewritten after a refactor): `record` accepts it in place of `earlierProbe`; anything else refuses it.
   */
  kind: 'attack' | 'exploit' | 'evidence' | 'gap' | 'stop-probe' | 'dispute' | 'defect' | 'question' | 'mended';
  /** What the same probe did on the base, and what was seen there. */
  origin?: Origin;
  onBase?: string;
  probe: Json;
  earlierProbe?: Json;
  exploit?: string;
  dispute?: string;
  /** For a `stop-probe`: it could not be run on the starting version, so nothing shows that it can fail. */
  uncontrolled?: boolean;
  /** For a repair: each earlier try, and why proofhouse refused it. */
  failedTries?: { summary: string; refused: string; diff: string }[];
}

/** All that an agent is told. It is the JSON at `$PROOFHOUSE_BRIEF`, and the prompt is written from it alone. */
export interface Brief {
  role: Role;
  workdir: string;
  work: string;
  stop: string;
  constraints: string[];
  authority: Authority;
  rules: Rule[];
  diff: string;
  /** Whether this is a review of a change that exists, where nothing is repaired. */
  review?: boolean;
  /** Every path that differs from the base, however long the diff is. */
  changed?: string[];
  /** For an attack or a judge: a folder that holds the base, built. */
  base?: string;
  /** For an attack or a judge: how the project is built and tested, and the versions of its runtimes. */
  commands?: string[];
  toolchain?: Record<string, string>;
  /** For an attack: what the checks of the change found. */
  leads?: ReviewFinding[];
  /** For an attack: the mutants of the changed lines that nothing noticed. */
  survivors?: Survivor[];
  /** For a build or a repair: a folder for its own files, which lasts for the whole run. */
  scratch?: string;
  /** For a repair: the round's other confirmed findings that are still open. */
  otherFindings?: BriefFinding[];
  findings?: BriefFinding[];
  finding?: BriefFinding;
  /** For an attack turn: this attacker's own probes that failed, and gave no verdict. */
  returned?: BriefFinding[];
  /** For an attack turn that only mends probes: the records that a refactor made lapse. */
  lapsed?: BriefFinding[];
  /** For a build or a repair: the user's command for the stop condition. */
  stopCheck?: string;
  /** For a repair: the checks that pass now, and must still pass after it. */
  checks?: string[];
  /** For a build: whether a `stopProbe` is owed. */
  needsStopProbe?: boolean;
  /** For a build turn that is only asked for a `stopProbe`: why the last one did not count. */
  stopProbeRefused?: string;
  /** From the target, for a build or a repair: where to make changes. */
  instructions?: string;
  /** For a build or a repair, where only one file may be edited: that file, relative to `workdir`. */
  edit?: string;
  /** Why this turn's last reply was sent back. */
  replyError?: string;
}

export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
  /** Absent where the agent reports no cost. */
  usd?: number;
}

export interface Turn {
  /** The agent adds `workdir`: only it knows where the folder will appear. */
  brief: Omit<Brief, 'workdir'>;
  /** The project's own path. */
  root: string;
  /** A disposable copy to work in. Without one, the turn works in the user's tree. */
  copy?: { dir: string; lent: LentFolder[] };
  /** An empty folder of this turn's own, outside the run's folder, that the agent may see and write. */
  scratch: string;
  /** A folder in the run's folder for the prompt and the agent's output. The agent never sees it. */
  logs: string;
  /** What is left of the run's money. */
  maxUsd?: number;
  /** Aborts on Ctrl-C and when the run's time is up. */
  signal: AbortSignal;
  /** What is wrong with a reply, if anything. */
  check(reply: unknown): string | undefined;
  /** Runs an attack for the agent to see. The result counts for nothing. */
  tryAttack(attack: unknown): Promise<Trial[]>;
  /** What the agent is doing, and what the turn has cost so far. */
  onActivity(text: string, usage?: Usage): void;
  /** For built-in agents only: the version in hand, and every failure that a repair must leave closed. */
  version: Version;
  known: Reproduction[];
}

export type TurnResult = { usage?: Usage } &
  /** Not yet checked. Text is parsed as a document. */
  (
    | { kind: 'reply'; reply: unknown }
    /** Handed off: both are paths. */
    | { kind: 'waiting'; brief: string; prompt: string }
    /** It crashed, hung or said nothing. */
    | { kind: 'failed'; reason: string }
    /** A rate limit or an overloaded service: wait, and take the same turn again. */
    | { kind: 'wait'; reason: string; seconds?: number }
    /** It cannot work until the user acts, as with a bad login. */
    | { kind: 'blocked'; reason: string; fix: string }
  );

/** What stands behind an agent's name. */
export type AgentKind = 'builtin' | 'handoff' | 'cmd' | 'model';

export interface Agent {
  readonly name: string;
  readonly kind: AgentKind;
  /** What proofhouse cannot enforce for this agent in this role. Said at the start, and in the report. */
  limits(role: Role): string[];
  /** Why it could take no turn at all, where that is known without starting it. */
  obstacle?(): { reason: string; fix: string } | undefined;
  /** No process of the turn is left when this settles. It rejects with the signal's reason if aborted. */
  take(turn: Turn): Promise<TurnResult>;
}

/** An agent's name for a file that others will read. A command line may hold paths of this machine, or a key. */
export function publicName(agent: string): string {
  return agent.split(':')[0] ?? agent;
}
