// One command on a version, in the probes' sandbox.
import type { Project } from '../config/project.ts';
import type { Version } from '../core/words.ts';
import { withSession, type Command, type Files, type Output } from '../exec/session.ts';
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

export async function runCommand(project: Project, version: Version, options: CommandOptions): Promise<CommandResult> {
  const staged = await stage(project, version);
  if (staged.kind !== 'ready') return staged;
  const { files = {}, readOnly = [], writable = [], network = false } = options;
  const base = boxFor(staged, files);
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
