// Tries a cause as its probe will: in a fresh process, with no sensors and no search.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runProcess } from '../../sandbox/process.ts';
import type { Input } from '../input/value.ts';
import { HANG } from '../worker/protocol.ts';
import type { Cause } from './causes.ts';
import { HANG_MARGIN, type LawFinding, type LawJob } from './job.ts';
import { isPython, languageOf } from './language.ts';
import { NODE } from './launch.ts';

/** `undefined` where it does not fail there. */
export async function confirm(
  cause: Cause,
  job: LawJob,
  timeout: number,
  scratch: string,
): Promise<LawFinding | undefined> {
  const language = languageOf(job.file);
  const program = isPython(job.file) ? language.program : [process.execPath];
  const attempt = async (calls: Input[]): Promise<LawFinding | undefined> => {
    const dir = mkdtempSync(join(scratch, 'probe-'));
    writeFileSync(join(dir, language.input), language.printModule(job.name, calls));
    writeFileSync(join(dir, language.caller), job.caller);
    const argv = [...program, join(dir, language.caller), `${job.file}#${job.name}`, `${timeout * HANG_MARGIN}`];
    // The caller starts the law in a process of its own, which gets no flags.
    const env = { ...process.env, NODE_OPTIONS: [process.env.NODE_OPTIONS ?? '', ...NODE.slice(1)].join(' ') };
    const { exit, stderr } = await runProcess({ argv, env, timeoutMs: 60_000 + timeout * 2000 });
    if (exit !== 1) return undefined;
    return { calls, outlasts: stderr.includes('The law ran out of time') ? timeout : undefined };
  };
  const { input, before } = cause;
  // A shrunk hang may be merely slow, where a larger one is not. Another failure may need state from an earlier call.
  const larger = [...new Set([before[2], before[before.length >> 1], before.at(-1)])].filter(
    (step) => step !== undefined,
  );
  const plans =
    cause.failure.signature === HANG
      ? [[input], ...larger.map((step) => [step])]
      : [[input], [input, input], [...job.examples, input], ...larger.slice(-1).map((step) => [step, step])];
  for (const calls of plans) {
    const finding = await attempt(calls);
    if (finding) return finding;
  }
  return undefined;
}
