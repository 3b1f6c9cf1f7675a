// The sentences that both forms of the report share. They are plain text: each form escapes them.
import type { Origin, RegressionTest, ReviewFinding } from '../../core/review.ts';
import { count } from '../../core/text.ts';
import type { Gap, Trial } from '../../core/types.ts';
import type { GaugeState } from '../../gauge/verdict.ts';
import type { TurnRecord } from '../../loop/state.ts';
import type { FindingReport, RoundReport } from '../../loop/summary.ts';
import { appraisal, labelOf } from '../amendments.ts';
import { findingsShown, regressionTestText, repeatCommand } from '../loop-finding.ts';
import { examinedLines } from '../examined.ts';
import type { Overview, RecordOverview, RunOverview } from './overview.ts';

export type Tone = 'good' | 'bad' | 'unsure' | 'plain';
export type Row = [label: string, text: string];

const GOOD = /^(clean|held|closed|pass|passed|verified|repaired)$/;
const BAD = /^(limit-reached|broke|open|lapsed|fail|failed|refused|not repaired|reproduced|defect)$/;
const PLAIN = /^(superseded|vacuous|dismissed|not replayed|ledger|note)$/;

/** An unknown word is never good. */
export function toneOf(word: string): Tone {
  if (GOOD.test(word)) return 'good';
  if (BAD.test(word)) return 'bad';
  return PLAIN.test(word) ? 'plain' : 'unsure';
}

export const filled = (rows: [string, string | undefined | false][]): Row[] =>
  rows.flatMap(([label, text]): Row[] => (text ? [[label, text]] : []));

/** Splits a sentence around the commands of ours that it quotes, which come at the odd places. */
export const aroundCommands = (text: string): string[] => text.split(/`(proofhouse [a-z\d -]+)`/);

/** `3 held, 1 broke`. */
export function tally(words: string[]): string {
  return [...new Set(words)].map((word) => `${words.filter((other) => other === word).length} ${word}`).join(', ');
}

export interface Verdict {
  word: string;
  tone: Tone;
  level: string;
  reason: string;
  /** What the level is worth. */
  meaning: string;
  warnings: string[];
}

const LEVELS = {
  recorded: 'proofhouse ran this and signed it. Only the gate, which runs it all again, should decide a merge.',
  unsigned: 'No receipt vouches for this run, so it is no evidence.',
};
const RECORDED_REVIEW = 'proofhouse ran this and signed it. Only a review that your own CI runs should decide a merge.';

export function verdictOf({ run: loop, review, records, gauges, problems }: Overview): Verdict {
  const run = loop ?? review;
  const isGood = run !== undefined && toneOf(run.outcome) === 'good';
  const failing = records.filter(({ now }) => now && ['open', 'lapsed', 'error'].includes(now.status));
  // The lines under a clean run's reason are its own warnings.
  const [why = '', ...caveats] = run?.outcome === 'clean' ? run.reason.split('\n') : [run?.reason];
  const warnings = [
    ...caveats,
    run?.current === false && 'The files have changed since this run, so it says nothing about them as they are now.',
    run && run.current === undefined && 'Whether the files have changed since this run could not be checked.',
    isGood && failing.length > 0 && `Not closed now: ${failing.map(({ id }) => id).join(', ')}.`,
    gauges && gauges.verdict !== 'pass' && 'The gauges do not pass.',
    ...problems.map(({ message }) => message),
  ].filter((text) => typeof text === 'string');
  if (!run) {
    const reason = `No loop or review has run in this tree. Its records: ${tally(records.map(statusOf)) || 'none'}.`;
    const meaning = 'This page is no verdict: `proofhouse gate` gives one.';
    return { word: 'ledger', tone: 'plain', level: 'unsigned', reason, meaning, warnings };
  }
  const doubted = isGood && (run.level === 'unsigned' || warnings.length > 0);
  const tone = doubted ? 'unsure' : toneOf(run.outcome);
  const meaning = review?.level === 'recorded' ? RECORDED_REVIEW : LEVELS[run.level];
  return { word: run.outcome, tone, level: run.level, reason: why, meaning, warnings };
}

export function contractRows({ contract, authority, agents, kernel, amendments = [], examined }: RunOverview): Row[] {
  const levels = authority.map(({ level, round, reason }, at) =>
    at === 0 ? level : `${level} from round ${round} (${reason})`,
  );
  return filled([
    ['Work', contract.work],
    ['Stop', contract.stop],
    ...contract.constraints.map((text): Row => ['Constraint', text]),
    ['Examined', examinedLines({ examined }).join('\n')],
    ['Authority', levels.join(', then ')],
    ['Agents', `builder ${agents.builder} · attacker ${agents.attacker} · judge ${agents.judge}`],
    ['New kernel', kernel],
    ...amendments.map((one): Row => [labelOf(one), [`${one.changes}.`, ...appraisal(one)].join('\n')]),
  ]);
}

