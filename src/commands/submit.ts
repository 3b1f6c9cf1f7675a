import { resolve } from 'node:path';
import { checkSource, parseSource, readUserFile } from '../config/document.ts';
import { locate } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import { isWithin } from '../core/paths.ts';
import { masked } from '../loop/masked.ts';
import { excludeRunFiles } from '../loop/run-files.ts';
import { tryAttack } from '../loop/ask.ts';
import { briefFor } from '../loop/briefs.ts';
import { Driver } from '../loop/driver.ts';
import type { TurnStep } from '../loop/events.ts';
import { withTreeLock } from '../loop/lock.ts';
import type { Position } from '../loop/machine.ts';
import { nextStep } from '../loop/next-step.ts';
import { readReply } from '../loop/replies.ts';
import { findRun, runsOf, runDir } from '../loop/runs.ts';
import { trialOptions } from '../loop/session.ts';
import type { Attack } from '../loop/state.ts';
import { closeTurn, controlOf, worksInTree, type OpenTurn, baseFor } from '../loop/turns.ts';
import { unreachedIn } from '../loop/unreached.ts';
import { runToRest, surroundings, type LoopResult, type ReviewResult } from './loop-run.ts';

export interface SubmitOptions {
  /** The file that holds the reply. */
  file?: string;
  /** Or the reply itself: a value, or JSON or YAML text. */
  reply?: unknown;
  /** The run that it answers. Default: the one that waits in this tree. */
  run?: string;
}

/**
 * Answers the turn that was handed off, and goes on as `loop` or `review` would. A reply that does not fit changes nothing.
 * For a review's turn, the result is a `ReviewResult`.
 */
export async function submit<Result extends LoopResult | ReviewResult = LoopResult>(
  options: SubmitOptions & Context,
): Promise<Result> {
  const { root, file, given } = readGiven(options);
  const { run, purpose } = answeredRun(root, options.run, file).state.start;
  // A review writes nothing to the tree, so it locks only itself.
  return withTreeLock(purpose ? runDir(run) : root, async () => {
    const { position, step, open, prompt } = waitingTurn(answeredRun(root, run));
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
export async function tryInWaitingTurn(options: SubmitOptions & Context): Promise<{ trials: Attack[] }> {
  const { root, file, given } = readGiven(options);
  const { position, open } = waitingTurn(answeredRun(root, options.run, file));
  const { state } = position;
  const { open: openSession, interrupt } = surroundings(state.start, options);
  const session = openSession(interrupt);
  const { target, project } = session;
  const source =
    typeof given === 'string' || given instanceof Uint8Array ? parseSource(given, options.file ?? 'probe') : undefined;
  if (source) checkSource(source, target.briefing().attack);
  const where = {
    target,
    inTree: worksInTree(state, open.role),
    version: open.version,
    trialOptions: trialOptions(state),
    control: controlOf(state, open.role),
    base: baseFor(state, target, open),
    unreached: unreachedIn(session, state, open),
  };
  return { trials: masked(await tryAttack(where, source ? source.value : given), project) };
}

function readGiven(options: SubmitOptions & Context): { root: string; file?: string; given: unknown } {
  const { root, cwd } = locate(options);
  const file = options.file === undefined ? undefined : resolve(cwd, options.file);
  return { root, file, given: file === undefined ? options.reply : readUserFile(file, options.file) };
}

/** A loop and a review may wait at once. A reply in a turn's own folder is for that turn, and any other for the latest that waits. */
function answeredRun(root: string, run?: string, file?: string): Position {
  const kinds = ['loop', 'review'] as const;
  if (run !== undefined) return findRun(root, run, [...kinds]);
  const latest = kinds.flatMap((kind) => runsOf(root, [kind]).slice(-1));
  const waiting = latest
    .toSorted()
    .map((id) => findRun(root, id, [...kinds]))
    .filter(({ state }) => state.turn.waiting);
  const own = waiting.find(({ state }) => file !== undefined && state.turn.open && isWithin(file, state.turn.open.dir));
  return own ?? waiting.at(-1) ?? findRun(root, undefined, [...kinds]);
}

function waitingTurn(position: Position): { position: Position; step: TurnStep; open: OpenTurn; prompt: string } {
  const { state } = position;
  const { open, waiting } = state.turn;
  const { root, run, purpose } = state.start;
  const step = nextStep({ ...state, turn: { ...state.turn, waiting: undefined } });
  if (open && waiting && step.do === 'turn' && (purpose || runsOf(root).at(-1) === run)) {
    return { position, step, open, prompt: waiting.prompt };
  }
  const hint = purpose
    ? 'Start another with `proofhouse review`.'
    : 'See where the latest run stands with `proofhouse loop --resume`.';
  throw new UsageError('not-waiting', `Run ${state.start.run} is not waiting for a reply.`, hint);
}
