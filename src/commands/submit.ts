import { realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { readUserFile } from '../config/document.ts';
import { locate } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import { tryGit } from '../exec/git.ts';
import { briefFor } from '../loop/briefs.ts';
import { Driver } from '../loop/driver.ts';
import { withTreeLock } from '../loop/lock.ts';
import { nextStep } from '../loop/next-step.ts';
import { readReply } from '../loop/replies.ts';
import { findRun, runsOf } from '../loop/runs.ts';
import { closeTurn } from '../loop/turns.ts';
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
  const { root, cwd } = locate(options);
  const file = options.file === undefined ? undefined : resolve(cwd, options.file);
  const given = file === undefined ? options.reply : readUserFile(file, options.file);
  return withTreeLock(root, async () => {
    const position = findRun(root, options.run);
    const { state } = position;
    const { open, waiting } = state.turn;
    const step = nextStep({ ...state, turn: { ...state.turn, waiting: undefined } });
    if (!open || !waiting || step.do !== 'turn' || runsOf(root).at(-1) !== state.start.run) {
      throw new UsageError(
        'not-waiting',
        `Run ${state.start.run} is not waiting for a reply.`,
        'See where the latest run stands with `proofhouse loop --resume`.',
      );
    }
    const driver = new Driver(position, surroundings(state.start, options));
    const asked = briefFor(state, step, { rules: [], diff: '' });
    const reply = readReply(given, asked, driver.steady.target.briefing().attack, options.file);
    if ('error' in reply) {
      throw new UsageError(
        'bad-reply',
        `This is no reply to the ${open.role} turn.\n${reply.error}`,
        `The run still waits. Correct it and submit again; the format is in ${waiting.prompt}`,
      );
    }
    const replyFile = file === undefined ? undefined : untrackedPath(root, file);
    driver.commit({ ...(await closeTurn(driver.steady, state, open, { kind: 'reply', reply })), replyFile });
    return runToRest(driver, options);
  });
}

function untrackedPath(root: string, file: string): string | undefined {
  const path = relative(root, realpathSync(file));
  return !path.startsWith('../') && tryGit(root, ['--literal-pathspecs', 'ls-files', '--', path])?.length === 0
    ? path
    : undefined;
}
