// A run as a report shows it: ended or not, signed or not, and still about the user's files or not.
import { readFileSync } from 'node:fs';
import type { Project } from '../config/project.ts';
import { sha256 } from '../core/digest.ts';
import { ProofhouseError } from '../core/errors.ts';
import { readIfPresent } from '../core/files.ts';
import type { ReviewFinding } from '../core/review.ts';
import type { Target } from '../core/target.ts';
import { publicName } from '../core/turn.ts';
import { trustedKeys } from '../evidence/keys.ts';
import { verifyReceipt } from '../evidence/verify.ts';
import { readRunFiles } from '../loop/run-files.ts';
import { journalFile } from '../loop/journal.ts';
import { loopIsRunning } from '../loop/lock.ts';
import { diffWithout } from '../loop/changes.ts';
import { reviewed, reviewResult } from '../loop/review-result.ts';
import { findRun, runDir, runsOf } from '../loop/runs.ts';
import { totalUsage, type ReviewTerms, type State } from '../loop/state.ts';
import { resumeCommand } from '../loop/stop-rules.ts';
import { loopReport } from '../loop/summary.ts';
import type { ChangeOverview, Overview, ReviewOverview, RunOverview } from '../report/page/overview.ts';
import { nextSteps } from '../report/review.ts';
import { Workspace } from '../workspace/workspace.ts';
import { openSession, type Setting } from './loop-run.ts';
import { pickTarget } from './targets.ts';

type Unfinished = Pick<RunOverview, 'reason' | 'nextAction'> & { outcome: 'running' | 'waiting' | 'interrupted' };

/** The named run, or else the latest loop or review in this tree. */
export async function runOverview(project: Project, run?: string): Promise<Pick<Overview, 'run' | 'review'>> {
  const { state } = findRun(project.root, run, ['loop', 'review']);
  const { review } = state.start;
  return review
    ? { review: await reviewOverview(project, state, review) }
    : { run: await loopOverview(project, state) };
}

async function loopOverview(project: Project, state: State): Promise<RunOverview> {
  const ending = state.finished && state.halt ? state.halt : await unfinished(state);
  const report = loopReport(state, { ...ending, outcome: 'blocked', resumable: true });
  const { builder, attacker, judge } = report.agents;
  return {
    ...report,
    outcome: ending.outcome,
    ...(await standingOf(project, state)),
    agents: { builder: publicName(builder), attacker: publicName(attacker), judge: publicName(judge) },
  };
}

async function reviewOverview(project: Project, state: State, { base }: ReviewTerms): Promise<ReviewOverview> {
  const { start, contract, version, turns, seconds } = state;
  const result = state.rounds[0]?.standing.review && reviewResult(state);
  const ending =
    state.finished && result
      ? { outcome: result.verdict, reason: result.reason, nextSteps: nextSteps(result) }
      : await unfinished(state).then(({ nextAction, ...rest }) => ({ ...rest, nextSteps: [nextAction] }));
  return {
    run: start.run,
    ...ending,
    ...(await standingOf(project, state, result?.findings)),
    work: contract.work,
    base,
    version,
    agents: {
      attacker: start.kinds?.attackers.map(({ name }) => publicName(name)).join(', ') ?? '',
      judge: publicName(start.agents.judge),
    },
    examined: result?.examined,
    findings: result?.findings ?? [],
    // The judge of a review that has not ended is a gap with no blocker.
    gaps: result?.gaps.filter(({ blocker }) => state.finished ?? blocker) ?? [],
    attacks: result?.attacks ?? [],
    notes: state.finished && result ? result.notes : [...state.notes, ...start.limits],
    usage: { ...totalUsage(turns), seconds: Math.round(seconds) },
  };
}

async function standingOf(
  project: Project,
  state: State,
  findings?: ReviewFinding[],
): Promise<Pick<RunOverview, 'level' | 'current' | 'turns' | 'change'>> {
  return {
    level: isSigned(project, state) ? 'recorded' : 'unsigned',
    current: await withTarget(project, state, async (target) => (await target.snapshot()) === state.version),
    change: await withTarget(project, state, (target) => changeOf(target, state, findings)),
    turns: state.turns.map((turn) => ({ ...turn, agent: publicName(turn.agent) })),
  };
}

async function unfinished(state: State): Promise<Unfinished> {
  const { root, run, review } = state.start;
  const { open, waiting } = state.turn;
  // A loop locks the tree. A review locks its own folder, and only under `submit`.
  if (review ? await loopIsRunning(runDir(run)) : runsOf(root).at(-1) === run && (await loopIsRunning(root))) {
    return { outcome: 'running', reason: 'This run is under way, and has no verdict yet.', nextAction: 'Let it end.' };
  }
  if (open && waiting) {
    const reason = `This run waits for its ${open.role} turn, and has no verdict yet.`;
    return { outcome: 'waiting', reason, nextAction: 'Do that turn, then: proofhouse submit REPLY.json' };
  }
  const reason = review
    ? 'This review was stopped before its end, or is still under way. It has no verdict.'
    : 'This run was stopped before its end, and has no verdict.';
  const nextAction = review ? 'Review again: `proofhouse review`' : `To go on: ${resumeCommand(state)}`;
  return { outcome: 'interrupted', reason, nextAction };
}

/** A receipt covers the journal up to the last line, which names the receipt. */
function isSigned({ config }: Project, { start, finished }: State): boolean {
  const bytes = finished?.receipt === undefined ? undefined : readIfPresent(finished.receipt);
  const receipt = bytes && verifyReceipt(bytes, 'loop', trustedKeys({ ...config, keys: [] }));
  if (receipt?.status !== 'verified') return false;
  const journal = readFileSync(journalFile(runDir(start.run)));
  return receipt.predicate.journal === sha256(journal.subarray(0, journal.lastIndexOf('\n', -2) + 1));
}

/** `findings` are a review's, as judged. A loop has those of its last round. */
async function changeOf(target: Target, state: State, findings?: ReviewFinding[]): Promise<ChangeOverview | undefined> {
  const round = state.rounds.at(-1);
  const { version, review } = round?.standing ?? {};
  if (!round || version === undefined || !review?.paths.length) return undefined;
  const { text } = await target.diff(state.start.version, version);
  const attacks = round.findings.filter(({ kind }) => kind === 'attack').map((finding) => reviewed(finding, []));
  return {
    diff: diffWithout(text, review.ignored),
    marks: review.mutants?.marks ?? [],
    survivors: review.mutants?.figure.survivors ?? [],
    // A note on survivors would only repeat them.
    findings: (findings ?? [...review.findings, ...attacks])
      .filter(({ kind, level }) => kind !== 'untested-change' || level !== 'note')
      .map(({ level, title, file, line }) => ({ level, title, file, line })),
  };
}

/** `undefined` where the target cannot be read. */
async function withTarget<T>(
  project: Project,
  { start }: State,
  use: (target: Target) => Promise<T>,
): Promise<T | undefined> {
  const dir = runDir(start.run);
  try {
    const setting = start.setting as Setting;
    // A review's versions are made under the base's policy, which may not be the tree's.
    const target = start.review
      ? openSession(start, setting, { signal: project.signal }).target
      : pickTarget(new Workspace({ ...project, runFiles: readRunFiles(dir) }), setting.choice, dir);
    return await use(target);
  } catch (error) {
    if (!(error instanceof ProofhouseError)) throw error;
    return undefined;
  }
}
