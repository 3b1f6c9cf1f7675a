// A review in the formats that put findings at their lines.
import type { ReviewReport } from '../loop/review-result.ts';
import { annotations, codeQuality, type Located } from './located.ts';
import { findingDetail, gapLine } from './review.ts';
import { sarifLog } from './sarif.ts';

const LEVELS = { defect: 'error', question: 'warning', note: 'note' } as const;

function located({ verdict, reason, nextAction, findings, gaps }: ReviewReport): Located[] {
  const results = findings.map((finding): Located => {
    const { kind, level, file, line, id } = finding;
    return { rule: kind, level: LEVELS[level], text: findingDetail(finding), file, line, id };
  });
  if (verdict !== 'inconclusive') return results;
  const why = [
    `No verdict: ${reason}.`,
    ...gaps.filter(({ blocking }) => blocking).map((gap) => gapLine(gap)),
    nextAction,
  ];
  return [{ rule: verdict, level: 'error', text: why.join('\n') }, ...results];
}

export function reviewSarif(report: ReviewReport): string {
  const { verdict, reason, gaps, examined } = report;
  return sarifLog(located(report), { verdict, reason, gaps, examined });
}

export const reviewAnnotations = (report: ReviewReport): string => annotations(located(report));
export const reviewCodeQuality = (report: ReviewReport): string => codeQuality(located(report));
