// The search for a rule with a command. A try costs a process, so the likeliest variants go first, with no guidance.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Random } from '../../core/random.ts';
import { oneLine } from '../../core/text.ts';
import { runProcess } from '../../sandbox/process.ts';
import { crashSignature, probePath, watched, WATCHER, withFile } from '../crashes.ts';
import { cuts } from '../input/simpler.ts';
import type { Input } from '../input/value.ts';
import { fieldVariants, FILE_VARIANTS, randomVariant } from '../mutate/file-variants.ts';
import { HANG, type CallOutcome } from '../worker/protocol.ts';
import { Budget } from './budget.ts';
import { HANG_MARGIN, stopped, type CommandFinding, type CommandJob, type Report } from './job.ts';
import { shrink } from './shrink.ts';

/** A run is a hang only past this many times the slowest example. */
const HEADROOM = 10;
const MAX_SHRINK_RUNS = 60;
/** Of a varied file. */
const MAX_BYTES = 2 ** 20;

async function runOn(script: string, name: string, content: string, seconds: number): ReturnType<typeof runProcess> {
  mkdirSync(dirname(probePath(name)), { recursive: true });
  writeFileSync(probePath(name), content, 'latin1');
  writeFileSync(probePath(WATCHER.name), WATCHER.text);
  return runProcess({ argv: ['sh', '-c', script], env: process.env, timeoutMs: seconds * 1000 });
}

function* variantsOf(examples: string[], random: Random): Generator<CommandFinding> {
  const planned = examples.map((content) => [...FILE_VARIANTS, ...fieldVariants(content)]);
  for (let at = 0; planned.some((variants) => at < variants.length); at++) {
    for (const [example, variants] of planned.entries()) {
      const [change, vary] = variants[at] ?? [];
      if (change && vary) yield { example, change, content: vary(examples[example]!) };
    }
  }
  for (;;) {
    const example = random.below(examples.length);
    let content = examples[example]!;
    const changes = Array.from({ length: random.few(3) }, () => {
      const [change, vary] = randomVariant(content, random);
      content = vary(content);
      return change;
    });
    yield { example, change: [...new Set(changes)].join(' and '), content };
  }
}

/** Whole lines go first. Within a line only a long stretch is cut, so that what is left still reads as the format. */
function* smallerFiles([content]: Input): Generator<Input> {
  const text = content as string;
  const lines = text.split(/(?<=\n)/);
  for (const [start, end] of cuts(lines.length)) yield [lines.toSpliced(start, end - start).join('')];
  for (const [start, end] of cuts(text.length)) if (end - start >= 64) yield [text.slice(0, start) + text.slice(end)];
}

export async function searchCommand(job: CommandJob): Promise<Report<CommandFinding>> {
  const examples = job.examples.map(({ content }) => Buffer.from(content, 'base64').toString('latin1'));
  let slowest = 0;
  for (const [at, { name }] of job.examples.entries()) {
    const began = performance.now();
    const { exit, stderr } = await runOn(withFile(job.command, name), name, examples[at]!, Math.max(60, job.timeout));
    if (exit !== 0)
      return stopped(`The command does not accept its example ${name}. ${oneLine(stderr.toString())}`, 'fails');
    slowest = Math.max(slowest, (performance.now() - began) / 1000);
  }
  const timeout = Math.max(job.timeout, Math.ceil(slowest * HEADROOM));
  const budget = new Budget(job);
  const found = new Map<string, CommandFinding>();

  const signatureOf = async ({ example, content }: CommandFinding): Promise<string | undefined> => {
    const { name } = job.examples[example]!;
    // Only one hang is reported, so later ones are not waited for.
    const limit = found.has(HANG) ? Math.max(0.2, slowest * HEADROOM) : timeout * HANG_MARGIN;
    budget.used++;
    const run = await runOn(watched(job.command, name), name, content, limit);
    // A loop that prints fills the output before it runs out of time.
    if (run.stopped) return HANG;
    return crashSignature(`${run.stderr.toString()}\n${run.stdout.toString()}`);
  };

  const seen = new Set(examples.map((content, at) => `${at} ${content}`));
  for (const variant of variantsOf(examples, new Random(job.seed))) {
    if (budget.isSpent) break;
    const key = `${variant.example} ${variant.content}`;
    if (seen.has(key) || variant.content.length > MAX_BYTES) continue;
    if (key.length < 2000) seen.add(key);
    const signature = await signatureOf(variant);
    if (signature !== undefined && !found.has(signature)) found.set(signature, variant);
  }

  const findings: CommandFinding[] = [];
  for (const [signature, finding] of [...found].slice(0, job.maxFindings)) {
    if (signature === HANG) {
      findings.push({ ...finding, outlasts: timeout });
      continue;
    }
    const failure = { signature, path: [], suspects: [] };
    const limit = budget.used + MAX_SHRINK_RUNS;
    const deadline = budget.shrinkDeadline;
    const run = async ([input]: Input[]): Promise<CallOutcome[]> => {
      if (!input || budget.used >= limit || Date.now() > deadline) return [];
      const fails = (await signatureOf({ ...finding, content: input[0] as string })) === signature;
      return [{ reached: true, steps: 0, failure: fails ? failure : undefined }];
    };
    const shrinking = { run, candidates: smallerFiles, drifts: () => false, isKnown: () => false };
    const steps = await shrink({ input: [finding.content], failure }, shrinking);
    findings.push({ ...finding, content: steps.at(-1)!.input[0] as string });
  }
  return { findings, tries: budget.tries, unreported: found.size - findings.length, shortfalls: [] };
}
