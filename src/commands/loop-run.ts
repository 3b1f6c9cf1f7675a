// What `loop` and `submit` share: a run's parts, opened the same way in every process that goes on with it.
import { join } from 'node:path';
import { agentScript, pickAgent, type AgentOptions } from '../agents/pick.ts';
import { parseConfig, CONFIG_FILE } from '../config/config.ts';
import { decodeText } from '../config/decode.ts';
import { openProject } from '../config/project.ts';
import { silent, type Context } from '../core/context.ts';
import { MachineError } from '../core/errors.ts';
import { storedJson, writeAtomic, readIfPresent } from '../core/files.ts';
import type { Agent } from '../core/turn.ts';
import { openLedger } from '../ledger/ledger.ts';
import { readRunFiles } from '../loop/run-files.ts';
import type { Driver, Surroundings } from '../loop/driver.ts';
import { runDir } from '../loop/runs.ts';
import type { Session } from '../loop/session.ts';
import type { Start } from '../loop/state.ts';
import { resumeCommand } from '../loop/stop-rules.ts';
import { loopReport, type LoopReport, type Waiting } from '../loop/summary.ts';
import { progressNotes } from '../report/loop-progress.ts';
import { Workspace } from '../workspace/workspace.ts';
import { pickTarget, policyFiles, targetsOf, type TargetChoice } from './targets.ts';

/** A finished run's report, or the turn that it waits for. */
export type LoopResult = LoopReport | Waiting;

export interface Setting {
  /** The config's text when the run started. Policy is fixed from then on. */
  config: string;
  /** With absolute paths. */
  choice: TargetChoice;
  agentOptions: AgentOptions;
}

export function openSession(
  start: Pick<Start, 'run' | 'root' | 'agents' | 'purpose'>,
  setting: Setting,
  context: Context,
): Session {
  const runFiles = readRunFiles(runDir(start.run));
  const project = new Workspace({
    ...openProject({ ...context, cwd: start.root }, parseConfig(Buffer.from(setting.config))),
    runFiles,
  });
  const target = pickTarget(project, setting.choice, runDir(start.run));
  const pick = (name: string): Agent => pickAgent(name, project, target, setting.agentOptions);
  const scripts = [start.agents.attacker, start.agents.judge].flatMap((name) => agentScript(name, project) ?? []);
  return {
    project,
    target,
    ledger: openLedger(project, targetsOf(project)),
    agents: {
      builder: pick(start.agents.builder),
      attackers: [pick(start.agents.attacker)],
      judge: pick(start.agents.judge),
    },
    policyFiles: () => [...new Set([...policyFiles(project), ...target.policyFiles(), ...scripts])],
    runDir: runDir(start.run),
    runFiles,
  };
}

/** What a run must know of its agents: what they are, and what cannot be enforced with them. */
export function castOf({ agents: { builder, attackers, judge } }: Session): Pick<Start, 'kinds' | 'limits'> {
  const limits = [builder.limits('build'), ...attackers.map((agent) => agent.limits('attack')), judge.limits('judge')];
  return {
    kinds: { attackers: attackers.map(({ name, kind }) => ({ name, kind })), judge: judge.kind },
    limits: [...new Set(limits.flat())],
  };
}

export function configText(root: string): string {
  return decodeText(readIfPresent(join(root, CONFIG_FILE)) ?? Buffer.alloc(0), CONFIG_FILE);
}

/** An attacker that is not installed is named before the builder is paid. */
export function stopAtMissingAgent(driver: Driver): void {
  const obstacle = Object.values(driver.steady.agents)
    .flat()
    .map((agent) => agent.obstacle?.())
    .find(Boolean);
  if (obstacle) driver.commit({ type: 'faulted', ...obstacle });
}

/** A single round has nothing to clean up and no time limit, so it goes on with the session that it has `opened`. */
export function surroundings(start: Start, context: Context, opened?: Session): Surroundings {
  const progress = context.progress ?? silent;
  return {
    open: (signal) => opened ?? openSession(start, start.setting as Setting, { progress, signal }),
    interrupt: context.signal ?? new AbortController().signal,
    observe: (before, after) => progressNotes(before, after).forEach((note) => progress.note(note)),
  };
}

export async function runToRest(driver: Driver, context: Context): Promise<LoopResult> {
  const { state } = await driver.run().catch((error: unknown) => {
    if (!context.signal?.aborted) throw error;
    throw new MachineError(
      'interrupted',
      'The run was interrupted, and its processes have ended.',
      `To go on: ${resumeCommand(driver.position.state)}`,
    );
  });
  const { run } = state.start;
  const { open, waiting } = state.turn;
  if (open && waiting) return { run, waiting: { role: open.role, ...waiting } };
  if (!state.halt) throw new Error(`Run ${run} came to rest with no outcome.`);
  const report = loopReport(state, state.halt);
  writeAtomic(join(runDir(run), 'report.json'), storedJson(report));
  return report;
}
