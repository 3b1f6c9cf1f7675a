// One command on a version, in the probes' sandbox.
import type { Version } from '../core/types.ts';
import type { Box } from '../sandbox/box.ts';
import { withSession, type BoxSession, type Command, type Output } from '../sandbox/session.ts';
import { stage, unavailable, type NotReady } from './stage/stage.ts';
import type { Workspace } from './workspace.ts';

export interface CommandOptions extends Command {
  timeoutMs: number;

  network?: boolean;
  /** In place of the version's own box, and of the workspace's signal. */
  box?: Box;
  signal?: AbortSignal;
  /** What must be in the box first. Where `session` gives an output, that stands for the command's. */
  prepare?: { box(box: Box): Box; session(session: BoxSession, box: Box): Promise<Output | undefined> };
}

export type CommandResult = ({ kind: 'ran' } & Output) | NotReady;

export async function runCommand(
  workspace: Workspace,
  version: Version,
  options: CommandOptions,
): Promise<CommandResult> {
  const staged = await stage(workspace, version);
  if (staged.kind !== 'ready') return staged;
  const { prepare, timeoutMs } = options;
  const bare = { ...(options.box ?? staged.box), network: options.network ?? false };
  const box = prepare?.box(bare) ?? bare;
  try {
    return {
      kind: 'ran',
      ...(await workspace.pool.run(() =>
        withSession(
          box,
          {},
          options.signal ?? workspace.signal,
          async (session) => (await prepare?.session(session, box)) ?? session.run(options, timeoutMs),
        ),
      )),
    };
  } catch (error) {
    return unavailable(error);
  }
}
