// A review, as its result. `verdictOf` is the only place where it can pass.
import { digestOf } from '../core/digest.ts';
import type { MutantFigure } from '../core/mutants.ts';
import type { Checked, ComparedCalls, FindingLevel, ReviewFinding, Severity } from '../core/review.ts';
import { count, listed, oneLine } from '../core/text.ts';
import type { Usage } from '../core/turn.ts';
import type { Gap, Trial, Version } from '../core/types.ts';
import { isTrusted, withDefects, type Changes } from '../gate/changes.ts';
import { gapsOf, stableId } from './findings.ts';
import { totalUsage, type Finding, type ReviewTerms, type Round, type State } from './state.ts';
import { hasFailed } from './unsettled.ts';

export interface ReviewedFinding extends ReviewFinding {
  /** What the probe expected, where an attacker wrote it. */
  expected?: string;
  screenshot?: Trial['screenshot'];
  severity?: Severity;
  /** Why it has this level: what the judge said, or that the user dismissed or accepted it. */
  reason?: string;
  exploit?: string;
  foundBy?: string;
}

export interface ReviewReport {
  format: 1;
  run: string;
  verdict: 'pass' | 'fail' | 'inconclusive';
  reason: string;
  /** For `inconclusive`: what would let it give a verdict. */
  nextAction?: string;
  work: string;
  /** `commit` is where the change left `ref`. */
  base: { ref: string; commit: string };
  version: Version;
  /** Defects first, then questions, then notes. */
  findings: ReviewedFinding[];
  gaps: Gap[];
  /** What `--trust-changes` accepts: edits to policy, new events, and the ids of the defects. */
  changes: Changes & { defects: string[] };
  examined: {
    files: number;
    tests: Checked['tests'];
    probes: number;
    records: number;
    calls: ComparedCalls;
    mutants?: MutantFigure;
  };
  /** Every probe that an attacker handed in. */
  attacks: Trial[];
  notes: string[];
  usage: Usage & { seconds: number };
  receipt?: string;
}

const LEVELS: FindingLevel[] = ['defect', 'question', 'note'];

export function reviewResult(state: State): ReviewReport {
  const { start, contract } = state;
  const terms = start.review as ReviewTerms;
  const round = state.rounds[0] as Round;
  const checked = round.standing.review as Checked;
  const judged = round.findings
    .filter(({ kind, trial }) => kind !== 'gap' || hasFailed(trial))
    .map((one) => reviewed(one, terms.dismiss));
  const defects = judged
    .filter(({ level }) => level === 'defect')
    .map(({ id }) => id)
    .toSorted();
  const digest = withDefects(
    terms.policy.digest,
    defects.length > 0 ? digestOf(defects.map((id) => [id, checked.fingerprints[id]])) : null,
  );
  const trusted =
    isTrusted(digest, terms.trust) && (terms.policy.digest === null || defects.length === 0 || terms.trust === digest);
  const findings = [
    ...judged.map((one): ReviewedFinding =>
      trusted && one.level === 'defect' ? { ...one, level: 'note', reason: 'accepted with --trust-changes' } : one,
    ),
    ...checked.findings.filter(({ level }) => level === 'note'),
  ].toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));

  const attacks = round.trials ?? [];
  const unfinished = round.over ? [] : [{ attack: 'The judge', blocker: state.halt?.reason ?? '', blocking: true }];
  const undecided = [...gapsOf(round), ...unfinished, ...(checked.undecided ? [checked.undecided] : [])];
  const held =
    attacks.filter(({ result }) => result === 'held').length +
    round.standing.records.filter(({ replay }) => replay.status === 'closed').length;
  const ending = verdictOf({ terms, checked, findings, undecided, held });
  // Where no test ran, prose or a probe may still earn a pass.
  const unrun = checked.gaps.map((gap) => ({ ...gap, blocking: gap.blocking && ending.verdict !== 'pass' }));
  return {
    format: 1,
    run: start.run,
    ...ending,
    work: contract.work,
    base: terms.base,
    version: state.version,
    findings,
    gaps: [...unrun, ...undecided],
    changes: { ...terms.policy, digest, trusted, defects },
    examined: {
      files: checked.paths.length,
      tests: checked.tests,
      probes: attacks.length,
      records: round.standing.records.length,
      calls: checked.calls ?? { functions: 0, compared: 0 },
      mutants: checked.mutants?.figure,
    },
    attacks,
    notes: [
      ...new Set([...unusedFlags(state, findings, digest !== null && !trusted), ...state.notes, ...start.limits]),
    ],
    usage: { ...totalUsage(state.turns), seconds: Math.round(state.seconds) },
    receipt: state.finished?.receipt,
  };
}

interface Seen {
  terms: Pick<ReviewTerms, 'strict' | 'base'>;
  checked: Pick<Checked, 'paths' | 'passed' | 'onlyProse' | 'gaps'>;
  findings: Pick<ReviewFinding, 'level'>[];
  /** The gaps of attackers, the judge and records. A blocking one keeps a review from passing, whatever the tests say. */
  undecided: Gap[];
  /** Probes and records that held on the change. */
  held: number;
}

