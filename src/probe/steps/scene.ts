// What the kinds of step share.
import { shellWord } from '../../core/text.ts';
import { MAX_OUTPUT, type Output, type BoxSession } from '../../sandbox/session.ts';
import type { Check } from '../expect.ts';
import type { NetJob } from './probe-net.entry.ts';

export const DEFAULT_SECONDS = 30;

/** What one step did. */
export interface StepResult {
  /** How the step reads in a report. */
  label: string;
  expected: string[];
  /** The first expectation that was not met. */
  failed?: string;
  /** Set where the failure shows nothing about the target. */
  cause?: 'precondition' | 'no-command' | 'no-file';
  observed: string;
  /** Why the expectation was not met, where `observed` does not make that plain. */
  hint?: string;
  exit: number | null;
  stdout: string;
  stderr: string;
  /** Anything else that was looked at, such as a file. */
  other?: string;
  /** How long it took, for a step that can have a cost. */
  ms?: number;
  /** The file that shows a failing page. */
  screenshot?: string;
}

/** What the steps of one run share. */
export interface Scene {
  session: BoxSession;
  services: (() => Output)[];
  /** The last that each side served. */
  ports: { base?: number; change?: number };
  isOnBase?: boolean;
  /** It is the base's turn at a step that was written for the change. */
  isTwin?: boolean;
  /** Whether the machine's own servers can be reached from the box. */
  sharesPorts: boolean;
}

export const portOf = ({ ports, isOnBase }: Scene): number | undefined => (isOnBase ? ports.base : ports.change);

export function judge(
  checks: Check[],
  output: Output,
  seconds: number,
  isPrecondition: boolean,
): Pick<StepResult, 'expected' | 'failed' | 'cause' | 'hint'> {
  const expected = checks.map(({ text }) => text);
  if (output.stopped) {
    const failed =
      output.stopped === 'timeout' ? `ends within ${seconds} s` : `prints at most ${MAX_OUTPUT / 2 ** 20} MiB`;
    return { expected: [failed, ...expected], failed };
  }
  const unmet = checks.find(({ met }) => !met());
  const cause = unmet && isPrecondition ? 'precondition' : undefined;
  return { expected, failed: unmet?.text, cause, hint: unmet?.hint?.() };
}

export function net(session: BoxSession, job: NetJob, seconds: number = DEFAULT_SECONDS): Promise<Output> {
  const command = `NODE_OPTIONS= exec ${shellWord(process.execPath)} "$PROOFHOUSE_TOOLS/probe-net.js"`;
  return session.run({ command, stdin: JSON.stringify(job) }, seconds * 1000);
}
