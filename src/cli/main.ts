#!/usr/bin/env node
import { runCli } from './run.ts';

const { stdout, stderr } = process;

// A reader that stops early, such as `head`, is no failure.
for (const stream of [stdout, stderr]) stream.on('error', () => {});

const interrupt = new AbortController();
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(name, () => interrupt.abort(new Error(`Interrupted by ${name}.`)));
}

process.exitCode = await runCli({ argv: process.argv.slice(2), stdout, stderr, signal: interrupt.signal });
