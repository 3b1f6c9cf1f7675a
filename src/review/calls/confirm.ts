// Nothing is reported until its probe has held on the base and broken on the change, each in a fresh process.
import type { Json } from '../../core/digest.ts';
import type { ReviewFinding } from '../../core/review.ts';
import { count, listed } from '../../core/text.ts';
import type { Observation } from '../../fuzz/compare/call.ts';
import { probeOf } from '../../fuzz/compare/probe.ts';
import { SENSORS } from '../../fuzz/worker/sites.ts';
import { runOnce } from '../../probe/run.ts';
import type { Detector, Probe } from '../../probe/schema.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { findingId } from '../finding-id.ts';
import type { Comparing } from './compare-in.ts';
import type { Draft } from './findings.ts';

export interface Confirming extends Comparing {
  /** How long the project takes to load. */
  loadMs: number;
  /** Values that must reach no report. */
  secrets: string[];
}

const MAX_FINDINGS = 8;
/** A change that edits tests means to change something, so it is asked about less. */
const MAX_QUESTIONS_BESIDE_TESTS = 3;
const MAX_NOTES = 2;
const MAX_UNCONFIRMED = 6;

/** How the probe breaks, where it does. A defect is seen twice more. A new function has no base to hold on. */
async function repeats(
  workspace: Workspace,
  { staged }: Confirming,
  probe: Probe,
  { level, origin }: ReviewFinding,
): Promise<Detector | undefined> {
  const sides = [
    ...(origin === 'introduced' ? [staged.base] : []),
    ...Array.from({ length: level === 'defect' ? 2 : 1 }, () => staged.change),
  ];
  const runs = await workspace.pool.map(sides, (ready) => runOnce(workspace, probe, ready));
  const isAsSeen = runs.every((run, at) =>
    sides[at] === staged.base ? run.kind === 'held' : run.kind === 'broke' && run.detector.exit !== 2,
  );
  const last = runs.at(-1);
  return isAsSeen && last?.kind === 'broke' ? last.detector : undefined;
}

export async function confirmed(
  workspace: Workspace,
  job: Confirming,
  drafts: Draft[],
  taken: number,
): Promise<ReviewFinding[]> {
  const { language, change, secrets, paths, product } = job;
  const findings: ReviewFinding[] = [];
  const has = (level: string): number => findings.filter((finding) => finding.level === level).length;
  const room = {
    defect: MAX_FINDINGS,
    question: product.length < paths.length ? MAX_QUESTIONS_BESIDE_TESTS - taken : MAX_FINDINGS,
    note: MAX_NOTES,
  };
  let unconfirmed = 0;
  for (const { finding, difference } of drafts) {
    if (findings.length + taken >= MAX_FINDINGS || unconfirmed >= MAX_UNCONFIRMED) break;
    if (has(finding.level) >= room[finding.level]) continue;
    const probe = probeOf(language, change.sources, difference, finding.title, job.loadMs);
    if (secrets.some((secret) => JSON.stringify([finding, probe.steps]).includes(secret))) continue;
    const detector = await repeats(workspace, job, probe, finding);
    if (!detector) {
      unconfirmed++;
      continue;
    }
    // The search stops endless recursion before the stack runs out, and an error there may quote a sensor.
    if ((difference.kind === 'hang' || finding.after?.includes(SENSORS)) && detector.error)
      finding.after = `throws ${detector.error}`;
    const twins = findings.filter(({ id }) => id.startsWith(finding.id)).length;
    findings.push({ ...finding, id: twins > 0 ? `${finding.id}-${twins + 1}` : finding.id, probe: probe as Json });
  }
  return findings;
}

/** One finding for all the functions that are no longer exported. */
export async function removal(
  workspace: Workspace,
  job: Confirming,
  removed: { from: string; path: string[] }[],
): Promise<ReviewFinding[]> {
  const [first] = removed;
  if (!first) return [];
  const names = removed.map(({ path }) => path.join('.'));
  const finding: ReviewFinding = {
    id: findingId('changed-behaviour', 'removed', ...names.toSorted()),
    kind: 'changed-behaviour',
    level: 'question',
    title: `${count(names.length, 'function is', 'functions are')} no longer exported: ${listed(names, 8)}`,
    origin: 'introduced',
  };
  const [yes, no] = job.language.name === 'python' ? ['True', 'False'] : ['true', 'false'];
  const seen = (value: string): Observation => ({ ending: 'returned', facts: [['result', value]] });
  const shape = [{ ...first, args: [], isLookup: true }];
  const probe = probeOf(
    job.language,
    job.change.sources,
    { shape, input: [], kind: 'result', before: seen(yes), after: seen(no) },
    finding.title,
    job.loadMs,
  );
  return (await repeats(workspace, job, probe, finding)) ? [{ ...finding, probe: probe as Json }] : [];
}
