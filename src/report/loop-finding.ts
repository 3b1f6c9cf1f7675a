// What every rendering of a loop says about one finding.
import { isMap } from '../core/json.ts';
import type { RegressionTest, ReviewFinding } from '../core/review.ts';
import { listed, oneLine } from '../core/text.ts';
import type { Contract } from '../loop/state.ts';
import type { FindingReport, RoundReport } from '../loop/summary.ts';

/** A flaky or unavailable probe is told as a gap, unless the judge called it a defect. */
export const findingsShown = (round: RoundReport): FindingReport[] =>
  round.findings.filter(({ kind, decision }) => kind !== 'gap' || decision === 'fix');

/** What the checks of the change said in this round, and no judge heard. */
export function unjudged({ review, findings }: RoundReport): ReviewFinding[] {
  return (review?.findings ?? []).filter(({ id }) => !findings.some((finding) => finding.review?.id === id));
}

export function findingWord({ decision, closed, dispute }: FindingReport): string {
  if (closed) return closed === 'repaired' ? 'repaired' : 'closed';
  if (decision === 'record' || dispute?.upheld) return 'dismissed';
  return decision === undefined ? 'not judged' : decision === 'defer' ? 'deferred' : 'not repaired';
}

/** `F1 (EXP-001, high, introduced)`. */
export function findingName({ id, exploit, review, severity, origin }: FindingReport): string {
  const traits = [exploit, review?.kind, severity, origin !== 'unknown' && origin].filter(Boolean);
  return traits.length > 0 ? `${id} (${traits.join(', ')})` : id;
}

/** A probe that has no record has no such command. */
export function repeatCommand(
  finding: FindingReport,
  { stopCheck }: Pick<Contract, 'stopCheck'> = {},
): string | undefined {
  const { exploit, closed, kind, review, transcript } = finding;
  if (exploit) return replayCommand(exploit, closed !== undefined);
  if (kind === 'check' && isMap(transcript) && typeof transcript.check === 'string') return transcript.check;
  return kind === 'evidence' ? stopCheck : review?.reproduce;
}

export function replayCommand(exploit: string, isClosed: boolean): string {
  return `proofhouse replay ${exploit}${isClosed ? ' --at discovery' : ''}`;
}

/** Nothing, where the repair touched no test. */
export function regressionTestText(test: RegressionTest | undefined): string | undefined {
  if (test?.status !== 'verified') return test?.reason && `Not verified: ${test.reason}`;
  const names = test.tests.map(
    ({ name, file }) => `"${oneLine(name, 80)}"${file && file !== name ? ` in ${file}` : ''}`,
  );
  return `${listed(names, 3)} failed where it was found, and passes now`;
}
