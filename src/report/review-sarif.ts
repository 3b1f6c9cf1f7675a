import type { ReviewReport } from '../loop/review-result.ts';
import { findingDetail } from './review.ts';
import { sarifLog } from './sarif.ts';

const LEVELS = { defect: 'error', question: 'warning', note: 'note' } as const;

export function reviewSarif({ verdict, reason, findings, gaps, examined }: ReviewReport): string {
  const results = findings.map((finding) => {
    const { kind, level, file, line, id } = finding;
    return { rule: kind, level: LEVELS[level], text: findingDetail(finding), file, line, id };
  });
  return sarifLog(results, verdict !== 'inconclusive', { verdict, reason, gaps, examined });
}
