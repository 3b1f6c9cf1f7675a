// The gate's decisions, as functions of what was seen.
import { count, shellWord } from '../core/text.ts';
import type { Problem, Rule } from '../core/types.ts';
import type { Acceptance } from '../ledger/event.ts';
import type { ReplayOutcome, Status } from '../ledger/replay.ts';
import type { Changes } from './changes.ts';

export interface Replayed {
  id: string;
  title: string;
  rule: Rule;
  /** Root-relative. */
  file: string;
  current: ReplayOutcome;
  /** What the replay of an accepted record gave. It decides nothing. */
  beneath?: Status;
  /** Absent where it was not asked for. */
  discovery?: ReplayOutcome;
  expired?: Acceptance;
  changelogSaysClosed: boolean;
}

export interface GateProblem extends Problem {
  /** The record and the root-relative file that it is about. */
  id?: string;
  file?: string;
  /** The machine could not decide: it is no verdict on the target. */
  undecided?: true;
  rule?: Rule;
  expected?: string;
  observed?: string;
  /** The command that shows it again. */
  reproduce?: string;
}

export interface GateExploit {
  id: string;
  /** `null` where it was not replayed there: the base has the record, and `full` was not asked for. */
  discovery: Status | null;
  current: Status;
  title: string;
}

export interface GateResult {
  /** `error`: nothing failed, but something could not be decided. */
  verdict: 'pass' | 'fail' | 'error';
  /** The gate ran all that it counts. */
  level: 'reproduced';
  exploits: GateExploit[];
  problems: GateProblem[];
  changes: Changes;
  base: { ref: string; commit: string } | null;
  /** What the verdict covers, one line each. */
  counted: string[];
  notes: string[];
}

export function verdictOf(problems: GateProblem[]): GateResult['verdict'] {
  if (problems.length === 0) return 'pass';
  return problems.every((problem) => problem.undecided) ? 'error' : 'fail';
}

export function replayProblems(replayed: Replayed, changelog: string): GateProblem[] {
  const { id, file, rule, current, discovery, expired } = replayed;
  const about = (outcome: ReplayOutcome, flags: string, code: string, says: string): GateProblem => {
    const problem = {
      code,
      message: `${id} ${says}`,
      id,
      file,
      rule,
      reproduce: `proofhouse replay --exploit ${shellWord(id)}${flags}`,
    };
    if (outcome.status === 'error') {
      const undecided = outcome.badInput ? undefined : true;
      return { ...problem, code: outcome.code ?? code, message: `${problem.message}: ${outcome.message}`, undecided };
    }
    return 'observed' in outcome ? { ...problem, expected: outcome.expected, observed: outcome.observed } : problem;
  };
  const problems: GateProblem[] = [];
  const failing = current.status === 'open' || current.status === 'lapsed';
  if (failing && expired)
    problems.push(
      about(current, '', 'accept-expired', `is ${current.status}, and was accepted only until ${expired.until}.`),
    );
  else if (current.status === 'open') problems.push(about(current, '', 'exploit-open', `is open: ${replayed.title}`));
  else if (current.status === 'lapsed') {
    const how = current.unchanged
      ? 'it holds, but nothing has changed since it broke'
      : 'it fails, but not as recorded';
    const says = `has lapsed: ${how}. If a probe no longer fits, run "proofhouse ledger mend". To retire a record, use "ledger supersede".`;
    problems.push(about(current, '', 'exploit-lapsed', says));
  } else if (current.status === 'error') problems.push(about(current, '', 'replay-error', 'could not be replayed'));

  if (discovery?.status === 'error')
    problems.push(
      about(discovery, ' --at discovery', 'discovery-error', 'could not be replayed on its discovery version'),
    );
  else if (discovery?.status === 'closed' || discovery?.status === 'lapsed') {
    const says = `is ${discovery.status}, not open, on its discovery version, so its transcript proves nothing.`;
    problems.push(about(discovery, ' --at discovery', 'discovery-not-open', says));
  }

  if (replayed.changelogSaysClosed && failing) {
    const message = `${changelog} calls ${id} closed, but it is ${current.status}.`;
    problems.push({ code: 'changelog-untrue', message, id, file: changelog });
  }
  return problems;
}

/** `beneath` is absent on a shard that does not replay the record. */
export function acceptanceNote(id: string, { until, reason }: Acceptance, beneath?: Status): string[] {
  const accepted = `accepted until ${until}: ${reason}`;
  if (beneath !== 'closed') return [`${id} is ${beneath === 'open' ? 'known to be open, and ' : ''}${accepted}`];
  return [
    `${id} is closed now, but still ${accepted}`,
    `Until then it could reopen and pass. To guard it again: proofhouse ledger accept ${id} --reason Repaired --until 2000-01-01`,
  ];
}

/** `3 records: 2 closed, 1 open; 1 also replayed where found`. `share` names a shard's part of the ledger. */
export function countRecords(exploits: GateExploit[], share = ''): string {
  const statuses: Status[] = ['closed', 'open', 'lapsed', 'error', 'accepted', 'superseded'];
  const tally = statuses
    .map((status) => ({ status, amount: exploits.filter(({ current }) => current === status).length }))
    .filter(({ amount }) => amount > 0)
    .map(({ status, amount }) => `${amount} ${status}`);
  const head = `${count(exploits.length, 'record')}${share}`;
  const discovered = exploits.filter(
    ({ discovery }) => discovery && !['superseded', 'error'].includes(discovery),
  ).length;
  if (tally.length === 0) return head;
  return `${head}: ${tally.join(', ')}${discovered > 0 ? `; ${discovered} also replayed where found` : ''}`;
}
