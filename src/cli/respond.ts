// How every command prints its result and picks its exit code.
import { styleText } from 'node:util';
import type { Command } from 'commander';
import type { Context } from '../core/context.ts';
import { explain, ProofhouseError, systemCode, UsageError } from '../core/errors.ts';
import { inert, logText } from '../core/text.ts';
import { programOf, type Invocation, type Output } from './invocation.ts';
import { terminalProgress } from './progress.ts';

export const EXIT = { good: 0, bad: 1, usage: 2, noVerdict: 3, waiting: 4 } as const;
export type Exit = (typeof EXIT)[keyof typeof EXIT];

export interface Response {
  json: object;
  /** Plain text, with the verdict on its first line. It is made inert here, so it carries no colour. */
  text: string;
  exit: Exit;
  /** The text is a file's content, to be saved and read back, and not a line of a log. */
  isFile?: boolean;
}

const COLOURS = { 0: 'green', 1: 'red', 2: 'red', 3: 'yellow', 4: 'cyan' } as const;

/** Runs a command's job and prints its response or its error. Ctrl-C aborts the job and waits for it to clean up. */
export async function respond(command: Command, job: (context: Required<Context>) => Promise<Response>): Promise<void> {
  const asJson = command.optsWithGlobals().json === true;
  const program = programOf(command);
  const { cwd, stdout, stderr, signal } = program.invocation;
  const progress = terminalProgress(stderr);
  try {
    const { json, text, exit, isFile } = await job({ cwd: cwd ?? process.cwd(), progress, signal });
    progress.status(undefined);
    stdout.write(asJson ? `${JSON.stringify(json)}\n` : present(stdout, isFile ? inert(text) : logText(text), exit));
    program.exit = exit;
  } catch (error) {
    progress.status(undefined);
    program.exit = printError(program.invocation, error, asJson);
  }
}

function present(stdout: Output, text: string, exit: Exit): string {
  if (text === '') return '';
  const [first = '', ...rest] = text.trimEnd().split('\n');
  const coloured = stdout.isTTY && stdout.hasColors?.();
  return `${[coloured ? styleText(['bold', COLOURS[exit]], first) : first, ...rest].join('\n')}\n`;
}

/** A fault of proofhouse itself keeps its stack; any other failure is a message. */
export function printError({ stdout, stderr, signal }: Invocation, error: unknown, asJson: boolean): Exit {
  const known = error instanceof ProofhouseError;
  const code = known ? error.code : signal.aborted ? 'interrupted' : systemCode(error) ? 'machine' : 'internal';
  const full = systemCode(error) === 'ENOSPC' ? '\nThe disk is full. Free some space and run the command again.' : '';
  const message = explain(error) + full;
  const shown = code === 'internal' && error instanceof Error ? (error.stack ?? message) : message;
  stderr.write(`proofhouse: ${logText(shown)}\n`);
  if (asJson) stdout.write(`${JSON.stringify({ error: { code, message } })}\n`);
  return error instanceof UsageError ? EXIT.usage : EXIT.noVerdict;
}
