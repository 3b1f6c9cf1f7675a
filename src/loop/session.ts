import type { Project } from '../config/project.ts';
import type { Checked } from '../core/review.ts';
import type { Target, TrialOptions, Targets } from '../core/target.ts';
import type { Agent } from '../core/turn.ts';
import type { Version } from '../core/types.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { contractRules } from './briefs.ts';
import { authorityOf, type State } from './state.ts';

/** The parts that the driver acts through. */
export interface Session {
  project: Project;
  target: Target;
  ledger: Ledger;
  agents: { builder: Agent; attackers: Agent[]; judge: Agent };
  /** Every file that judges, root-relative. */
  policyFiles: () => string[];
  /** The checks of a change that need no model. A kernel has none. */
  checkChange?: (change: { base: Version; version: Version; work: string }) => Promise<Checked>;
  map: Targets['map'];
  runDir: string;
  /** The same set as the project's. */
  runFiles: Set<string>;
}

export function trialOptions(state: State): TrialOptions {
  return { authority: authorityOf(state), rules: contractRules(state) };
}
