// All that the HTML page and the pull-request Markdown show.
import type { MutantCheck, Survivor } from '../../core/mutants.ts';
import type { ReviewFinding } from '../../core/review.ts';
import type { Problem, Rule, Trial } from '../../core/types.ts';
import type { Refused } from '../../gauge/judge.ts';
import type { GaugeState } from '../../gauge/verdict.ts';
import type { ReplayOutcome as Replayed } from '../../ledger/replay.ts';
import type { ReviewReport } from '../../loop/review-result.ts';
import type { Outcome } from '../../loop/state.ts';
import type { LoopReport } from '../../loop/summary.ts';

/** The last three are no verdict: the run has not ended. */
export type RunOutcome = Outcome | 'waiting' | 'running' | 'interrupted';

/** The change that was last examined, with what is known of its lines. */
export interface ChangeOverview extends Pick<MutantCheck, 'marks'> {
  diff: string;
  survivors: Survivor[];
  findings: Pick<ReviewFinding, 'level' | 'title' | 'file' | 'line'>[];
}

export interface RunOverview extends Omit<LoopReport, 'outcome' | 'level'> {
  outcome: RunOutcome;
  /** `unsigned` where no receipt of this user's vouches for the journal. */
  level: LoopReport['level'] | 'unsigned';
  /** Whether the target is still at the run's last version. Absent where it could not be read. */
  current?: boolean;
  /** Absent for a kernel, and once the cache has lost the versions. */
  change?: ChangeOverview;
}

export interface ReviewOverview
  extends
    Pick<RunOverview, 'run' | 'level' | 'current' | 'reason' | 'version' | 'usage' | 'notes' | 'turns' | 'change'>,
    Pick<ReviewReport, 'work' | 'base' | 'findings' | 'gaps' | 'attacks'> {
  outcome: ReviewReport['verdict'] | Exclude<RunOutcome, Outcome>;
  /** Absent until the checks of the change have run. */
  examined?: ReviewReport['examined'];
  agents: { attacker: string; judge: string };
  nextSteps: string[];
}

export interface RecordOverview {
  id: string;
  title: string;
  rule: Rule;
  /** Absent where the user asked for no replay. */
  now?: Replayed;
  /** The record on its discovery version, where no run tells its story. */
  found?: Trial;
}

export interface GaugesOverview {
  verdict: string;
  level: string;
  gauges: GaugeState[];
  rejected: Refused[];
}

export interface Overview {
  project: string;
  madeAt: string;
  /** A report tells a loop, a review, or neither. */
  run?: RunOverview;
  review?: ReviewOverview;
  records: RecordOverview[];
  gauges?: GaugesOverview;
  /** What could not be read. */
  problems: Problem[];
}
