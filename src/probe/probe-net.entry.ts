// Runs inside a box, whose loopback nothing outside can reach: waits for a port, or sends one request.
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export type NetJob =
  | { kind: 'wait'; port: number; ms: number }
  | { kind: 'request'; method: string; url: string; headers: Record<string, string>; base64?: string };

function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port }, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on('error', () => resolve(false));
  });
}

function fail(error: Error): void {
  console.error(`Error: ${'code' in error ? String(error.code) : error.message}`);
  process.exitCode = 1;
}

const job = JSON.parse(readFileSync(0, 'utf8')) as NetJob;
if (job.kind === 'wait') {
  const deadline = Date.now() + job.ms;
  while (!(await accepts('127.0.0.1', job.port)) && !(await accepts('::1', job.port))) {
    if (Date.now() > deadline) process.exit(1);
    await sleep(15);
  }
} else {
  try {
    const { request } = job.url.startsWith('https:') ? https : http;
    const sent = request(job.url, { method: job.method, headers: job.headers, agent: false }, (response) => {
      const chunks: Buffer[] = [];
      response.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', fail);
      response.on('end', () => {
        const headers = Object.fromEntries(
          Object.entries(response.headers).map(([name, value]) => [name, [value].flat().join(', ')]),
        );
        process.stdout.write(
          JSON.stringify({ status: response.statusCode, headers, body: Buffer.concat(chunks).toString() }),
        );
      });
    });
    sent.on('error', fail).end(job.base64 === undefined ? undefined : Buffer.from(job.base64, 'base64'));
  } catch (error) {
    // The request itself is malformed.
    fail(error as Error);
    process.exitCode = 2;
  }
}
