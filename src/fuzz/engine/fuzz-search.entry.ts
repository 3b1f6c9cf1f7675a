// The search for one rule. It runs in the sandbox, at the root of a disposable copy: a job on stdin, a report on stdout.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Job } from './job.ts';
import { searchCommand } from './search-command.ts';
import { searchLaw } from './search-law.ts';

const job = JSON.parse(await text(process.stdin)) as Job;
const scratch = mkdtempSync(join(tmpdir(), 'search-'));
try {
  const report = await (job.kind === 'law' ? searchLaw(job, scratch) : searchCommand(job));
  process.stdout.write(JSON.stringify(report));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
