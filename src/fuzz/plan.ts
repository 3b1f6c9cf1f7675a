import type { Probe } from '../probe/schema.ts';
import type { Job, Limits, Report } from './engine/job.ts';

/** How one rule is attacked, whether it has a law or a command. */
export interface Plan<Finding = unknown> {
  smoke(fails: boolean): Probe;
  job(limits: Omit<Limits, 'timeout'>): Job;
  probeFor(finding: Finding): Probe;
  /** A name that the findings of other rules share where their cause is the same. */
  causeOf?(finding: Finding): string | undefined;
  /** Keeps what a later search can start from. */
  keep?(report: Report<Finding>): void;
}
