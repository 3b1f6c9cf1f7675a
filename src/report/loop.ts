// A loop, for a terminal: the verdict, then each defect in a few lines.
import { unreachedLine } from '../core/mutants.ts';
import { count, hanging, indent, listed, oneLine } from '../core/text.ts';
import type { Attack } from '../loop/state.ts';
import type { FindingReport, LoopReport, Waiting } from '../loop/summary.ts';
import { amendmentLines } from './amendments.ts';
import { examinedLines } from './examined.ts';
import { baseOutcome, failingStep, labelledLines, unmetExpectation } from './failure-text.ts';
import {
  findingName,
  findingsShown,
  findingWord,
  regressionTestText,
  repeatCommand,
  replayCommand,
  unjudged,
} from './loop-finding.ts';
import { comparisonLines, verboseLoopText } from './loop-verbose.ts';
import { findingHeading, gapLine, paragraphs } from './review.ts';

/** Where a run closed more defects than this, each gets one line. One that is still open is always told. */
const MAX_CLOSED_TOLD = 3;

export function loopText(result: LoopReport | Waiting, verbose = false): string {
  if ('waiting' in result) return waitingText(result);
  if (verbose) return verboseLoopText(result);
  const { outcome, level, reason, notes, kernel, nextAction } = result;
  return paragraphs([
    [
      `${outcome} (level: ${level})`,
      hanging(reason),
      ...examinedLines(result),
      ...notes.map((note) => `Note: ${hanging(note)}`),
      scopeLine(result),
    ],
    ...findingParagraphs(result),
    lastRoundLines(result),
    amendmentLines(result.amendments),
    [
      kernel ? `Kernel: ${kernel}` : '',
      result.reports?.length ? `Reports: ${listed(result.reports)}` : '',
      `Next: ${hanging(nextAction)}`,
    ],
  ]);
}

/** Attacks that were only tried, with all their output. */
export function triedText(trials: Attack[]): string {
  return trials
    .flatMap((trial) => [
      `${trial.result}: ${oneLine(trial.title)}`,
      ...comparisonLines(trial, Infinity).map((line) => indent(line)),
      ...(trial.unreached ? [unreachedLine(trial.unreached)] : []),
    ])
    .join('\n');
}

function waitingText({ run, waiting: { role, brief, prompt } }: Waiting): string {
  return [
    `Waiting for the ${role} turn of run ${run}`,
    `  Instructions: ${prompt}`,
    `  As JSON:      ${brief}`,
    ...(role === 'repair'
      ? ['Until you submit, every change to this tree is part of the try, and is put back if it fails.']
      : []),
    'Do that turn, or give the instructions to an agent. Then: proofhouse submit REPLY.json',
  ].join('\n');
}

function scopeLine({ rounds, authority, usage, stopEvidence: { result, holds } }: LoopReport): string {
  const attacks = rounds.flatMap((round) => round.attacks).length;
  const facts = [
    count(rounds.length, 'round'),
    count(attacks, 'attack'),
    ...(authority.length > 1 ? [`authority raised to ${authority.at(-1)?.level}`] : []),
    ...(holds ? [] : [`stop evidence ${result === 'held' ? 'held on an earlier version' : (result ?? 'not run')}`]),
    ...(usage.usd === undefined ? [] : [`$${usage.usd.toFixed(2)} reported`]),
  ];
  return `${facts.join(', ')}. For the rest: --verbose, or proofhouse report`;
}

