import { count, markdownBlock, markdownText } from '../core/text.ts';
import type { ReviewReport } from '../loop/review-result.ts';
import { findingDetail, findingHeading, gapLine, nextSteps, reviewHeadline, reviewScope } from './review.ts';

/** GitHub drops a job summary that is over 1 MiB. */
const MAX_FINDINGS = 50;

export function reviewMarkdown(report: ReviewReport): string {
  const { findings, gaps, notes } = report;
  const left = findings.length - MAX_FINDINGS;
  const lines = [...gaps.map((gap) => gapLine(gap)), ...notes, ...nextSteps(report)];
  const blocks = [
    `## proofhouse review — ${markdownText(reviewHeadline(report))}`,
    markdownText(reviewScope(report)),
    ...findings
      .slice(0, MAX_FINDINGS)
      .flatMap((finding) => [`**${markdownText(findingHeading(finding))}**`, markdownBlock(findingDetail(finding))]),
    left > 0 && `…and ${count(left, 'more finding')}.`,
    lines.map((line) => `- ${markdownText(line, 600)}`).join('\n'),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n\n`;
}
