// What differs between the agent programs that talk to a model.
import type * as z from 'zod';
import { linesOf } from '../core/lines.ts';
import { parseJson } from '../core/json.ts';
import type { Role, Turn, Usage } from '../core/turn.ts';
import type { Fault } from './fault.ts';
import type { AgentSettings } from './settings.ts';
import type { Program, Running } from './supervise.ts';
import type { Bridge } from './tool-server.ts';

export interface AgentSession {
  turn: Turn;
  settings: AgentSettings;
  workdir: string;
  prompt: string;
  bridge: Bridge;
}

/** What a driver has learnt so far. It comes from the program's own events, never from text that a model or tool wrote. */
export interface Watch {
  activity(text: string): void;
  /** The turn's totals so far. */
  usage(usage: Usage): void;
  /** The program says that its turn is over, well or badly. */
  finished(fault?: Fault): void;
}

export interface Driver {
  /** The program that must be on `PATH`, and the npm package that it comes in. */
  needs?: { program: string; from: string };
  /** What to do about a refused login. */
  login: string;
  limits(role: Role): string[];
  launch(session: AgentSession): Program;
  /** Sends the prompt and reads events until the program's output ends. */
  converse(running: Running, session: AgentSession, watch: Watch): Promise<void>;
}

/** Sends the prompt on stdin, and gives each line of output that is an event of a known form. */
export async function readEvents<T>(
  running: Running,
  prompt: string,
  schema: z.ZodType<T>,
  onEvent: (event: T) => void,
): Promise<void> {
  running.stdin.end(prompt);
  linesOf(running.stdout).on('data', (line: string) => {
    const event = schema.safeParse(parseJson(line));
    if (event.success) onEvent(event.data);
  });
  await running.exited;
}
