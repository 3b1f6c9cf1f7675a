// A run as a report shows it: ended or not, signed or not, and still about the user's files or not.
import { readFileSync } from 'node:fs';
import type { Project } from '../config/project.ts';
import { sha256 } from '../core/digest.ts';
import { ProofhouseError } from '../core/errors.ts';
import { readIfPresent } from '../core/files.ts';
import { publicName } from '../core/turn.ts';
import { trustedKeys } from '../evidence/keys.ts';
import { verifyReceipt } from '../evidence/verify.ts';
import { readRunFiles } from '../loop/run-files.ts';
import { journalFile } from '../loop/journal.ts';
import { loopIsRunning } from '../loop/lock.ts';
import { findRun, runDir, runsOf } from '../loop/runs.ts';
import type { State } from '../loop/state.ts';
import { resumeCommand } from '../loop/stop-rules.ts';
import { loopReport } from '../loop/summary.ts';
import type { RunOverview } from '../report/page/overview.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Setting } from './loop-run.ts';
import { pickTarget } from './targets.ts';

type Ending = Pick<RunOverview, 'outcome' | 'reason' | 'nextAction'>;

export async function runOverview(project: Project, run?: string): Promise<RunOverview> {
  const { state } = findRun(project.root, run);
  const ending = state.finished && state.halt ? state.halt : await unfinished(state);
  const report = loopReport(state, { ...ending, outcome: 'blocked', resumable: true });
  const { builder, attacker, judge } = report.agents;
  return {
    ...report,
    outcome: ending.outcome,
    level: isSigned(project, state) ? 'recorded' : 'unsigned',
    current: await isCurrent(project, state),
    agents: { builder: publicName(builder), attacker: publicName(attacker), judge: publicName(judge) },
    turns: report.turns.map((turn) => ({ ...turn, agent: publicName(turn.agent) })),
  };
}

async function unfinished(state: State): Promise<Ending> {
  const { root, run } = state.start;
  const { open, waiting } = state.turn;
  if (runsOf(root).at(-1) === run && (await loopIsRunning(root))) {
    return { outcome: 'running', reason: 'This run is under way, and has no verdict yet.', nextAction: 'Let it end.' };
  }
  if (open && waiting) {
    const reason = `This run waits for its ${open.role} turn, and has no verdict yet.`;
    return { outcome: 'waiting', reason, nextAction: 'Do that turn, then: proofhouse submit REPLY.json' };
  }
  const reason = 'This run was stopped before its end, and has no verdict.';
  return { outcome: 'interrupted', reason, nextAction: `To go on: ${resumeCommand(state)}` };
}

/** A receipt covers the journal up to the last line, which names the receipt. */
function isSigned({ config }: Project, { start, finished }: State): boolean {
  const bytes = finished?.receipt === undefined ? undefined : readIfPresent(finished.receipt);
  const receipt = bytes && verifyReceipt(bytes, 'loop', trustedKeys({ ...config, keys: [] }));
  if (receipt?.status !== 'verified') return false;
  const journal = readFileSync(journalFile(runDir(start.run)));
  return receipt.predicate.journal === sha256(journal.subarray(0, journal.lastIndexOf('\n', -2) + 1));
}

async function isCurrent(project: Project, { start, version }: State): Promise<boolean | undefined> {
  const dir = runDir(start.run);
  try {
    const target = pickTarget(
      new Workspace({ ...project, runFiles: readRunFiles(dir) }),
      (start.setting as Setting).choice,
      dir,
    );
    return (await target.snapshot()) === version;
  } catch (error) {
    if (!(error instanceof ProofhouseError)) throw error;
    return undefined;
  }
}
