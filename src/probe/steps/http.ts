import { MachineError } from '../../core/errors.ts';
import { describeOutput, describeText } from '../../sandbox/describe-output.ts';
import { httpChecks, type Reply } from '../expect.ts';
import type { NetJob } from '../probe-net.entry.ts';
import { bytesOf, type HttpStep } from '../schema.ts';
import { DEFAULT_SECONDS, judge, net, type Scene, type StepResult } from './scene.ts';

type Request = Exclude<HttpStep['http'], string>;

export async function request(scene: Scene, step: HttpStep): Promise<StepResult> {
  const seconds = step.timeout ?? DEFAULT_SECONDS;
  const job = jobOf(step, scene.port);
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

/** One form for every way to write a request, `"GET /x"` among them. */
export function requestIn({ http }: HttpStep): Omit<Request, 'path'> & { method: string; url: string } {
  const [, verb, address] = typeof http === 'string' ? (/^(?:([A-Za-z]+) +)?(.*)$/s.exec(http.trim()) ?? []) : [];
  const { method, url, path, ...rest }: Request = typeof http === 'string' ? { method: verb, url: address } : http;
  const usual = rest.body === undefined && rest.json === undefined ? 'GET' : 'POST';
  return { ...rest, method: method?.toUpperCase() ?? usual, url: url ?? path ?? '' };
}

function jobOf(step: HttpStep, served: number | undefined): NetJob & { kind: 'request' } {
  const given = requestIn(step);
  const { method, url: target, port = served } = given;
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
    method,
    url: target.startsWith('/') ? `http://localhost:${port}${target}` : target,
    headers: {
      ...(given.json !== undefined && { 'content-type': 'application/json' }),
      ...Object.fromEntries(headers),
    },
    base64: body === undefined ? undefined : bytesOf(body).toString('base64'),
  };
}
