// The sentences that both forms of the report share. They are plain text: each form escapes them.
import { count } from '../../core/text.ts';
import type { Trial } from '../../core/types.ts';
import type { GaugeState } from '../../gauge/verdict.ts';
import type { TurnRecord } from '../../loop/state.ts';
import type { FindingReport, RoundReport } from '../../loop/summary.ts';
import type { Overview, RecordOverview, RunOverview } from './overview.ts';

export type Tone = 'good' | 'bad' | 'unsure' | 'plain';
export type Row = [label: string, text: string];

const GOOD = /^(clean|held|closed|pass|passed|verified|repaired)$/;
const BAD = /^(limit-reached|broke|open|lapsed|fail|failed|refused|not repaired|reproduced)$/;
const PLAIN = /^(superseded|vacuous|dismissed|not replayed|ledger)$/;

/** An unknown word is never good. */
export function toneOf(word: string): Tone {
  if (GOOD.test(word)) return 'good';
  if (BAD.test(word)) return 'bad';
  return PLAIN.test(word) ? 'plain' : 'unsure';
}

const filled = (rows: [string, string | undefined | false][]): Row[] =>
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

export function verdictOf({ run, records, gauges, problems }: Overview): Verdict {
  const failing = records.filter(({ now }) => now && ['open', 'lapsed', 'error'].includes(now.status));
  // The lines under a clean run's reason are its own warnings.
  const [why = '', ...caveats] = run?.outcome === 'clean' ? run.reason.split('\n') : [run?.reason];
  const warnings = [
    ...caveats,
    run?.current === false && 'The files have changed since this run, so it says nothing about them as they are now.',
    run && run.current === undefined && 'Whether the files have changed since this run could not be checked.',
    run?.outcome === 'clean' && failing.length > 0 && `Not closed now: ${failing.map(({ id }) => id).join(', ')}.`,
    gauges && gauges.verdict !== 'pass' && 'The gauges do not pass.',
    ...problems.map(({ message }) => message),
  ].filter((text) => typeof text === 'string');
  if (!run) {
    const reason = `No loop has run in this tree. Its records: ${tally(records.map(statusOf)) || 'none'}.`;
    const meaning = 'This page is no verdict: `proofhouse gate` gives one.';
    return { word: 'ledger', tone: 'plain', level: 'unsigned', reason, meaning, warnings };
  }
  const doubted = run.outcome === 'clean' && (run.level === 'unsigned' || warnings.length > 0);
  const tone = doubted ? 'unsure' : toneOf(run.outcome);
  return { word: run.outcome, tone, level: run.level, reason: why, meaning: LEVELS[run.level], warnings };
}

export function contractRows({ contract, authority, agents, kernel }: RunOverview): Row[] {
  const levels = authority.map(({ level, round, reason }, at) =>
    at === 0 ? level : `${level} from round ${round} (${reason})`,
  );
  return filled([
    ['Work', contract.work],
    ['Stop', contract.stop],
    ...contract.constraints.map((text): Row => ['Constraint', text]),
    ['Authority', levels.join(', then ')],
    ['Agents', `builder ${agents.builder} · attacker ${agents.attacker} · judge ${agents.judge}`],
    ['New kernel', kernel],
  ]);
}

export function figures({ rounds, contract, exploits, usage }: RunOverview): Row[] {
  const findings = rounds.flatMap(findingsShown);
  return filled([
    ['Rounds', `${rounds.length} of ${contract.rounds}`],
    ['Attacks', String(rounds.flatMap(({ attacks }) => attacks).length)],
    ['Findings', String(findings.length)],
    ['Exploits', String(exploits.length)],
    ['Time', usage.seconds < 120 ? `${usage.seconds} s` : `${Math.round(usage.seconds / 60)} min`],
    ['Reported cost', usage.usd !== undefined && `$${usage.usd.toFixed(2)}`],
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

/** A flaky or unavailable probe is told as a gap. */
export const findingsShown = (round: RoundReport): FindingReport[] =>
  round.findings.filter(({ kind }) => kind !== 'gap');

export function findingWord({ decision, closed, dispute }: FindingReport): string {
  if (closed) return closed === 'repaired' ? 'repaired' : 'closed';
  if (decision === 'record' || dispute?.upheld) return 'dismissed';
  return decision === undefined ? 'not judged' : decision === 'defer' ? 'deferred' : 'not repaired';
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

export function findingRows(finding: FindingReport, records: RecordOverview[]): Row[] {
  const { title, exploit, rule, cites, claim, decision, result, reason, dispute, closed } = finding;
  const record = records.find(({ id }) => id === exploit);
  const isCited = closed && record?.now?.status === 'closed' && record.now.by !== undefined;
  const dismissed = decision === 'record' && result === 'broke' ? ', although it was reproduced' : '';
  const ruling = dispute?.upheld === undefined ? 'Dispute' : `Dispute ${dispute.upheld ? 'upheld' : 'rejected'}`;
  return filled([
    [
      'Rule',
      rule ? (rule.text === title ? rule.id : `${rule.id}: ${rule.text}`) : cites && `${cites} (not a known rule)`,
    ],
    ['Claim', [claim?.severity, claim?.path].filter(Boolean).join(': ')],
    ['Judge', decision && `${decision}${dismissed}: ${reason}`],
    [ruling, dispute?.text],
    ['Closed', isCited ? recordDetail(record) : closed === 'elsewhere' && 'by an earlier change'],
  ]);
}

type Told = Partial<Record<'rootCause' | 'summary' | 'sweep' | 'verification', string>>;

export function changeRows(change: Told & { paths: string[]; deleted?: string[]; testEdits: string[] }): Row[] {
  return filled([
    ['Root cause', change.rootCause],
    ['Change', change.summary],
    ['Sweep', change.sweep],
    ['Files', change.paths.join(', ')],
    ['Deleted', change.deleted?.join(', ')],
    ['Test edits', change.testEdits.join(', ')],
    ['Checked', change.verification],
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
  const spent = tokens > 0 ? `${count(tokens, 'token')}, ${cost}` : cost;
  return [`${round} ${role}`, `${agent}: ${result}`, `${seconds.toFixed(1)} s`, agent === 'builtin' ? 'free' : spent];
}
