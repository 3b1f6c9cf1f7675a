// All that a loop did, round by round, for a terminal.
import { clip, count, grouped, hanging, indent, listed, oneLine } from '../core/text.ts';
import type { Attack, Change, TurnRecord } from '../loop/state.ts';
import type { FindingReport, LoopReport, RoundReport } from '../loop/summary.ts';
import { amendmentLines } from './amendments.ts';
import { examinedLines } from './examined.ts';
import { findingName, findingsShown, repeatCommand, unjudged } from './loop-finding.ts';
import { findingDetail, findingHeading, paragraphs, placeOf } from './review.ts';

const MAX_OUTPUT_SHOWN = 600;

export function verboseLoopText(result: LoopReport): string {
  const { outcome, level, reason, contract, authority, build, checks, notes } = result;
  const sections = [
    [`${outcome} (level: ${level})`, hanging(reason), ...examinedLines(result)],
    stopEvidenceLines(result),
    [
      `Authority: ${authority.map((entry, at) => (at === 0 ? entry.level : `${entry.level} from round ${entry.round} (${oneLine(entry.reason)})`)).join(', then ')}`,
    ],
    build?.paths.length
      ? [`Build: ${oneLine(build.summary, 300)}`, ...changeLines(build).map((line) => indent(line))]
      : [],
    ...result.rounds.map((round) => roundLines(round, contract.rounds)),
    amendmentLines(result.amendments),
    checks.map(({ name, status }) => `Check ${status}: ${oneLine(name)}`),
    turnLines(result),
    notes.map((note) => `Note: ${hanging(note)}`),
    [
      `Exploits: ${result.exploits.join(', ') || 'none'}`,
      ...(result.kernel ? [`Kernel: ${result.kernel}`] : []),
      ...(result.reports?.length ? [`Reports: ${listed(result.reports)}`] : []),
      `Run: ${result.run}`,
      ...(result.receipt ? [`Receipt: ${result.receipt}`] : []),
      `Next: ${hanging(result.nextAction)}`,
    ],
  ];
  return paragraphs(sections);
}

export function comparisonLines(attack: Partial<Attack>, limit = MAX_OUTPUT_SHOWN): string[] {
  const { expected, observed, origin, onBase } = attack;
  const block = (name: string, text?: string): string[] =>
    text ? [`${name} ${hanging(clip(text.trim(), limit), ' '.repeat(name.length + 1))}`] : [];
  return [
    ...block('expected:', expected),
    ...block('observed:', observed),
    ...block('origin:  ', origin),
    ...block('on base: ', onBase),
  ];
}

function stopEvidenceLines({ stopEvidence: evidence, contract }: LoopReport): string[] {
  const control = evidence.control ? `; ${evidence.control} on the starting version` : '';
  const state = evidence.result ? `${evidence.result} (${evidence.source}${control})` : 'not run';
  const details = [
    ...(evidence.source === 'search' ? [] : [`stop: ${oneLine(contract.stop)}`]),
    ...comparisonLines(evidence),
    ...(evidence.note ? [evidence.note] : []),
  ];
  return [`Stop evidence: ${state}`, ...details.map((line) => indent(line))];
}

function changeLines({ paths, testEdits, deleted = [] }: Pick<Change, 'paths' | 'testEdits' | 'deleted'>): string[] {
  const changed = paths.filter((path) => !deleted.includes(path));
  return [
    ...(changed.length > 0 ? [`changed: ${listed(changed, 20)}`] : []),
    ...(deleted.length > 0 ? [`deleted: ${listed(deleted, 20)}`] : []),
    ...(testEdits.length > 0 ? [`edited existing tests or runner settings: ${listed(testEdits, Infinity)}`] : []),
  ];
}

/** The heading and the decisions of one round. */
function roundUpdate({ round, authority, findings, gaps }: RoundReport, rounds: number): string[] {
  const isFix = ({ decision }: FindingReport): boolean => decision === 'fix';
  const confirmed = findings.filter(isFix).map(({ id, exploit }) => `${id} fix${exploit ? ` (${exploit})` : ''}`);
  const others = findings
    .filter((finding) => !isFix(finding))
    .map(
      ({ id, decision, reason, repeats }) =>
        `${id} ${decision ?? 'not judged'}: ${repeats ? `repeats ${repeats}` : oneLine(reason ?? '', 100)}`,
    );
  const blocking = gaps.filter((gap) => gap.blocking).map(({ attack }) => oneLine(attack, 80));
  return [
    `Round ${round}/${rounds} — ${authority}`,
    `- Confirmed: ${confirmed.join(', ') || 'none'}`,
    `- Recorded or deferred: ${others.join('; ') || 'none'}`,
    ...(blocking.length > 0 ? [`- Blocking gaps: ${blocking.join('; ')}`] : []),
  ];
}

