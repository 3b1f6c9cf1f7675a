import type { ReviewReport } from '../loop/review-result.ts';
import { junitXml, type JunitCase } from './junit.ts';
import { findingDetail, findingHeading, gapLine, nextSteps, reviewHeadline, reviewScope } from './review.ts';

/** One test case for each finding, and one for the verdict, so that the report fails exactly when the review does. */
export function reviewJunit(report: ReviewReport): string {
  const findings = report.findings.map((finding): JunitCase => {
    const text = `${findingHeading(finding)}\n${findingDetail(finding)}`;
    const name = `${finding.id} ${finding.title}`;
    return finding.level === 'defect'
      ? { name, problem: { is: 'failure', type: finding.kind, message: finding.title, text } }
      : { name, skipped: true, output: text };
  });
  const { verdict } = report;
  const message = reviewHeadline(report);
  const text = [message, reviewScope(report), ...report.gaps.map((gap) => gapLine(gap)), ...nextSteps(report)].join(
    '\n',
  );
  const isTold = verdict === 'pass' || findings.some(({ problem }) => problem);
  const problem = isTold
    ? undefined
    : ({ is: verdict === 'fail' ? 'failure' : 'error', type: verdict, message, text } as const);
  return junitXml('review', [...findings, { name: 'verdict', problem, output: text }]);
}
