import { resolve } from 'node:path';
import { locate } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { MachineError, UsageError } from '../core/errors.ts';
import { excludeRunFiles } from '../loop/run-files.ts';
import { removeTurnFolder } from '../loop/ask.ts';
import { secondsFrom } from '../core/seconds.ts';
import { Driver } from '../loop/driver.ts';
import { withTreeLock } from '../loop/lock.ts';
import { findRun, newRunId, pruneRuns, runsOf } from '../loop/runs.ts';
import type { Contract, Start } from '../loop/state.ts';
import { contractText } from '../report/loop-progress.ts';
import { baseOfChange } from '../review/base.ts';
import { contractOf, type ContractOptions } from './loop-contract.ts';
import { resume, type AgentChoice } from './loop-resume.ts';
import {
  openSession,
  runToRest,
  stopAtMissingAgent,
  surroundings,
  type LoopResult,
  type Setting,
  castOf,
  configText,
} from './loop-run.ts';
import { defaultBuilder, hasBuiltinAttack, unchosenKernel } from './targets.ts';

export interface LoopOptions extends ContractOptions, AgentChoice {
  /** The kernel to attack, in place of the code. */
  kernel?: string;
  /** Its tournament files. */
  config?: string[];
  /** For the built-in attacker, in each round. */
  seconds?: number;
  seed?: number;
  /** Have a change that exists attacked and repaired, with no build turn. It starts at its merge base with this revision. */
  base?: string;
  /** For the compared calls and mutants of each round. 0 turns off all the checks of the change. */
  reviewSeconds?: number;
  /** Go on with this run, or with the latest one. Only limits and agents may be given beside it. */
  resume?: string | true;
  /** Start although an earlier run in this tree waits for `submit`. */
  abandon?: boolean;
}

/** Runs the bounded loop until it ends, or until a turn is handed off. */
export async function loop(options: LoopOptions & Context): Promise<LoopResult> {
  const contract = options.resume === undefined ? contractOf(options) : undefined;
  const { root, cwd } = locate(options);
  return withTreeLock(root, async () =>
    contract ? runToRest(await startRun(root, cwd, contract, options), options) : resume(root, options),
  );
}

const REVIEW_SECONDS = 10;

const NOTHING_TO_SEARCH =
  'No rule has a law or a command, so the built-in attacker has nothing to attack and this run will be blocked after its build. Add a rule, or name another with --attacker.';

async function startRun(
  root: string,
  cwd: string,
  contract: Contract,
  options: LoopOptions & Context,
): Promise<Driver> {
  const { agent, kernel, config, seconds, seed, turnMinutes, idleMinutes } = options;
  const setting: Setting = {
    config: configText(root),
    choice: { kernel: kernel && resolve(cwd, kernel), config: config?.map((file) => resolve(cwd, file)) },
    agentOptions: { search: { seconds, seed }, turnMinutes, idleMinutes },
    reviewSeconds: options.reviewSeconds,
    checkSeconds: options.reviewSeconds ?? secondsFrom('PROOFHOUSE_REVIEW_SECONDS', REVIEW_SECONDS),
  };
  const named = options.builder ?? agent;
  const agents = {
    builder: named ?? defaultBuilder(setting.choice),
    attacker: options.attacker ?? agent ?? 'builtin',
    judge: options.judge ?? agent ?? 'builtin',
  };
  const run = newRunId(new Date());
  const session = openSession({ run, root, agents }, setting, options);
  const { target } = session;
  if (contract.strict && !session.mutants)
    throw new UsageError(
      'usage',
      '--strict rests on mutants of changed code, and this run would try none.',
      target.code ? 'Give --review-seconds above 0.' : 'Leave it out for a kernel.',
    );
  // A bad policy file or a corrupt record is named now, before any agent is paid.
  session.policyFiles();
  session.ledger.live(target);
  refuseBesideWaitingRun(root, options.abandon);
  excludeRunFiles(session);

  const now = await target.snapshot();
  const baseCommit = options.base === undefined ? undefined : baseOfChange(session.project, options.base).commit;
  const base = baseCommit === undefined ? now : await target.at(baseCommit);
  const exists = (await target.diff(base, now)).paths.length > 0;
  const start: Start = {
    run,
    root,
    contract,
    agents,
    setting,
    version: exists ? base : now,
    baseCommit,
    change: exists ? { version: now } : undefined,
    searchIsEvidence: target.kernel !== undefined,
    // An audit has nothing to build, unless a builder was named or must supply the stop evidence.
    skipBuild:
      exists ||
      (contract.authority === 'read-only' &&
        named === undefined &&
        (contract.stopCheck !== undefined || target.kernel !== undefined)),
    ...castOf(session),
  };
  const driver = Driver.start(start, surroundings(start, options));
  options.progress?.note(contractText(driver.position.state));
  if (cwd !== root) options.progress?.warn(`Agents, checks and probes work in ${root}, not in this folder.`);
  if (session.agents.attackers[0]?.kind === 'builtin' && !hasBuiltinAttack(session.project, setting.choice)) {
    options.progress?.warn(NOTHING_TO_SEARCH);
  }
  const unchosen = unchosenKernel(session.project, setting.choice);
  if (unchosen) options.progress?.warn(unchosen);
  stopAtMissingAgent(driver);
  pruneRuns(root, new Date());
  return driver;
}

function refuseBesideWaitingRun(root: string, abandon = false): void {
  if (runsOf(root).length === 0) return;
  let state;
  try {
    state = findRun(root).state;
  } catch (error) {
    // A damaged journal cannot be resumed, so it is in nobody's way.
    if (error instanceof MachineError) return;
    throw error;
  }
  const { open, waiting } = state.turn;
  if (!open || !waiting || abandon) {
    for (const dir of [open?.dir, state.repairDir]) if (dir) removeTurnFolder(dir);
    return;
  }
  throw new UsageError(
    'loop-waiting',
    `Run ${state.start.run} in this tree is waiting for its ${open.role} turn.`,
    'Answer it with `proofhouse submit`, see it with `proofhouse loop --resume`, or add --abandon to start anew.',
  );
}
