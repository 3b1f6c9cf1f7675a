// One command on a version, in the probes' sandbox.
import type { Project } from '../config/project.ts';
import type { Version } from '../core/types.ts';
import { withSession, type Command, type Output } from '../sandbox/session.ts';
import { stage, unavailable, type NotReady } from './stage/stage.ts';

export interface CommandOptions extends Command {
  timeoutMs: number;

  network?: boolean;
}

export type CommandResult = ({ kind: 'ran' } & Output) | NotReady;

export async function runCommand(project: Project, version: Version, options: CommandOptions): Promise<CommandResult> {
  const staged = await stage(project, version);
  if (staged.kind !== 'ready') return staged;
  const box = { ...staged.box, network: options.network ?? false };
  try {
    return {
      kind: 'ran',
      ...(await withSession(box, {}, project.signal, (session) => session.run(options, options.timeoutMs))),
    };
  } catch (error) {
    return unavailable(error);
  }
}
