// Runs inside a box, whose loopback nothing outside can reach: waits for a port, or sends requests at the same time.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '../expect.ts';

export interface Request {
  method: string;
  url: string;
  headers: Record<string, string>;
  base64?: string;
}

export type NetJob = { kind: 'wait'; port: number; ms: number } | { kind: 'request'; requests: Request[] };

export interface Replies {
  replies: Reply[];
  /** From the first byte sent to the last received. */
  ms: number;
}

function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port }, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on('error', () => resolve(false));
  });
}

function fail(error: Error, exit: number): never {
  console.error(`Error: ${'code' in error ? String(error.code) : error.message}`);
  process.exit(exit);
}

function open({ url, method, headers }: Request): http.ClientRequest {
  try {
    const { request } = url.startsWith('https:') ? https : http;
    return request(url, { method, headers, agent: false }).on('error', (error) => fail(error, 1));
  } catch (error) {
    // The request itself is malformed.
    return fail(error as Error, 2);
  }
}

async function replyTo(sent: http.ClientRequest): Promise<Reply> {
  const [response] = (await once(sent, 'response')) as [http.IncomingMessage];
  const chunks = await response.toArray().catch((error: unknown) => fail(error as Error, 1));
  const headers = Object.entries(response.headers).map(([name, value]) => [name, [value].flat().join(', ')] as const);
  return {
    status: response.statusCode ?? 0,
    headers: Object.fromEntries(headers),
    body: Buffer.concat(chunks).toString(),
  };
}

const job = JSON.parse(readFileSync(0, 'utf8')) as NetJob;
if (job.kind === 'wait') {
  const deadline = Date.now() + job.ms;
  while (!(await accepts('127.0.0.1', job.port)) && !(await accepts('::1', job.port))) {
    if (Date.now() > deadline) process.exit(1);
    await sleep(15);
  }
} else {
  const all = job.requests.map(open);
  // Nothing is sent until every connection stands, so that the requests arrive together.
  await Promise.all(
    all.map(async (sent) => {
      const [socket] = (await once(sent, 'socket')) as [Socket];
      if (socket.connecting) await once(socket, 'connect');
    }),
  );
  const replies = Promise.all(all.map(replyTo));
  const began = performance.now();
  for (const [at, { base64 }] of job.requests.entries())
    all[at]?.end(base64 === undefined ? undefined : Buffer.from(base64, 'base64'));
  process.stdout.write(JSON.stringify({ replies: await replies, ms: performance.now() - began } satisfies Replies));
}
