// What proofhouse's caller left open, such as a log, a lock or a socket, would pass through any sandbox to its programs.
import type { StdioOptions } from 'node:child_process';
import { openSync } from 'node:fs';
import { entriesOf, readIfPresent } from '../core/files.ts';

const CLOSE_ON_EXEC = 0o2000000;

let inherited: number[] | undefined;
let nothing: number | undefined;

/** Node cannot close a descriptor for a child, so each one that would leak becomes /dev/null there. Only Linux lists them. */
export function onlyThese(stdio: StdioOptions): StdioOptions {
  // Node itself opens none that a child would get, so one look is enough.
  inherited ??= entriesOf('/proc/self/fdinfo')
    .map(({ name }) => Number(name))
    .filter((fd) => fd > 2 && leaks(fd));
  if (inherited.length === 0) return stdio;
  const given = typeof stdio === 'string' ? [stdio, stdio, stdio] : stdio;
  const all = Array.from({ length: Math.max(given.length, ...inherited.map((fd) => fd + 1)) }, (_, fd) => given[fd]);
  for (const fd of inherited) all[fd] ??= nothing ??= openSync('/dev/null', 'r');
  return all;
}

function leaks(fd: number): boolean {
  const flags = /^flags:\s*(\d+)/m.exec(readIfPresent(`/proc/self/fdinfo/${fd}`)?.toString() ?? '')?.[1];
  return flags !== undefined && (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
}
