import { resolve } from 'node:path';
import { checkSource, parseSource, readUserFile } from '../config/document.ts';
import { locate } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import type { Trial } from '../core/types.ts';
import { excludeRunFiles } from '../loop/run-files.ts';
import { tryAttack } from '../loop/ask.ts';
import { briefFor } from '../loop/briefs.ts';
import { Driver } from '../loop/driver.ts';
import type { TurnStep } from '../loop/events.ts';
import { withTreeLock } from '../loop/lock.ts';
import type { Position } from '../loop/machine.ts';
import { nextStep } from '../loop/next-step.ts';
import { readReply } from '../loop/replies.ts';
import { findRun, runsOf } from '../loop/runs.ts';
import { trialOptions } from '../loop/session.ts';
import { closeTurn, controlOf, worksInTree, type OpenTurn } from '../loop/turns.ts';
import { runToRest, surroundings, type LoopResult } from './loop-run.ts';

export interface SubmitOptions {
  /** The file that holds the reply. */
  file?: string;
  /** Or the reply itself: a value, or JSON or YAML text. */
  reply?: unknown;
  /** The run that it answers. Default: the one that waits in this tree. */
  run?: string;
}

/** Answers the turn that was handed off, and goes on as `loop` would. A reply that does not fit changes nothing. */
export async function submit(options: SubmitOptions & Context): Promise<LoopResult> {
  const { root, file, given } = readGiven(options);
  return withTreeLock(root, async () => {
    const { position, step, open, prompt } = waitingTurn(root, options.run);
    const { state } = position;
    const driver = new Driver(position, surroundings(state.start, options));
    const asked = briefFor(state, step, { rules: [], diff: '' });
    const reply = readReply(given, asked, driver.steady.target.briefing().attack, options.file);
    if ('error' in reply) {
      const hint = `The run still waits. Correct it and submit again; the format is in ${prompt}`;
      throw new UsageError('bad-reply', `This is no reply to the ${open.role} turn.\n${reply.error}`, hint);
    }
    excludeRunFiles(driver.steady, file === undefined ? [] : [file]);
    driver.commit(await closeTurn(driver.steady, state, open, { kind: 'reply', reply }));
    return runToRest(driver, options);
  });
}

/** Runs one attack as the waiting run would, for whoever has its turn to see. The run does not hear of it. */
export async function tryInWaitingTurn(options: SubmitOptions & Context): Promise<{ trials: Trial[] }> {
  const { root, given } = readGiven(options);
  const { position, open } = waitingTurn(root, options.run);
  const { state } = position;
  const { open: openSession, interrupt } = surroundings(state.start, options);
  const { target } = openSession(interrupt);
  const source =
    typeof given === 'string' || given instanceof Uint8Array ? parseSource(given, options.file ?? 'probe') : undefined;
  if (source) checkSource(source, target.briefing().attack);
  const where = {
    target,
    inTree: worksInTree(state, open.role),
    version: open.version,
    trialOptions: trialOptions(state),
    control: controlOf(state, open.role),
  };
  return { trials: await tryAttack(where, source ? source.value : given) };
}

function readGiven(options: SubmitOptions & Context): { root: string; file?: string; given: unknown } {
  const { root, cwd } = locate(options);
  const file = options.file === undefined ? undefined : resolve(cwd, options.file);
  return { root, file, given: file === undefined ? options.reply : readUserFile(file, options.file) };
}

function waitingTurn(
  root: string,
  run?: string,
): { position: Position; step: TurnStep; open: OpenTurn; prompt: string } {
  const position = findRun(root, run);
  const { state } = position;
  const { open, waiting } = state.turn;
  const step = nextStep({ ...state, turn: { ...state.turn, waiting: undefined } });
  if (open && waiting && step.do === 'turn' && runsOf(root).at(-1) === state.start.run) {
    return { position, step, open, prompt: waiting.prompt };
  }
  const hint = 'See where the latest run stands with `proofhouse loop --resume`.';
  throw new UsageError('not-waiting', `Run ${state.start.run} is not waiting for a reply.`, hint);
}
