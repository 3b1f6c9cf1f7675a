// The three kinds of step.
import { setTimeout as sleep } from 'node:timers/promises';
import { variablesOf } from '../config/sections/runtime.ts';
import { MachineError } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import { MAX_OUTPUT, type Output, type BoxSession } from '../sandbox/session.ts';
import { describeOutput, describeText, missingCommand } from '../sandbox/describe-output.ts';
import { expectedFiles, httpChecks, runChecks, type Check, type Reply } from './expect.ts';
import type { NetJob } from './probe-net.entry.ts';
import { bytesOf, type HttpStep, type RunStep, type ServeStep } from './schema.ts';

const DEFAULT_SECONDS = 30;
const POLL_MS = 20;
/** How long one wait for a port lasts before the service is checked for having died. */
const PORT_WAIT_MS = 500;

/** What one step did. */
export interface StepResult {
  /** How the step reads in a report. */
  label: string;
  expected: string[];
  /** The first expectation that was not met. */
  failed?: string;
  /** Set where the failure shows nothing about the target. */
  cause?: 'precondition' | 'no-command' | 'no-file';
  observed: string;
  /** Why the expectation was not met, where `observed` does not make that plain. */
  hint?: string;
  exit: number | null;
  stdout: string;
  stderr: string;
  /** Anything else that was looked at, such as a file. */
  other?: string;
}

/** What the steps of one run share. */
export interface Scene {
  session: BoxSession;
  services: (() => Output)[];
  port?: number;
  /** Whether the machine's own servers can be reached from the box. */
  sharesPorts: boolean;
}

function judge(
  checks: Check[],
  output: Output,
  seconds: number,
  isPrecondition: boolean,
): Pick<StepResult, 'expected' | 'failed' | 'cause' | 'hint'> {
  const expected = checks.map(({ text }) => text);
  if (output.stopped) {
    const failed =
      output.stopped === 'timeout' ? `ends within ${seconds} s` : `prints at most ${MAX_OUTPUT / 2 ** 20} MiB`;
    return { expected: [failed, ...expected], failed };
  }
  const unmet = checks.find(({ met }) => !met());
  const cause = unmet && isPrecondition ? 'precondition' : undefined;
  return { expected, failed: unmet?.text, cause, hint: unmet?.hint?.() };
}

export async function run({ session }: Scene, step: RunStep): Promise<StepResult> {
  const seconds = step.timeout ?? DEFAULT_SECONDS;
  const stdin = step.stdin === undefined ? undefined : bytesOf(step.stdin);
  const output = await session.run(
    { command: step.run, cwd: step.cwd, env: variablesOf(step.env), stdin },
    seconds * 1000,
  );
  const files = new Map<string, string | undefined>();
  for (const { path } of output.stopped ? [] : expectedFiles(step.expect))
    files.set(path, await readFile(session, path));
  const shown = [...files].map(([path, text]) =>
    text === undefined ? `file ${path}: (missing)` : describeText(`file ${path}`, text),
  );
  const judged = judge(runChecks(step, output, files), output, seconds, !step.expect);
  const missing = judged.failed || output.exit === 127 ? missingCommand(step.run, output, session.root) : undefined;
  // A step may well expect 127 of a program under test that runs other commands.
  const isOwn = missing && (judged.failed !== undefined || step.run.trim().split(/\s/)[0] === missing.name);
  return {
    label: `$ ${step.run.trim()}`,
    ...judged,
    ...(isOwn && { failed: judged.failed ?? `${missing.name} is found`, cause: missing.cause }),
    observed: [describeOutput(output), ...shown].join('\n'),
    exit: output.exit,
    stdout: output.stdout,
    stderr: output.stderr,
    other: shown.join('\n'),
  };
}

async function readFile(session: BoxSession, path: string): Promise<string | undefined> {
  const file = shellWord(path.startsWith('/') ? path : `./${path}`);
  const command = `test -e ${file} || exit 9; test ! -f ${file} || command -p cat ${file}`;
  const { exit, stdout, stderr, stopped } = await session.run({ command }, DEFAULT_SECONDS * 1000);
  if (exit !== 0 && exit !== 9)
    throw new MachineError('unreadable-file', `Cannot read ${path}: ${stopped ? 'it is too large' : stderr.trim()}.`);
  return exit === 0 ? stdout : undefined;
}

