import type { Writable } from 'node:stream';
import type { WriteStream } from 'node:tty';
import { Command } from 'commander';

/** A terminal, a pipe or a file. */
export type Output = Pick<Writable, 'write'> & Partial<Pick<WriteStream, 'isTTY' | 'columns' | 'hasColors'>>;

/** What one command line is run with. */
export interface Invocation {
  /** The arguments after the program's name. */
  argv: string[];
  /** Default: the process's folder. */
  cwd?: string;
  /** Default: the process's variables. */
  env?: NodeJS.ProcessEnv;
  stdout: Output;
  stderr: Output;
  /** Aborting is Ctrl-C: the command cleans up and ends with no verdict. */
  signal: AbortSignal;
}

/** The root of the commands, through which each one reaches its invocation and leaves its exit code. */
export class Program extends Command {
  readonly invocation: Invocation;
  exit = 0;

  constructor(name: string, invocation: Invocation) {
    super(name);
    this.invocation = invocation;
  }
}

export function programOf(command: Command): Program {
  if (command instanceof Program) return command;
  if (!command.parent) throw new Error(`The command ${command.name()} belongs to no program.`);
  return programOf(command.parent);
}