function findingParagraphs(result: LoopReport): string[][] {
  const all = result.rounds.flatMap(findingsShown);
  const isNews = ({ repeats, repairs, closed }: FindingReport): boolean =>
    !repeats ||
    repairs.length > 0 ||
    closed !== undefined ||
    !all.some(({ id, closed: was }) => id === repeats && !was);
  const findings = all.filter(isNews);
  const closed = findings.filter((finding) => finding.closed);
  const dismissed = findings.filter((finding) => findingWord(finding) === 'dismissed');
  const open = findings.filter((finding) => !closed.includes(finding) && !dismissed.includes(finding));
  const told = (finding: FindingReport): string[] => [heading(finding), indent(detail(finding, result))];
  // One that another repair closed has the same cause, which is told there.
  const repaired = closed.length > MAX_CLOSED_TOLD ? [] : closed.filter((finding) => finding.closed === 'repaired');
  // A search that failed is told by the paths that it found.
  const isTold = ({ kind, closed: how }: FindingReport): boolean =>
    kind === 'evidence' && how === 'elsewhere' && result.stopEvidence.source === 'search';
  const named = closed.filter((finding) => !repaired.includes(finding) && !isTold(finding));
  const recorded = named.find(({ exploit }) => exploit)?.exploit;
  const line = (finding: FindingReport, rows: Parameters<typeof labelledLines>[0]): string[] => [
    `${heading(finding)}: ${oneLine(finding.title, 140)}`,
    indent(labelledLines(rows).join('\n')),
  ];
  return [
    ...[...open, ...repaired].map(told),
    [
      ...named.flatMap((finding) => {
        const [first, ...alike] = named.filter((other) => other === finding || isTwin(finding, other));
        const ids = listed(
          alike.map(({ id, exploit }) => exploit ?? id),
          20,
        );
        return first === finding ? line(finding, { repair: repairOf(finding), also: ids }) : [];
      }),
      recorded ? `To see one again: ${replayCommand(recorded, true)}` : '',
    ],
    dismissed.flatMap((finding) => line(finding, { why: oneLine(finding.reason ?? '', 300) })),
  ];
}

/** Other ways to the same failure, which one repair closed along with its own. */
const isTwin = (a: FindingReport, b: FindingReport): boolean =>
  a.title === b.title && a.closed === 'elsewhere' && b.closed === 'elsewhere';

function repairOf({ repairs }: FindingReport): string | undefined {
  const repair = repairs.find(({ verified }) => verified);
  return repair && `${oneLine(repair.summary, 200)} (${listed(repair.paths, 5)})`;
}

function heading(finding: FindingReport): string {
  const word = findingWord(finding);
  const isReproduced = word === 'dismissed' && finding.result === 'broke';
  const state = isReproduced ? 'reproduced but dismissed' : word === 'closed' ? 'closed by an earlier change' : word;
  const place = finding.claim?.path === finding.title ? '' : oneLine(finding.claim?.path ?? '', 100);
  return [findingName(finding), state, place && `at ${place}`].filter(Boolean).join(' ');
}

function detail(finding: FindingReport, { contract }: LoopReport): string {
  const { title, review, expected, observed, onBase, origin, decision, reason, repairs } = finding;
  const last = repairs.at(-1);
  const seen = review
    ? { before: review.before, after: review.after }
    : {
        expected: unmetExpectation(expected),
        // Under `repaired`, before and after would be read as about the repair.
        [last?.verified ? 'on base' : 'before']: onBase && baseOutcome(onBase, observed, origin),
        [onBase && !last?.verified ? 'after' : 'observed']: failingStep(observed),
      };
  const rows = labelledLines({
    ...seen,
    page: finding.screenshot,
    why: decision === 'defer' && oneLine(reason ?? '', 300),
    repair: repairOf(finding),
    test: regressionTestText(last?.regressionTest),
    refused: last && !last.verified && `${count(repairs.length, 'try', 'tries')}. ${failingStep(last.verification)}`,
    repeat: repeatCommand(finding, contract),
  });
  return [oneLine(title, 300), ...rows].join('\n');
}

/** An earlier round's gaps and questions are about a version that is gone. */
function lastRoundLines({ rounds, reason }: LoopReport): string[] {
  const round = rounds.at(-1);
  if (!round) return [];
  const questions = unjudged(round).filter(
    ({ level, title }) => level === 'question' && !reason.includes(oneLine(title, 300)),
  );
  return [
    ...questions.map((question) => `${findingHeading(question)}: ${oneLine(question.title, 300)}`),
    ...[...round.gaps, ...(round.review?.gaps ?? [])].map((gap) => gapLine(gap)),
  ];
}