export function spent({ seconds, usd }: RunOverview['usage']): Row[] {
  return filled([
    ['Time', seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`],
    ['Reported cost', usd !== undefined && `$${usd.toFixed(2)}`],
  ]);
}

export function figures({ rounds, contract, exploits, usage }: RunOverview): Row[] {
  const findings = rounds.flatMap(findingsShown);
  return filled([
    ['Rounds', `${rounds.length} of ${contract.rounds}`],
    ['Attacks', String(rounds.flatMap(({ attacks }) => attacks).length)],
    ['Findings', String(findings.length)],
    ['Exploits', String(exploits.length)],
    ...spent(usage),
  ]);
}

const SOURCES = {
  'stop-check': "the user's stop check",
  'stop-probe': "the builder's probe",
  search: 'a search of every state',
  none: 'none yet',
};

export function evidenceRows({ stopEvidence: evidence, checks }: RunOverview): Row[] {
  return filled([
    ['Source', SOURCES[evidence.source]],
    ['Control', evidence.control && `${evidence.control} on the starting version`],
    ['Note', evidence.note],
    ...checks.map(({ name, status }): Row => [`Check ${status}`, name]),
  ]);
}

export function evidenceWord({ stopEvidence: { result, holds } }: RunOverview): string {
  return result === 'held' && !holds ? 'held on an earlier version' : (result ?? 'not run');
}

/** What was observed, less the moves that the timeline tells already. */
export function besideTimeline({ timeline = [], observed = '' }: Partial<Trial>): string {
  const isTold = (line: string): boolean => {
    const move = Number.parseInt(line, 10);
    return line.startsWith(`${move}. ${timeline[move - 1]?.step}`);
  };
  return observed
    .split('\n')
    .filter((line) => !isTold(line))
    .join('\n');
}

const ORIGINS = {
  introduced: 'introduced: it held on the base',
  preexisting: 'preexisting: it fails on the base in the same way',
  unknown: 'unknown',
};

export const originRow = (origin?: Origin): [string, string | undefined] => ['Origin', origin && ORIGINS[origin]];

/** A heading, and the text under it. */
export type Side = [label: string, text: string | undefined];

/** What stands side by side: what was expected and seen, or for a check of the change, before and after. */
export function sidesOf(trial: Partial<FindingReport>): Side[] {
  const { review, expected } = trial;
  if (review) return beforeAndAfter(review);
  return [
    ['Expected', expected],
    ['Observed', besideTimeline(trial)],
  ];
}

export function beforeAndAfter({ before, after }: Pick<ReviewFinding, 'before' | 'after'>): Side[] {
  return filled([
    ['Before', before],
    ['After', after],
  ]);
}

/** What a round's checks of the change ran. */
export function checkedRows({ review }: RoundReport): Row[] {
  const { base = 0, change = 0 } = review?.tests ?? {};
  return filled([['Tests', base + change > 0 && `${base} on the base, ${change} on the change`]]);
}

export function gapRows(gaps: Gap[]): Row[] {
  return gaps.map(({ attack, blocker, blocking }) => [blocking ? 'Blocking gap' : 'Gap', `${attack}: ${blocker}`]);
}

export function findingRows(finding: FindingReport, records: RecordOverview[]): Row[] {
  const { title, exploit, rule, cites, claim, decision, result, reason, dispute, closed, review } = finding;
  const record = records.find(({ id }) => id === exploit);
  const isCited = closed && record?.now?.status === 'closed' && record.now.by !== undefined;
  const dismissed = decision === 'record' && result === 'broke' ? ', although it was reproduced' : '';
  const ruling = dispute?.upheld === undefined ? 'Dispute' : `Dispute ${dispute.upheld ? 'upheld' : 'rejected'}`;
  return filled([
    [
      'Rule',
      rule ? (rule.text === title ? rule.id : `${rule.id}: ${rule.text}`) : cites && `${cites} (not a known rule)`,
    ],
    ['Check', review?.kind],
    [review ? 'Place' : 'Claim', [claim?.severity, claim?.path].filter(Boolean).join(': ')],
    originRow(finding.origin),
    ['Severity', finding.severity],
    ['Judge', decision && `${decision}${dismissed}: ${reason}`],
    [ruling, dispute?.text],
    ['Closed', isCited ? recordDetail(record) : closed === 'elsewhere' && 'by an earlier change'],
    ['Repeat', repeatCommand(finding)],
  ]);
}

type Told = Partial<Record<'rootCause' | 'summary' | 'sweep' | 'verification', string>>;

export function changeRows(
  change: Told & { paths: string[]; deleted?: string[]; testEdits: string[]; regressionTest?: RegressionTest },
): Row[] {
  return filled([
    ['Root cause', change.rootCause],
    ['Change', change.summary],
    ['Sweep', change.sweep],
    ['Files', change.paths.join(', ')],
    ['Deleted', change.deleted?.join(', ')],
    ['Test edits', change.testEdits.join(', ')],
    ['Checked', change.verification],
    ['Its test', regressionTestText(change.regressionTest)],
  ]);
}

export const statusOf = ({ now }: RecordOverview): string => now?.status ?? 'not replayed';

export function recordDetail({ now, rule }: RecordOverview): string {
  switch (now?.status) {
    case 'closed':
      return now.by ? `by ${now.by}${now.move ? `, at move ${now.move}` : ''}` : `rule ${now.cites}`;
    case 'error':
      return now.message;
    case 'superseded':
      return now.reason;
    case 'accepted':
      return `until ${now.until}: ${now.reason}`;
    default:
      return `rule ${rule.id}`;
  }
}

export function gaugeDetail({ measured, target, excluded, problems }: GaugeState): string {
  const counted = `${measured} of ${target}${excluded ? ', optional and excluded' : ''}`;
  return [counted, ...problems.map(({ message }) => message)].join('. ');
}

export function turnCells({ round, role, agent, result, seconds, ...usage }: TurnRecord): string[] {
  const tokens = (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
  const cost = usage.usd === undefined ? 'no cost reported' : `$${usage.usd.toFixed(4)}`;
  const used = tokens > 0 ? `${count(tokens, 'token')}, ${cost}` : cost;
  return [`${round} ${role}`, `${agent}: ${result}`, `${seconds.toFixed(1)} s`, agent === 'builtin' ? 'free' : used];
}
