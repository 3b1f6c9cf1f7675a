import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { oneLine } from '../../core/text.ts';
import { Dictionary } from '../mutate/dictionary.ts';
import { HANG, MAX_STEPS } from '../worker/protocol.ts';
import { Budget } from './budget.ts';
import { Campaign } from './campaign.ts';
import type { Cause } from './causes.ts';
import { confirm } from './confirm.ts';
import { stopped, type LawFinding, type LawJob, type Report } from './job.ts';
import { causeKey } from './kinship.ts';
import { isPython, languageOf, PYTHON_CHECK } from './language.ts';
import { childLaunch, workerArgv } from './launch.ts';
import { LawProcess, Unloadable } from './law-process.ts';
import { LawReview } from './law-review.ts';
import { rank } from './ranking.ts';

/** A call is a suspected hang past these, or past `HEADROOM` times the slowest example. Only `confirm` decides. */
const SUSPECT = { steps: 1_000_000, milliseconds: 200 };
const HEADROOM = 20;
/** Each hang costs its whole limit on every run of its probe. */
const MAX_HANGS = 2;
/** Of hangs, and of other failures. */
const MAX_UNCONFIRMED = 5;
const MAX_STORED = 1000;

type LawReport = Report<LawFinding>;

export async function searchLaw(job: LawJob, scratch: string): Promise<LawReport> {
  const file = resolve(job.file);
  mkdirSync(dirname(file), { recursive: true });
  rmSync(file, { force: true });
  writeFileSync(file, job.source, 'base64');
  const dictionary = new Dictionary();
  const generous = { steps: MAX_STEPS, milliseconds: Math.max(10, job.timeout) * 1000 };
  const argv = workerArgv({ file, name: job.name, cache: scratch }, import.meta.dirname);
  const worker = new LawProcess(childLaunch(argv), generous, (words) => dictionary.add(words));
  try {
    await worker.start();
    return await searchLoaded(job, worker, dictionary, scratch);
  } catch (error) {
    if (!(error instanceof Unloadable)) throw error;
    if (isPython(job.file) && spawnSync(PYTHON_CHECK.command, { shell: true }).status !== 0) {
      return stopped(`${PYTHON_CHECK.problem} ${PYTHON_CHECK.fix}`, 'unusable');
    }
    return stopped(`${job.file} does not load. ${oneLine(error.message, 400)}`, 'unusable');
  } finally {
    worker.stop();
  }
}

async function searchLoaded(
  job: LawJob,
  worker: LawProcess,
  dictionary: Dictionary,
  scratch: string,
): Promise<LawReport> {
  const { printCall } = languageOf(job.file);
  const outcomes = await worker.run(job.examples, Number.MAX_SAFE_INTEGER);
  const review = new LawReview(job);
  for (const [at, outcome] of outcomes.entries()) review.see(job.examples[at]!, outcome, true);
  if (review.fault) return stopped(review.fault, 'unusable');
  const failed = job.examples.find((_, at) => outcomes[at]?.failure);
  if (failed) return stopped(`Its own example breaks it: ${oneLine(printCall(job.name, failed))}`, 'fails');
  // The first calls were slowed by compiling and tracing.
  const began = performance.now();
  await worker.run(job.examples, Number.MAX_SAFE_INTEGER);
  const allowance = (HEADROOM * (performance.now() - began)) / job.examples.length;
  const timeout = Math.max(job.timeout, Math.floor(allowance / 1000));
  worker.limits = {
    steps: Math.max(SUSPECT.steps, ...outcomes.map(({ steps }) => steps * HEADROOM)),
    milliseconds: Math.min(timeout * 1000, Math.max(SUSPECT.milliseconds, allowance)),
  };

  const budget = new Budget(job);
  const campaign = new Campaign(worker, dictionary, budget, review, job.seed);
  for (const [at, outcome] of outcomes.entries()) campaign.addExample(job.examples[at]!, outcome);
  await campaign.search(job.corpus);
  const causes = campaign.causes.all;
  await clearSuspects(causes, worker, budget.shrinkDeadline);
  worker.stop();

  const { findings, unconfirmed, unreported } = await confirmBest(causes, job, timeout, scratch);
  const shortfalls: LawReport['shortfalls'] = [];
  const note = (blocker: string, blocking = false): number => shortfalls.push({ blocker, blocking });
  const lost = unconfirmed.find(({ failure }) => !failure.afterInterruption) ?? unconfirmed[0];
  if (lost) {
    const call = oneLine(printCall(job.name, lost.input));
    note(
      `${call} failed in the search but not in a fresh process, so it depends on chance or on earlier calls.`,
      !lost.failure.afterInterruption,
    );
  }
  shortfalls.push(...review.shortfalls(worker, budget.tries));
  const corpus = [...findings.flatMap(({ calls, outlasts }) => (outlasts ? [] : calls)), ...campaign.corpus.inputs()];
  return { findings, tries: budget.tries, unreported, shortfalls, corpus: corpus.slice(0, MAX_STORED) };
}

/** A branch that a passing input has run since a cause was found is no longer suspect. */
async function clearSuspects(causes: Cause[], worker: LawProcess, deadline: number): Promise<void> {
  const thrown = causes.filter(({ failure }) => failure.suspects.length > 0 && !/^(hang|exit)/.test(failure.signature));
  const inputs = thrown.map(({ input }) => input);
  for (const [at, outcome] of (inputs.length > 0 ? await worker.run(inputs, deadline) : []).entries()) {
    const { failure } = thrown[at]!;
    const still = new Set(outcome.failure?.suspects);
    failure.suspects = failure.suspects.filter((site) => still.has(site));
  }
}

async function confirmBest(
  causes: Cause[],
  job: LawJob,
  timeout: number,
  scratch: string,
): Promise<{ findings: LawFinding[]; unconfirmed: Cause[]; unreported: number }> {
  const findings = new Map<string, LawFinding>();
  const unconfirmed: Cause[] = [];
  let [hangs, merelySlow, unreported] = [0, 0, 0];
  await rank(causes, async (cause) => {
    const isHang = cause.failure.signature === HANG;
    if (isHang && (hangs >= MAX_HANGS || merelySlow >= MAX_UNCONFIRMED)) return false;
    if (findings.size >= job.maxFindings || (!isHang && unconfirmed.length >= MAX_UNCONFIRMED)) {
      if (!isHang) unreported++;
      return !isHang;
    }
    const finding = await confirm(cause, job, timeout, scratch);
    if (finding) findings.set(JSON.stringify(finding.calls), { ...finding, cause: causeKey(cause) });
    if (isHang && finding) hangs++;
    else if (isHang) merelySlow++;
    else if (!finding) unconfirmed.push(cause);
    return finding !== undefined;
  });
  return { findings: [...findings.values()], unconfirmed, unreported };
}
