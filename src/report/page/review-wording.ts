// What both forms of the report say about a review. It is plain text: each form escapes it.
import type { FindingLevel } from '../../core/review.ts';
import type { ReviewedFinding } from '../../loop/review-result.ts';
import { placeOf, reviewScope } from '../review.ts';
import type { ReviewOverview } from './overview.ts';
import { filled, originRow, spent, type Row } from './wording.ts';

const TITLES: Record<FindingLevel, string> = { defect: 'Defects', question: 'Questions', note: 'Noted' };

/** The levels that have findings, each under its title. */
export function byLevel(findings: ReviewedFinding[]): [title: string, findings: ReviewedFinding[]][] {
  return Object.entries(TITLES).flatMap(([level, title]) => {
    const some = findings.filter((finding) => finding.level === level);
    return some.length > 0 ? [[title, some]] : [];
  });
}

export function reviewRows({ work, base, examined, agents, nextSteps }: ReviewOverview): Row[] {
  return filled([
    ['Work', work],
    ['Examined', examined ? reviewScope({ base, examined }) : 'Nothing yet.'],
    [
      'Agents',
      agents.attacker ? `attacker ${agents.attacker} · judge ${agents.judge}` : `no attacker · judge ${agents.judge}`,
    ],
    ...nextSteps.map((step): Row => ['Next', step.replace(/^Next: /, '')]),
  ]);
}

export function reviewFigures({ findings, gaps, usage }: ReviewOverview): Row[] {
  const levels = Object.entries(TITLES).map(([level, title]): Row => [
    title,
    String(findings.filter((finding) => finding.level === level).length),
  ]);
  return [...levels, ['Gaps', String(gaps.length)], ...spent(usage)];
}

export function reviewedRows(finding: ReviewedFinding): Row[] {
  const { kind, origin, severity, exploit, expected, reason, advice, reproduce } = finding;
  return filled([
    ['Place', placeOf(finding)],
    ['Kind', kind],
    originRow(origin),
    ['Severity', severity],
    ['Record', exploit],
    ['Expected', expected],
    ['Why', reason],
    ['Advice', advice],
    ['Repeat', reproduce],
  ]);
}