function verdictOf({
  terms,
  checked,
  findings,
  undecided,
  held,
}: Seen): Pick<ReviewReport, 'verdict' | 'reason' | 'nextAction'> {
  const [defects = 0, questions = 0] = LEVELS.map(
    (level) => findings.filter((finding) => finding.level === level).length,
  );
  const asked = questions > 0 ? [count(questions, 'question')] : [];
  if (defects > 0) return { verdict: 'fail', reason: [count(defects, 'defect'), ...asked].join(' and ') };
  if (terms.strict && questions > 0)
    return { verdict: 'fail', reason: `${count(questions, 'question')}, with --strict` };
  const inconclusive = (reason: string, nextAction: string): ReturnType<typeof verdictOf> => ({
    verdict: 'inconclusive',
    reason,
    nextAction,
  });
  if (checked.paths.length === 0) {
    return inconclusive(
      `nothing differs from ${oneLine(terms.base.ref)}`,
      'Check out the change, or name its base. For the last commit: --base HEAD~1',
    );
  }
  const blocking = undecided.filter((gap) => gap.blocking).map(({ attack }) => attack);
  if (blocking.length > 0)
    return inconclusive(`this gave no verdict: ${listed(blocking, 3)}`, 'Mend what the gap names, and review again.');
  const passed = [
    ...(checked.passed > 0 ? [count(checked.passed, 'test')] : []),
    ...(held > 0 ? [count(held, 'probe')] : []),
  ];
  if (passed.length > 0)
    return { verdict: 'pass', reason: [`${passed.join(' and ')} passed`, ...asked].join(', with ') };
  if (checked.onlyProse) return { verdict: 'pass', reason: 'only prose changed' };
  return inconclusive(
    'no test or probe ran and passed on the change',
    'Mend what the gap names, add a test, or have the change attacked with --agent.',
  );
}

/** What nobody has ruled on is a question. */
export function reviewed(finding: Finding, dismissed: string[]): ReviewedFinding {
  const { review, trial, decision, exploit, kind } = finding;
  const id = stableId(finding);
  const ruled = ({ fix: 'defect', record: 'note', defer: 'question' } as const)[decision?.decision ?? 'defer'];
  const isDismissed = ruled === 'question' && dismissed.includes(id);
  const ruling = {
    level: isDismissed ? 'note' : ruled,
    reason: isDismissed ? 'dismissed with --dismiss' : decision?.reason || undefined,
    severity: decision?.severity,
    exploit,
  } as const;
  if (review) return { ...review, ...ruling };
  // An attacker may describe the place in words.
  const [, file, line] = /^(?:\.\/)?([^\s:]*[./][^\s:,]*\w)(?::(\d+))?/.exec(trial.claim?.path ?? '') ?? [];
  return {
    id,
    kind: kind === 'exploit' ? 'exploit-open' : 'attack',
    ...ruling,
    title: kind === 'exploit' ? `${exploit} is not closed: ${trial.title}` : trial.title,
    file,
    line: line === undefined ? undefined : Number(line),
    origin: trial.origin ?? 'unknown',
    expected: trial.expected,
    screenshot: trial.screenshot,
    before: trial.onBase,
    after: trial.observed,
    foundBy: trial.foundBy,
    reproduce: exploit && `proofhouse replay ${exploit}`,
    probe: trial.result === 'claimed' ? undefined : trial.transcript,
  };
}

/** A flag that did nothing would be taken to have worked. */
function unusedFlags({ start, rounds }: State, findings: ReviewedFinding[], isUntrusted: boolean): string[] {
  const { dismiss = [], trust } = start.review ?? {};
  const named = (id: string): ReviewedFinding | undefined => findings.find((finding) => finding.id === id);
  const { confirmed = false, ids = [] } = start.record ?? {};
  const unkept = findings.filter(
    ({ id, level, exploit }) => !exploit && (ids.includes(id) || (confirmed && level === 'defect')),
  );
  const refusalOf = (id: string): string | undefined => {
    const finding = rounds[0]?.findings.find((one) => stableId(one) === id);
    return finding?.notRecorded ?? finding?.trial.unrecordable;
  };
  return [
    ...[...dismiss, ...ids].filter((id) => !named(id)).map((id) => `No finding has the id ${oneLine(id)}.`),
    ...dismiss
      .filter((id) => named(id)?.level === 'defect')
      .map((id) => `${id} is a defect, so --dismiss does not quiet it. Accept it with --trust-changes.`),
    ...unkept.map(({ id }) => `${id} was not recorded: ${refusalOf(id) ?? 'no probe shows it'}.`),
    ...(trust && isUntrusted
      ? ['The digest given to --trust-changes is not that of this review, so no defect was accepted.']
      : []),
  ];
}