export async function serve(scene: Scene, step: ServeStep): Promise<StepResult> {
  const { session } = scene;
  const { port = step.port, output: text = step.output } = step.ready ?? {};
  if (
    scene.sharesPorts &&
    port !== undefined &&
    (await net(session, { kind: 'wait', port, ms: 0 }, DEFAULT_SECONDS)).exit === 0
  )
    throw new MachineError(
      'port-in-use',
      `Port ${port} is in use, so another program would answer for ${step.serve.trim()}.`,
      'Stop that program, or serve on another port.',
    );
  const deadline = Date.now() + (step.timeout ?? DEFAULT_SECONDS) * 1000;
  const sofar = await session.start({ command: step.serve, cwd: step.cwd, env: variablesOf(step.env) });
  scene.services.push(sofar);
  scene.port = port ?? scene.port;
  const isReady = async (): Promise<boolean> => {
    const { stdout, stderr } = sofar();
    if (text !== undefined && !stdout.includes(text) && !stderr.includes(text)) return sleep(POLL_MS, false);
    return (
      port === undefined || (await net(session, { kind: 'wait', port, ms: PORT_WAIT_MS }, DEFAULT_SECONDS)).exit === 0
    );
  };
  // A command that exits 0 may have left a daemon behind it.
  const isAlive = async (): Promise<boolean> =>
    sofar().exit === null ||
    (sofar().exit === 0 && port !== undefined && (scene.sharesPorts || !(await isIdle(session))));
  let ready = false;
  for (let alive = true; !ready && alive && Date.now() < deadline;) {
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

export async function request(scene: Scene, step: HttpStep): Promise<StepResult> {
  const seconds = step.timeout ?? DEFAULT_SECONDS;
  const job = requestOf(step, scene.port);
  const output = await net(scene.session, job, seconds);
  const label = `${job.method} ${job.url}`;
  if (output.exit === 2) throw new MachineError('bad-request', `Cannot send ${label}. ${output.stderr.trim()}`);
  if (output.exit === 0) {
    const reply = JSON.parse(output.stdout) as Reply;
    const named = Object.keys(step.expect?.headers ?? {}).map(
      (name) => `${name}: ${reply.headers[name.toLowerCase()] ?? '(missing)'}`,
    );
    const observed = [`status ${reply.status}`, ...named, describeText('body', reply.body)].join('\n');
    return {
      label,
      ...judge(httpChecks(step, reply), output, seconds, !step.expect),
      observed,
      exit: reply.status,
      stdout: reply.body,
      stderr: '',
      other: named.join('\n'),
    };
  }
  const logs = scene.services.map((sofar) => sofar().stderr).join('');
  const ending = output.stopped
    ? describeOutput({ ...output, stdout: '' }).split('\n')[0]
    : `no response (${output.stderr.trim()})`;
  const observed = [ending, ...(logs ? [describeText("the service's stderr", logs)] : [])].join('\n');
  const judged = judge([{ text: 'a response', met: () => false }], output, seconds, !step.expect);
  // Nothing was ever listening there, so the probe names the wrong port.
  const isAstray = output.stderr.includes('ECONNREFUSED') && scene.services.every((sofar) => sofar().exit === null);
  return {
    label,
    ...judged,
    ...(isAstray && { cause: 'precondition' }),
    observed,
    exit: null,
    stdout: '',
    stderr: logs || output.stderr,
  };
}

function requestOf({ http }: HttpStep, served: number | undefined): NetJob & { kind: 'request' } {
  const [, method, url] = typeof http === 'string' ? (/^(?:([A-Za-z]+) +)?(.*)$/s.exec(http.trim()) ?? []) : [];
  const given = typeof http === 'string' ? { method, url } : http;
  const target = given.url ?? given.path ?? '';
  const port = given.port ?? served;
  if (target.startsWith('/') && port === undefined)
    throw new MachineError(
      'bad-request',
      `No port is known for ${target}.`,
      'Give a whole URL, or a `port` in the serve step.',
    );
  const body = given.json === undefined ? given.body : JSON.stringify(given.json);
  const headers = Object.entries(given.headers ?? {}).map(
    ([name, value]) => [name.toLowerCase(), String(value)] as const,
  );
  return {
    kind: 'request',
    method: given.method?.toUpperCase() ?? (body === undefined ? 'GET' : 'POST'),
    url: target.startsWith('/') ? `http://localhost:${port}${target}` : target,
    headers: {
      ...(given.json !== undefined && { 'content-type': 'application/json' }),
      ...Object.fromEntries(headers),
    },
    base64: body === undefined ? undefined : bytesOf(body).toString('base64'),
  };
}

function net(session: BoxSession, job: NetJob, seconds: number): Promise<Output> {
  const command = `NODE_OPTIONS= exec ${shellWord(process.execPath)} "$PROOFHOUSE_TOOLS/probe-net.js"`;
  return session.run({ command, stdin: JSON.stringify(job) }, seconds * 1000);
}
