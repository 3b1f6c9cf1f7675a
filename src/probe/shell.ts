// A shell in the box that a probe would run in.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Json } from '../core/digest.ts';
import { environment } from '../core/environment.ts';
import { MachineError } from '../core/errors.ts';
import { indent } from '../core/text.ts';
import type { Version } from '../core/types.ts';
import { onlyThese } from '../sandbox/descriptors.ts';
import { prelude, withBox } from '../sandbox/session.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { filesOf } from './run.ts';
import { fitted } from './scripts.ts';
import { boxWith, commandOf, servicesNamed } from './services/services.ts';
import { actionsOf } from './steps/kinds.ts';
import { parseProbe } from './trial.ts';
import { boxFor, stage } from '../workspace/stage/stage.ts';

/** Gives the shell's exit code. */
export async function openShell(workspace: Workspace, version: Version, transcript: Json): Promise<number> {
  const probe = fitted(workspace, parseProbe(transcript), version);
  const staged = await stage(workspace, version);
  if (staged.kind !== 'ready') throw new MachineError('not-ready', staged.observed);
  const files = filesOf(probe);
  const services = servicesNamed(staged.services, probe.needs);
  const box = boxWith(boxFor(staged, files), services);
  const commands = [
    ...services.map(([, service]) => `(${commandOf(service, box)}) &`),
    ...actionsOf(probe.steps).map(({ line, step }) => (step.on ? `# on the base: ${line}` : line)),
  ];
  workspace.progress.status(undefined);
  workspace.progress.note(
    `This is a throwaway copy of version ${version.slice(0, 12)}. Leave with exit. The probe's steps are:\n${indent(commands.join('\n'))}`,
  );
  const env = { ...box.env, TERM: environment().TERM ?? 'dumb', PS1: 'probe$ ' };
  return withBox({ ...box, env }, files, async ({ launch }) => {
    const script = `${prelude(box)}test -x /bin/bash && exec /bin/bash --norc; exec /bin/sh`;
    const [program, ...args] = [...launch.argv, '/bin/sh', '-c', script];
    // It stays in this process's session, since it needs the terminal.
    const [exit] = (await once(
      spawn(program, args, { cwd: launch.cwd, env: launch.env, stdio: onlyThese('inherit') }),
      'close',
    )) as [number | null];
    return exit ?? 1;
  });
}
