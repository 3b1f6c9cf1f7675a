import type { Problem } from './types.ts';

/** What a part of policy other than the ledger, such as the gauges, adds to the gate's verdict. */
export interface GateFindings {
  /** One line each, naming what was counted. Empty where policy asks for nothing. */
  counted: string[];
  /** Bad verdicts on the target. */
  problems: Problem[];
  /** What the machine could not decide. It keeps the gate from passing too. */
  undecided: Problem[];
  /** What a reviewer should know, and that decides nothing. */
  notes?: string[];
}
