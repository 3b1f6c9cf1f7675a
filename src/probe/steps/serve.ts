import { setTimeout as sleep } from 'node:timers/promises';
import { variablesOf } from '../../config/sections/runtime.ts';
import { MachineError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { describeOutput, missingCommand } from '../../sandbox/describe-output.ts';
import type { BoxSession } from '../../sandbox/session.ts';
import type { ServeStep } from '../schema.ts';
import { DEFAULT_SECONDS, net, type Scene, type StepResult } from './scene.ts';

const POLL_MS = 20;
/** How long one wait for a port lasts before the service is checked for having died. */
const PORT_WAIT_MS = 500;

export async function serve(scene: Scene, step: ServeStep): Promise<StepResult> {
  const { session, isOnBase, ports } = scene;
  const { port = step.port, output: text = step.output } = step.ready ?? {};
  const listens = async (at: number, ms: number): Promise<boolean> =>
    (await net(session, { kind: 'wait', port: at, ms })).exit === 0;
  const mayBeTaken = scene.sharesPorts || port === (isOnBase ? ports.change : ports.base);
  if (mayBeTaken && port !== undefined && (await listens(port, 0)))
    throw new MachineError(
      'port-in-use',
      `Port ${port} is in use, so another program would answer for ${oneLine(step.serve.trim().split('\n').at(-1) ?? '')}.`,
      Object.values(ports).includes(port)
        ? 'The base and the change each need a port of their own.'
        : 'Stop that program, or serve on another port.',
    );
  const isLate = session.deadline((step.timeout ?? DEFAULT_SECONDS) * 1000);
  const sofar = await session.start({ command: step.serve, cwd: step.cwd, env: variablesOf(step.env), isOnBase });
  scene.services.push(sofar);
  if (port !== undefined) ports[isOnBase ? 'base' : 'change'] = port;
  const isReady = async (): Promise<boolean> => {
    const { stdout, stderr } = sofar();
    if (text !== undefined && !stdout.includes(text) && !stderr.includes(text)) return sleep(POLL_MS, false);
    return port === undefined || listens(port, PORT_WAIT_MS);
  };
  // A command that exits 0 may have left a daemon behind it.
  const isAlive = async (): Promise<boolean> =>
    sofar().exit === null ||
    (sofar().exit === 0 && port !== undefined && (scene.sharesPorts || !(await isIdle(session))));
  let ready = false;
  for (let alive = true; !ready && alive && !isLate();) {
    alive = await isAlive();
    ready = await isReady();
  }
  const output = sofar();
  const expected = [
    ...(text === undefined ? [] : [`prints ${JSON.stringify(text)}`]),
    ...(port === undefined ? [] : [`listens on port ${port}`]),
  ];
  const failure = {
    failed: expected.join(' and '),
    cause: missingCommand(step.serve, output, session.root)?.cause ?? ('precondition' as const),
  };
  return {
    label: `serve ${step.serve.trim()}`,
    expected,
    observed: ready ? 'ready' : describeOutput(output),
    ...output,
    ...(!ready && failure),
  };
}

/** Whether the box holds no process but its shell and this question. */
async function isIdle(session: BoxSession): Promise<boolean> {
  return (await session.run({ command: 'set -- /proc/[0-9]*; test $# -eq 2' }, DEFAULT_SECONDS * 1000)).exit === 0;
}
