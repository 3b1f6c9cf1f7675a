// A loop's final report, for a terminal.
import { clip, count, grouped, hanging, indent, listed, oneLine } from '../core/text.ts';
import type { Comparison, Trial } from '../core/types.ts';
import type { Change, TurnRecord } from '../loop/state.ts';
import type { FindingReport, LoopReport, RoundReport, Waiting } from '../loop/summary.ts';
import { roundUpdate } from './loop-progress.ts';

const MAX_OUTPUT_SHOWN = 600;

export function loopText(result: LoopReport | Waiting, _verbose = false): string {
  if ('waiting' in result) return waitingText(result);
  const { outcome, level, reason, contract, authority, build, checks, notes } = result;
  const sections = [
    [`${outcome} (level: ${level})`, hanging(reason)],
    stopEvidenceLines(result),
    [
      `Authority: ${authority.map((entry, at) => (at === 0 ? entry.level : `${entry.level} from round ${entry.round} (${oneLine(entry.reason)})`)).join(', then ')}`,
    ],
    build?.paths.length
      ? [`Build: ${oneLine(build.summary, 300)}`, ...changeLines(build).map((line) => indent(line))]
      : [],
    ...result.rounds.map((round) => roundLines(round, contract.rounds)),
    checks.map(({ name, status }) => `Check ${status}: ${oneLine(name)}`),
    turnLines(result),
    notes.map((note) => `Note: ${hanging(note)}`),
    [
      `Exploits: ${result.exploits.join(', ') || 'none'}`,
      ...(result.kernel ? [`Kernel: ${result.kernel}`] : []),
      `Run: ${result.run}`,
      ...(result.receipt ? [`Receipt: ${result.receipt}`] : []),
      `Next: ${hanging(result.nextAction)}`,
    ],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Attacks that were only tried, with all their output. */
export function triedText(trials: Trial[]): string {
  return trials
    .flatMap((trial) => [
      `${trial.result}: ${oneLine(trial.title)}`,
      ...comparisonLines(trial, Infinity).map((line) => indent(line)),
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

function comparisonLines({ expected, observed }: Partial<Comparison>, limit = MAX_OUTPUT_SHOWN): string[] {
  const block = (name: string, text?: string): string[] =>
    text ? [`${name} ${hanging(clip(text.trim(), limit), ' '.repeat(name.length + 1))}`] : [];
  return [...block('expected:', expected), ...block('observed:', observed)];
}

function stopEvidenceLines({ stopEvidence: evidence, contract }: LoopReport): string[] {
  const control = evidence.control ? `; ${evidence.control} on the starting version` : '';
  const state = evidence.result ? `${evidence.result} (${evidence.source}${control})` : 'not run';
  const details = [
    `stop: ${oneLine(contract.stop)}`,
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

function roundLines(round: RoundReport, rounds: number): string[] {
  const attacks = round.attacks.flatMap(({ result, category, title, observed }) => [
    `${result.padEnd(11)} ${oneLine(title, 140)} (${category})`,
    `${''.padEnd(11)} ${oneLine(observed, 140)}`,
  ]);
  const gaps = round.gaps.map(
    ({ attack, blocker, blocking }) =>
      `${blocking ? 'Blocking gap' : 'Gap'}: ${oneLine(attack)}: ${oneLine(blocker, 400)}`,
  );
  const findings = round.findings.filter(({ kind }) => kind !== 'gap').flatMap(findingLines);
  return [...roundUpdate(round, rounds), ...[...attacks, ...findings, ...gaps].map((line) => indent(line))];
}

function findingLines(finding: FindingReport): string[] {
  const { id, exploit, decision, reason, result, dispute } = finding;
  const dismissed = decision === 'record' && result === 'broke' ? ', reproduced but dismissed' : '';
  const details = [
    ...comparisonLines(finding),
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
  const heading = `${id}${exploit ? ` (${exploit})` : ''} ${decision ?? 'not judged'}${dismissed}: ${oneLine(finding.title, 300)}`;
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