function roundLines(round: RoundReport, rounds: number): string[] {
  const attacks = round.attacks.flatMap(({ result, category, title, observed }) => [
    `${result.padEnd(11)} ${oneLine(title, 140)} (${category})`,
    `${''.padEnd(11)} ${oneLine(observed, 140)}`,
  ]);
  const gaps = [...round.gaps, ...(round.review?.gaps ?? [])].map(
    ({ attack, blocker, blocking }) =>
      `${blocking ? 'Blocking gap' : 'Gap'}: ${oneLine(attack)}: ${oneLine(blocker, 400)}`,
  );
  const findings = findingsShown(round).flatMap(findingLines);
  const { base = 0, change = 0 } = round.review?.tests ?? {};
  const checks = [
    ...(base + change > 0 ? [`Ran ${count(base, 'test')} on the base and ${grouped(change)} on the change.`] : []),
    ...unjudged(round).flatMap((finding) => [findingHeading(finding), indent(findingDetail(finding, true))]),
  ];
  return [...roundUpdate(round, rounds), ...[...attacks, ...findings, ...checks, ...gaps].map((line) => indent(line))];
}

function findingLines(finding: FindingReport): string[] {
  const { decision, reason, result, dispute, review } = finding;
  const repeat = repeatCommand(finding);
  const dismissed = decision === 'record' && result === 'broke' ? ', reproduced but dismissed' : '';
  const details = [
    ...(review?.file ? [`place: ${placeOf(review)}`] : []),
    ...comparisonLines(finding),
    ...(repeat ? [`repeat: ${hanging(repeat)}`] : []),
    ...(reason ? [`judge: ${oneLine(reason, 400)}`] : []),
    ...(dispute
      ? [
          `dispute${dispute.upheld === undefined ? '' : dispute.upheld ? ' upheld' : ' rejected'}: ${oneLine(dispute.text, 400)}`,
        ]
      : []),
    ...finding.repairs.flatMap((repair, at) => [
      `try ${at + 1} ${repair.verified ? 'verified' : 'refused'}: ${oneLine(repair.verification, 400)}`,
      ...[
        ...(repair.rootCause ? [`root cause: ${oneLine(repair.rootCause, 400)}`] : []),
        ...(repair.summary ? [`repair: ${oneLine(repair.summary, 400)}`] : []),
        ...changeLines(repair),
        ...(repair.kept ? [`kept in ${repair.kept}`] : []),
      ].map((line) => indent(line)),
    ]),
    ...(finding.closed === 'elsewhere' ? ['closed by an earlier change'] : []),
  ];
  const heading = `${findingName(finding)} ${decision ?? 'not judged'}${dismissed}: ${oneLine(finding.title, 300)}`;
  return [heading, ...details.map((line) => indent(line))];
}

function turnLines({ turns, usage }: LoopReport): string[] {
  const paid = turns.filter(({ agent }) => agent !== 'builtin');
  if (paid.length === 0) return [];
  const cost = ({ inputTokens, outputTokens, usd }: Partial<TurnRecord>): string =>
    [
      ...(inputTokens === undefined ? [] : [`${count(inputTokens, 'token')} in, ${grouped(outputTokens ?? 0)} out`]),
      usd === undefined ? 'no cost reported' : `$${usd.toFixed(4)}`,
    ].join(', ');
  const partial =
    usage.usd !== undefined && paid.some(({ usd }) => usd === undefined)
      ? ', without the turns that report no cost'
      : '';
  return [
    `Turns: ${count(usage.seconds, 'second')} in all, ${cost(usage)}${partial}`,
    ...paid.map(
      (turn) =>
        `  round ${turn.round} ${turn.role} (${oneLine(turn.agent, 30)}): ${turn.result}, ${turn.seconds.toFixed(1)} s, ${cost(turn)}`,
    ),
  ];
}
