// One command on a version, in the probes' sandbox.
import type { Version } from '../core/types.ts';
import { withSession, type Command, type Output } from '../sandbox/session.ts';
import { stage, unavailable, type NotReady } from './stage/stage.ts';
import type { Workspace } from './workspace.ts';

export interface CommandOptions extends Command {
  timeoutMs: number;

  network?: boolean;
}

export type CommandResult = ({ kind: 'ran' } & Output) | NotReady;

export async function runCommand(
  workspace: Workspace,
  version: Version,
  options: CommandOptions,
): Promise<CommandResult> {
  const staged = await stage(workspace, version);
  if (staged.kind !== 'ready') return staged;
  const box = { ...staged.box, network: options.network ?? false };
  try {
    return {
      kind: 'ran',
      ...(await workspace.pool.run(() =>
        withSession(box, {}, workspace.signal, (session) => session.run(options, options.timeoutMs)),
      )),
    };
  } catch (error) {
    return unavailable(error);
  }
}
