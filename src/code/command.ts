// One command on a version, in the probes' sandbox.
import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import type { LentFolder } from '../core/target.ts';
import type { Version } from '../core/words.ts';
import type { Box } from '../exec/box.ts';
import { withSession, type Command, type Files, type Output } from '../exec/session.ts';
import { bareBox } from './stage/bare-box.ts';
import { boxFor, stage, unavailable, type NotReady } from './stage/stage.ts';

export interface CommandOptions extends Command {
  timeoutMs: number;
  /** Laid over the copy, by path from its root. */
  files?: Files;
  /** Host paths that appear where they are. */
  readOnly?: string[];
  writable?: string[];
  network?: boolean;
}

export type CommandResult = ({ kind: 'ran' } & Output) | NotReady;

/** The same box over a host folder that the caller prepared. What the command writes there is thrown away. */
export function runInFolder(
  project: Project,
  dir: string,
  lent: LentFolder[],
  options: CommandOptions,
): Promise<CommandResult> {
  const layered = lent.map(({ path, from }) => ({ at: join(project.root, path), layers: [from] }));
  return runIn(project, { ...bareBox(project), tree: { layers: [dir] }, lent: layered }, options);
}

export async function runCommand(project: Project, version: Version, options: CommandOptions): Promise<CommandResult> {
  const staged = await stage(project, version);
  return staged.kind === 'ready' ? runIn(project, boxFor(staged, options.files ?? {}), options) : staged;
}

async function runIn(project: Project, base: Box, options: CommandOptions): Promise<CommandResult> {
  const { files = {}, readOnly = [], writable = [], network = false } = options;
  const box = { ...base, readOnly: [...base.readOnly, ...readOnly], writable, network };
  try {
    return {
      kind: 'ran',
      ...(await withSession(box, files, project.signal, (session) => session.run(options, options.timeoutMs))),
    };
  } catch (error) {
    return unavailable(error);
  }
}
