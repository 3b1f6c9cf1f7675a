// What one version made of a transcript, with the reasons for a failure kept apart.
import type { Trial } from './types.ts';

export interface Side {
  /**
   * Only the first three tested an expectation.
   * - `stopped`: a precondition failed, or a program of the project is not in this version.
   * - `could-not-run`: the machine's failure, which says nothing about the version.
   */
  outcome: 'held' | 'broke' | 'flaky' | 'stopped' | 'did-not-build' | 'could-not-run';
  trial: Trial;
}

export function sideOf(trial: Trial): Side {
  const { result, cause } = trial;
  if (cause === 'build') return { outcome: 'did-not-build', trial };
  if (result === 'held' || result === 'broke' || result === 'flaky') return { outcome: result, trial };
  return { outcome: cause === 'precondition' || cause === 'no-file' ? 'stopped' : 'could-not-run', trial };
}
