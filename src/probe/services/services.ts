// The config's services, started afresh in the box of one probe, check or run of the tests.
import { suggest } from '../../config/schema-errors.ts';
import { runsWithChecks, type Service } from '../../config/sections/runtime.ts';
import { MachineError } from '../../core/errors.ts';
import { clip, listed } from '../../core/text.ts';
import type { Version } from '../../core/types.ts';
import type { Box } from '../../sandbox/box.ts';
import { sandbox } from '../../sandbox/sandbox.ts';
import type { BoxSession, Output } from '../../sandbox/session.ts';
import { runCommand, type CommandOptions, type CommandResult } from '../../workspace/command.ts';
import { settingsOf } from '../../workspace/versions/settings.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Scene, StepResult } from '../steps/scene.ts';
import { serve } from '../steps/serve.ts';
import { PRESETS } from './presets.ts';

export const NETWORK = 'network';

export type Services = [name: string, service: Service][];

export function servicesNamed(all: Record<string, Service>, needs: string[] = []): Services {
  return [...new Set(needs)]
    .filter((name) => name !== NETWORK)
    .map((name) => {
      if (Object.hasOwn(all, name)) return [name, all[name] as Service];
      const names = Object.keys(all);
      const near = suggest(name, [...names, NETWORK]) || (names.length > 0 ? ` It has ${listed(names)}.` : '');
      throw new MachineError(
        'no-service',
        `The probe needs "${name}", which is not under \`services\` in proofhouse.yaml.${near}`,
      );
    });
}

export function servicesOfChecks(workspace: Workspace, version: Version): Services {
  return Object.entries(settingsOf(workspace, version).services).filter(([, service]) => runsWithChecks(service));
}

/** With the variables that lead to the services, unless the config's `env` has its own. */
export function boxWith(box: Box, services: Services): Box {
  const presets = services.flatMap(([, service]) => (typeof service === 'string' ? service : []));
  const env = Object.fromEntries(presets.flatMap((preset) => Object.entries(PRESETS[preset](box.env).env)));
  return { ...box, env: { ...env, ...box.env }, isUnprivileged: presets.includes('postgres') };
}

export function commandOf(service: Service, box: Box): string {
  return typeof service === 'string' ? PRESETS[service](box.env).step.serve : service.serve;
}

/** A service of the project's may fail to start through the version's fault. One of ours cannot. */
export async function startService(scene: Scene, box: Box, [name, service]: Services[number]): Promise<StepResult> {
  if (typeof service !== 'string') return serve(scene, service);
  // It is no server that a path could mean, and its log is not the project's.
  const result = await serve({ ...scene, ports: {}, services: [] }, PRESETS[service](box.env).step);
  if (result.failed === undefined) return { ...result, label: `service ${name}` };
  const program = service === 'postgres' ? 'postgresql' : 'redis-server';
  throw new MachineError(
    'no-service',
    `The service ${name} did not start. ${clip((result.stderr || result.stdout).trim(), 600)}`,
    `Check that ${service} is installed, as with \`sudo apt-get install ${program}\`.`,
  );
}

/** Gives what the first service that did not start said, as if it were the command's failure. */
export async function startAll(session: BoxSession, box: Box, services: Services): Promise<Output | undefined> {
  const scene: Scene = {
    session,
    services: [],
    ports: {},
    sharesPorts: box.network || sandbox().name !== 'bubblewrap',
  };
  for (const one of services) {
    const { failed, stdout, stderr, exit } = await startService(scene, box, one);
    if (failed !== undefined)
      return { exit: exit || 1, stdout, stderr: `${stderr}\nError: The service ${one[0]} did not start.\n` };
  }
  return undefined;
}

/** Runs a check or the tests, beside the services that those get. */
export function runBesideServices(
  workspace: Workspace,
  version: Version,
  options: CommandOptions,
  services: Services = servicesOfChecks(workspace, version),
): Promise<CommandResult> {
  if (services.length === 0) return runCommand(workspace, version, options);
  const run = (): Promise<CommandResult> =>
    runCommand(workspace, version, {
      ...options,
      prepare: { box: (box) => boxWith(box, services), session: (session, box) => startAll(session, box, services) },
    });
  return options.network || sandbox().name !== 'bubblewrap' ? inTurn(run) : run();
}

let serving: Promise<unknown> = Promise.resolve();

/** Boxes that share the machine's ports serve one at a time, or one version's server would answer for another. */
export function inTurn<T>(start: () => Promise<T>): Promise<T> {
  const turn = serving.then(start, start);
  serving = turn.catch(() => {});
  return turn;
}
