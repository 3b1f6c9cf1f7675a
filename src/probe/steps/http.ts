import { MachineError } from '../../core/errors.ts';
import { count, listed, oneLine } from '../../core/text.ts';
import { describeOutput, describeText } from '../../sandbox/describe-output.ts';
import { httpChecks, type Reply } from '../expect.ts';
import { bytesOf, type HttpStep } from '../schema.ts';
import type { Replies, Request as Sent } from './probe-net.entry.ts';
import { DEFAULT_SECONDS, judge, net, portOf, type Scene, type StepResult } from './scene.ts';

type Written = Exclude<HttpStep['http'], unknown[]>;
type Request = Exclude<Written, string>;
type Plain = Omit<Request, 'path'> & { method: string; url: string };

export async function request(scene: Scene, step: HttpStep): Promise<StepResult> {
  const seconds = step.timeout ?? DEFAULT_SECONDS;
  const distinct = requestsIn(step).map((given) => sent(scene.isTwin ? forBase(given, scene) : given, portOf(scene)));
  const requests = Array.from({ length: step.times ?? 1 }, () => distinct).flat();
  const output = await net(scene.session, { kind: 'request', requests }, seconds);
  const names = listed(
    distinct.map(({ method, url }) => `${method} ${url}`),
    3,
  );
  const label = requests.length > 1 ? `${requests.length} requests at once: ${names}` : names;
  if (output.exit === 2) throw new MachineError('bad-request', `Cannot send ${label}. ${output.stderr.trim()}`);
  if (output.exit === 0) {
    const { replies, ms } = JSON.parse(output.stdout) as Replies;
    const judged = judge(httpChecks(step, replies), output, seconds, !step.expect);
    return { label, ...judged, ...(replies.length > 1 ? tallied(replies) : told(step, replies[0] as Reply)), ms };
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

type Seen = Pick<StepResult, 'observed' | 'exit' | 'stdout' | 'stderr' | 'other'>;

function told({ expect }: HttpStep, { status, headers, body }: Reply): Seen {
  const named = Object.keys(expect?.headers ?? {}).map(
    (name) => `${name}: ${headers[name.toLowerCase()] ?? '(missing)'}`,
  );
  const observed = [`status ${status}`, ...named, describeText('body', body)].join('\n');
  return { observed, exit: status, stdout: body, stderr: '', other: named.join('\n') };
}

/** Who wins a race is chance, so none of this goes into a detector. */
function tallied(replies: Reply[]): Seen {
  const lines = [...new Set(replies.map(({ status }) => status))]
    .toSorted((a, b) => a - b)
    .map((status) => {
      const alike = replies.filter((reply) => reply.status === status);
      return `${count(alike.length, 'response')} with status ${status}: ${listed([...new Set(alike.map(({ body }) => oneLine(body, 100)))], 3)}`;
    });
  return { observed: lines.join('\n'), exit: 0, stdout: '', stderr: '', other: lines.join('\n') };
}

/** One form for every way to write a request, `"GET /x"` among them. */
export const requestsIn = ({ http }: HttpStep): Plain[] => [http].flat().map(plain);

function plain(http: Written): Plain {
  const [, verb, address] = typeof http === 'string' ? (/^(?:([A-Za-z]+) +)?(.*)$/s.exec(http.trim()) ?? []) : [];
  const { method, url, path, ...rest }: Request = typeof http === 'string' ? { method: verb, url: address } : http;
  const usual = rest.body === undefined && rest.json === undefined ? 'GET' : 'POST';
  return { ...rest, method: method?.toUpperCase() ?? usual, url: url ?? path ?? '' };
}

/** The same request with no host or port, so that it goes to the base's server. */
function forBase(given: Plain, { ports }: Scene): Plain {
  const url = URL.canParse(given.url) ? new URL(given.url) : undefined;
  const port = url ? Number(url.port) : (given.port ?? ports.change);
  if (port === ports.change && ports.base !== undefined)
    return { ...given, url: url ? url.pathname + url.search : given.url, port: undefined };
  throw new MachineError(
    'bad-request',
    `The cost of ${given.url} cannot be compared: it needs a server on each side.`,
    'Add a serve step with `on: base` and a `port` of its own, and send the request to the last port that the change served.',
  );
}

function sent(given: Plain, served: number | undefined): Sent {
  const { method, url: target, port = served } = given;
  if (target.startsWith('/') && port === undefined)
    throw new MachineError(
      'bad-request',
      `No port is known for ${target}.`,
      'Give a whole URL, or a `port` in the serve step. A request on the base needs a serve step on the base.',
    );
  const body = given.json === undefined ? given.body : JSON.stringify(given.json);
  const headers = Object.entries(given.headers ?? {}).map(
    ([name, value]) => [name.toLowerCase(), String(value)] as const,
  );
  return {
    method,
    url: target.startsWith('/') ? `http://localhost:${port}${target}` : target,
    headers: {
      ...(given.json !== undefined && { 'content-type': 'application/json' }),
      ...Object.fromEntries(headers),
    },
    base64: body === undefined ? undefined : bytesOf(body).toString('base64'),
  };
}
