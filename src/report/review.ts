// A review, for a terminal: the verdict, then each defect and question in a few lines.
import { mutantsLine } from '../core/mutants.ts';
import { clip, count, grouped, hanging, indent, listed, oneLine } from '../core/text.ts';
import type { Gap } from '../core/types.ts';
import { SHORT_DIGEST } from '../gate/changes.ts';
import type { ReviewedFinding, ReviewReport } from '../loop/review-result.ts';
import { baseOutcome, failingStep, labelledLines, unmetExpectation } from './failure-text.ts';

const SHOWN_CHARACTERS = 900;

export function reviewText(report: ReviewReport, verbose = false): string {
  const { findings, gaps, attacks, notes, run } = report;
  const shown = findings.filter(({ level }) => verbose || level !== 'note');
  const hidden = findings.length - shown.length;
  return paragraphs([
    [reviewHeadline(report), ...notes.map((note) => `Note: ${hanging(note)}`), reviewScope(report)],
    ...shown.map((finding) => [findingHeading(finding), indent(findingDetail(finding, verbose))]),
    gaps.map((gap) => gapLine(gap, verbose)),
    verbose ? attacks.map(({ result, title }) => `${result.padEnd(11)} ${oneLine(title)}`) : [],
    [
      ...nextSteps(report),
      ...(hidden > 0 ? [`${count(hidden, 'note')}, such as an old bug or an accepted finding: add --verbose.`] : []),
      ...(verbose ? [`Run: ${run}`, `Receipt: ${report.receipt}`] : []),
    ],
  ]);
}

/** Empty lines and empty paragraphs are left out. */
export function paragraphs(sections: string[][]): string {
  return sections
    .map((lines) => lines.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

export function reviewHeadline({ verdict, reason }: ReviewReport): string {
  return `${verdict}: ${reason}`;
}

export function reviewScope({
  base,
  examined: { files, tests, probes, records, calls, mutants },
}: Pick<ReviewReport, 'base' | 'examined'>): string {
  const ran = [
    ...(tests.base + tests.change > 0
      ? [`${count(tests.base, 'test')} on the base and ${grouped(tests.change)} on the change`]
      : []),
    // A review that an earlier release stored has no calls.
    ...(calls?.compared ? [`${count(calls.compared, 'call')} of ${count(calls.functions, 'function')} on both`] : []),
    ...(probes > 0 ? [count(probes, 'probe')] : []),
    ...(records > 0 ? [count(records, 'record')] : []),
  ];
  const name = base.commit.startsWith(base.ref) ? '' : `${oneLine(base.ref)} at `;
  return `${count(files, 'file')} changed since ${name}${base.commit.slice(0, 8)}.${ran.length > 0 ? ` Ran ${ran.join(', ')}.` : ''}${mutants && files > 0 ? `\n${mutantsLine(mutants)}` : ''}`;
}

export function placeOf({ file, line }: ReviewedFinding): string {
  return file ? `${oneLine(file)}${line ? `:${line}` : ''}` : '';
}

export function findingHeading(finding: ReviewedFinding): string {
  const { level, id, severity, origin, kind, exploit } = finding;
  const traits = [severity, kind === 'attack' && origin !== 'unknown' && origin, exploit].filter(Boolean).join(', ');
  return [level, id, traits && `(${traits})`, placeOf(finding)].filter(Boolean).join(' ');
}

/** A test's finding is brief already. A probe's tells every step, unless it is cut down here. */
export function findingDetail(finding: ReviewedFinding, verbose = false): string {
  const { title, kind, origin, expected, before, after, reason, advice, reproduce } = finding;
  const isProbe = kind === 'attack' || kind === 'exploit-open';
  const shown = (text: string | undefined, ofProbe: (text: string) => string): string | undefined =>
    !text || verbose ? text : isProbe ? ofProbe(text) : clip(text, SHOWN_CHARACTERS);
  const rows = labelledLines({
    expected: shown(expected, unmetExpectation),
    before: shown(before, (text) => baseOutcome(text, after ?? '', origin)),
    after: shown(after, failingStep),
    why: reason && oneLine(reason, verbose ? Infinity : 400),
    advice,
    page: finding.screenshot,
    repeat: reproduce,
  });
  return [oneLine(title, 400), ...rows].join('\n');
}

export function gapLine({ attack, blocker, blocking }: Gap, verbose = false): string {
  const why = verbose ? blocker.trim() : failingStep(blocker);
  return `${blocking ? 'Blocking gap' : 'Gap'}: ${oneLine(attack)}: ${hanging(why)}`;
}

export function nextSteps({ findings, changes, nextAction }: ReviewReport): string[] {
  const { digest, files, defects, trusted } = changes;
  const recorded = findings.flatMap(({ kind, exploit }) => (kind !== 'exploit-open' && exploit) || []);
  // Where it covers both policy and defects, its end is the defects' part.
  const shown = files.length > 0 && defects.length > 0 ? digest : digest?.slice(0, SHORT_DIGEST);
  const accepts = [
    ...(defects.length > 0 ? [defects.length > 1 ? 'these defects' : 'this defect'] : []),
    ...(files.length > 0 ? ['that policy'] : []),
  ];
  return [
    recorded.length > 0 &&
      `Recorded: ${listed(recorded)}. Commit the ledger's new files, with each record's generated test and changelog line.`,
    nextAction && `Next: ${nextAction}`,
    !trusted && files.length > 0 && `The base's policy was used, and not the change's: ${listed(files)}.`,
    !trusted && digest && `To accept ${accepts.join(' and ')}: --trust-changes ${shown}`,
    findings.some(({ level }) => level === 'question') && 'To quiet a question: --dismiss ID',
  ].filter((step) => typeof step === 'string');
}
