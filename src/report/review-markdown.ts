import { count, markdownBlock, markdownText } from '../core/text.ts';
import { SHORT_DIGEST } from '../gate/changes.ts';
import type { ReviewedFinding, ReviewReport } from '../loop/review-result.ts';
import { findingDetail, findingHeading, gapLine, nextSteps, reviewHeadline, reviewScope } from './review.ts';

/** GitHub drops a job summary that is over 1 MiB. */
const MAX_FINDINGS = 50;
const MAX_REMARKS = 20;

interface Layout {
  /** How many findings are shown. */
  limit?: number;
  linkTo?: (file: string, line?: number) => string;
}

export function reviewMarkdown(report: ReviewReport, { limit = MAX_FINDINGS, linkTo }: Layout = {}): string {
  const { findings, gaps, notes } = report;
  const left = findings.length - limit;
  const remarks = [...gaps.map((gap) => gapLine(gap)), ...notes];
  const more = remarks.length > MAX_REMARKS ? [`…and ${remarks.length - MAX_REMARKS} more.`] : [];
  const heading = (finding: ReviewedFinding): string => {
    const text = `**${markdownText(findingHeading(finding))}**`;
    return linkTo && finding.file ? `${text} ([see it](<${linkTo(finding.file, finding.line)}>))` : text;
  };
  const blocks = [
    `## proofhouse review — ${markdownText(reviewHeadline(report))}`,
    markdownText(reviewScope(report)),
    ...findings.slice(0, limit).flatMap((finding) => [heading(finding), markdownBlock(findingDetail(finding))]),
    left > 0 && `…and ${count(left, 'more finding')}.`,
    [...remarks.slice(0, MAX_REMARKS), ...more, ...nextSteps(report)]
      .map((line) => `- ${markdownText(line, 600)}`)
      .join('\n'),
    labelsLine(report),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n\n`;
}

/** A label holds 50 characters. */
function labelsLine({ changes: { digest, files, defects, trusted } }: ReviewReport): string | undefined {
  if (trusted || !digest) return undefined;
  const second = files.length > 0 && defects.length > 0 ? ` and \`accept:${digest.slice(SHORT_DIGEST)}\`` : '';
  return `On a pull request, a maintainer accepts that with the label \`trust:${digest.slice(0, SHORT_DIGEST)}\`${second}.`;
}
