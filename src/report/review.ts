// A review, for a terminal: the verdict, then each defect and question in a few lines.
import { clip, count, hanging, indent, listed, oneLine } from '../core/text.ts';
import type { Gap } from '../core/types.ts';
import { SHORT_DIGEST } from '../gate/changes.ts';
import type { ReviewedFinding, ReviewReport } from '../loop/review-result.ts';

const SHOWN_CHARACTERS = 500;

export function reviewText(report: ReviewReport, verbose = false): string {
  const { findings, gaps, attacks, notes, run } = report;
  const limit = verbose ? Infinity : SHOWN_CHARACTERS;
  const shown = findings.filter(({ level }) => verbose || level !== 'note');
  const hidden = findings.length - shown.length;
  const sections = [
    [reviewHeadline(report), reviewScope(report)],
    ...shown.map((finding) => [findingHeading(finding), indent(findingDetail(finding, limit))]),
    gaps.map((gap) => gapLine(gap, limit)),
    verbose ? attacks.map(({ result, title }) => `${result.padEnd(11)} ${oneLine(title)}`) : [],
    notes.map((note) => `Note: ${hanging(note)}`),
    [
      ...nextSteps(report),
      ...(hidden > 0 ? [`${count(hidden, 'note')}, such as an old bug or an accepted finding: add --verbose.`] : []),
      ...(verbose ? [`Run: ${run}`, `Receipt: ${report.receipt}`] : []),
    ],
  ];
  return sections
    .map((lines) => lines.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

export function reviewHeadline({ verdict, reason }: ReviewReport): string {
  return `${verdict}: ${reason}`;
}

export function reviewScope({ base, examined: { files, tests, probes, records } }: ReviewReport): string {
  const ran = [
    ...(tests.base + tests.change > 0
      ? [`${count(tests.base, 'test')} on the base and ${tests.change} on the change`]
      : []),
    ...(probes > 0 ? [count(probes, 'probe')] : []),
    ...(records > 0 ? [count(records, 'record')] : []),
  ];
  const name = base.commit.startsWith(base.ref) ? '' : `${oneLine(base.ref)} at `;
  return `${count(files, 'file')} changed since ${name}${base.commit.slice(0, 8)}.${ran.length > 0 ? ` Ran ${ran.join(', ')}.` : ''}`;
}

export function placeOf({ file, line }: ReviewedFinding): string {
  return file ? `${oneLine(file)}${line ? `:${line}` : ''}` : '';
}

export function findingHeading(finding: ReviewedFinding): string {
  const { level, id, severity, origin, kind, exploit } = finding;
  const traits = [severity, kind === 'attack' && origin !== 'unknown' && origin, exploit].filter(Boolean).join(', ');
  return [level, id, traits && `(${traits})`, placeOf(finding)].filter(Boolean).join(' ');
}

export function findingDetail(finding: ReviewedFinding, limit = SHOWN_CHARACTERS): string {
  const { title, expected, before, after, reason, advice, reproduce } = finding;
  const rows = Object.entries({ expected, before, after }).map(
    ([name, text]) => [name, text && clip(text.trim(), limit)] as const,
  );
  return [
    oneLine(title, 400),
    ...[...rows, ['why', reason && oneLine(reason, 400)], ['advice', advice], ['repeat', reproduce]].flatMap(
      ([name, text]) => (text ? `${`${name}:`.padEnd(10)}${hanging(text, ' '.repeat(10))}` : []),
    ),
  ].join('\n');
}

export function gapLine({ attack, blocker }: Gap, limit = SHOWN_CHARACTERS): string {
  return `Gap: ${oneLine(attack)}: ${hanging(clip(blocker.trim(), limit))}`;
}

export function nextSteps({ findings, changes, nextAction }: ReviewReport): string[] {
  const { digest, files, defects, trusted } = changes;
  // Where it covers both policy and defects, its end is the defects' part.
  const shown = files.length > 0 && defects.length > 0 ? digest : digest?.slice(0, SHORT_DIGEST);
  const accepts = [
    ...(defects.length > 0 ? [defects.length > 1 ? 'these defects' : 'this defect'] : []),
    ...(files.length > 0 ? ['that policy'] : []),
  ];
  return [
    nextAction && `Next: ${nextAction}`,
    !trusted && files.length > 0 && `The base's policy was used, and not the change's: ${listed(files)}.`,
    !trusted && digest && `To accept ${accepts.join(' and ')}: --trust-changes ${shown}`,
    findings.some(({ level }) => level === 'question') && 'To quiet a question: --dismiss ID',
  ].filter((step) => typeof step === 'string');
}
