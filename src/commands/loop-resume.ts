// Going on with a run. Its contract and policy stay; its limits and its agents may change.
import { existsSync } from 'node:fs';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import { excludeRunFiles } from '../loop/run-files.ts';
import { Driver } from '../loop/driver.ts';
import type { Cast } from '../loop/events.ts';
import { findRun, runsOf } from '../loop/runs.ts';
import { authorityOf, type Start } from '../loop/state.ts';
import { contractText } from '../report/loop-progress.ts';
import { limitsOf, type ContractOptions } from './loop-contract.ts';
import {
  openSession,
  runToRest,
  stopAtMissingAgent,
  surroundings,
  type LoopResult,
  type Setting,
  castOf,
} from './loop-run.ts';

export interface AgentChoice {
  /** Fills the roles that are not named. */
  agent?: string;
  builder?: string;
  attacker?: string;
  judge?: string;
  turnMinutes?: number;
  idleMinutes?: number;
}

type ResumeOptions = ContractOptions & AgentChoice & Context & { resume?: string | true };

const CAST = ['agent', 'builder', 'attacker', 'judge', 'turnMinutes', 'idleMinutes'] as const;
const ALLOWED = new Set<string>([
  ...CAST,
  'resume',
  'maxMinutes',
  'maxUsd',
  'maxAuthority',
  'cwd',
  'progress',
  'signal',
]);

export async function resume(root: string, options: ResumeOptions): Promise<LoopResult> {
  const driver = await reopen(root, options);
  const { finished, version } = driver.position.state;
  const result = await runToRest<LoopResult>(driver, options);
  if (!finished || 'waiting' in result || (await driver.steady.target.snapshot()) === version) return result;
  return {
    ...result,
    reason: `This run ended earlier, and the files have changed since: its report is not about them.\n${result.reason}`,
    nextAction: 'Start a new loop to have the files attacked as they are now.',
  };
}

async function reopen(root: string, options: ResumeOptions): Promise<Driver> {
  refuseNewContract(options);
  const position = findRun(root, options.resume === true ? undefined : options.resume);
  const { start, halt, finished, turn } = position.state;
  const limits = limitsOf(options, authorityOf(position.state));
  const cast = newCast(start, options);
  const overtaken = runsOf(root).at(-1) !== start.run;
  if (overtaken && !finished) {
    throw new UsageError(
      'run-overtaken',
      `A later run has worked in this tree since run ${start.run}.`,
      'Resume the latest run, or start a new one.',
    );
  }
  const before = new Driver(position, surroundings(start, options));
  excludeRunFiles(before.steady);
  const unchanged = !cast && Object.keys(limits).length === 0;
  const stillWaiting = turn.waiting !== undefined && existsSync(turn.waiting.prompt) && unchanged;
  if (stillWaiting || (finished && (overtaken || !halt?.resumable))) return before;
  await before.resume(limits, cast);
  const driver = new Driver(before.position, surroundings(before.position.state.start, options));
  options.progress?.note(contractText(driver.position.state));
  stopAtMissingAgent(driver);
  return driver;
}

function refuseNewContract(options: ResumeOptions): void {
  const given = Object.entries(options).flatMap(([name, value]) =>
    value === undefined || ALLOWED.has(name) ? [] : name,
  );
  if (given.length === 0) return;
  const flags = given.map((name) =>
    name === 'work'
      ? 'the work'
      : `--${name.replace('constraints', 'constraint').replace(/[A-Z]/g, '-$&').toLowerCase()}`,
  );
  throw new UsageError(
    'bad-contract',
    `A resumed run keeps its contract, so it cannot take: ${flags.join(', ')}.`,
    'Beside --resume, give only limits (--max-minutes, --max-usd, --max-authority, --turn-minutes, --idle-minutes) and agents.',
  );
}

function newCast(start: Start, options: ResumeOptions): Cast | undefined {
  if (CAST.every((name) => options[name] === undefined)) return undefined;
  const named = (role: keyof Start['agents']): string => options[role] ?? options.agent ?? start.agents[role];
  const agents = { builder: named('builder'), attacker: named('attacker'), judge: named('judge') };
  const earlier = start.setting as Setting;
  const { turnMinutes = earlier.agentOptions.turnMinutes, idleMinutes = earlier.agentOptions.idleMinutes } = options;
  const setting: Setting = { ...earlier, agentOptions: { ...earlier.agentOptions, turnMinutes, idleMinutes } };
  const { kinds, limits } = castOf(openSession({ ...start, agents }, setting, options));
  return { agents, kinds, setting, limits: [...new Set([...start.limits, ...limits])] };
}
