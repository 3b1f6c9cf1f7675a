import type { Project } from '../config/project.ts';
import type { AmendmentReport } from '../core/amendment.ts';
import type { Json } from '../core/digest.ts';
import type { FileLines } from '../core/mutants.ts';
import type { Checked, RegressionTest } from '../core/review.ts';
import type { Target, TrialOptions, Targets } from '../core/target.ts';
import type { Agent } from '../core/turn.ts';
import type { Version } from '../core/types.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { contractRules } from './briefs.ts';
import { authorityOf, type State } from './state.ts';

interface Sides {
  base: Version;
  version: Version;
}

/** The parts that the driver acts through. */
export interface Session {
  project: Project;
  target: Target;
  ledger: Ledger;
  agents: { builder: Agent; attackers: Agent[]; judge: Agent };
  /** Every file that judges, root-relative. */
  policyFiles: () => string[];
  /** The checks of a change that need no model. A kernel has none. */
  checkChange?: (change: Sides & { work: string; probes: Json[] }) => Promise<Checked>;
  /** Runs the tests in `paths` on the repair and on `base`, where its defect was found. */
  checkRegressionTest?: (repair: Sides & { paths: string[] }) => Promise<RegressionTest>;
  /** Absent where mutants get no time. */
  mutants?: {
    /** Runs probes that held against the mutants that are left. */
    withProbes(change: Sides, checked: Checked, probes: Json[]): Promise<Checked>;
    linesUnreached(change: Sides, checked: Checked, probe: Json): Promise<FileLines[] | undefined>;
  };
  /** For a kernel: writes the report of each tournament on this version, and gives their paths. */
  writeReports?: (version: Version, amendments?: AmendmentReport[]) => Promise<string[]>;
  map: Targets['map'];
  runDir: string;
  /** The same set as the project's. */
  runFiles: Set<string>;
}

export function trialOptions(state: State): TrialOptions {
  const { review, baseCommit } = state.start;
  return { authority: authorityOf(state), rules: contractRules(state), base: review?.base.commit ?? baseCommit };
}
