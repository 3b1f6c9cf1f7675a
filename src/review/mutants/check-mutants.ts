// Would anyone notice a bug in the changed lines? Each `deadline` is a time of `performance.now()`.
import type { Json } from '../../core/digest.ts';
import type { FileLines } from '../../core/mutants.ts';
import type { Checked } from '../../core/review.ts';
import type { Probe } from '../../probe/schema.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { hasPassed, type Side } from '../tests/side.ts';
import { runnable, traceProbe, tryWithProbes } from './by-probes.ts';
import { tryWithTests } from './by-tests.ts';
import { doubtsIn } from './doubts.ts';
import { withLab } from './lab.ts';
import { planMutants, type MutatedChange } from './plan.ts';
import { Results } from './results.ts';
import { switched } from './rewrite.ts';
import { summaryOf, type Summary } from './summary.ts';
import { passingRuns } from './test-runs.ts';

/** `side` is the change's tests as they ran on it, and `probes` hold on it. */
export async function checkMutants(
  workspace: Workspace,
  { probes = [], ...change }: MutatedChange & { probes?: Json[] },
  side: Side,
  deadline: number,
): Promise<Summary> {
  workspace.progress.status('Trying mutants of the changed lines');
  const plan = await planMutants(workspace, change, deadline).finally(() => workspace.progress.status(undefined));
  const results = new Results(plan);
  const passed = new Set(passingRuns(side).flatMap(({ tests }) => tests.filter(hasPassed).map(({ id }) => id)));
  const [held, took, hasTests] = [runnable(probes), new Set<Probe>(), passed.size > 0];
  if (results.all.length > 0)
    await withLab(workspace, side.version, deadline, async (lab) => {
      if (hasTests) await tryWithTests(lab, side, results, change.paths);
      if (held.length > 0) await tryWithProbes(lab, held, results, { hasTests, took });
    });
  let doubts: ReturnType<typeof doubtsIn> | undefined;
  return summaryOf(results, { tests: passed.size, probes: took.size }, (unit, isRun) =>
    hasTests ? (doubts ??= doubtsIn(workspace, side))(unit, isRun) : 'no test ran',
  );
}

/** The checks of a change once more probes have been run against what survived. A question may go, and none comes. */
export async function withProbes(
  workspace: Workspace,
  versions: Omit<MutatedChange, 'paths'>,
  checked: Checked,
  probes: Json[],
  deadline: number,
): Promise<Checked> {
  const { mutants: earlier } = checked;
  const held = runnable(probes);
  if (!earlier || earlier.results.length === 0 || held.length === 0) return checked;
  const plan = await planMutants(workspace, { ...versions, paths: reviewedPaths(checked) }, deadline);
  // A plan that was cut short numbers its mutants differently.
  if (plan.unread !== earlier.figure.unread || plan.mutants.length !== earlier.results.length) return checked;
  const results = new Results(plan, earlier.results);
  const [{ tests }, took] = [earlier.figure, new Set<Probe>()];
  await withLab(workspace, versions.version, deadline, (lab) =>
    tryWithProbes(lab, held, results, { hasTests: tests > 0, took }),
  );
  const ran = { tests, probes: earlier.figure.probes + took.size };
  const asked = checked.findings.flatMap(({ places = [] }) => places);
  const { mutants, findings } = summaryOf(results, ran, ({ file, name }) => {
    const isSame = (place: { file: string; name: string }): boolean => place.file === file && place.name === name;
    return asked.some(isSame) ? undefined : (earlier.places.find(isSame)?.doubt ?? '');
  });
  const others = checked.findings.filter(({ kind }) => kind !== 'untested-change');
  // The question may have a new id, now that it is about fewer places.
  const [before, after] = [checked.findings, findings].map((all) => all.find(({ places }) => places));
  const kept = before && after && { [after.id]: checked.fingerprints[before.id] ?? '' };
  return {
    ...checked,
    mutants,
    findings: [...others, ...findings],
    fingerprints: { ...checked.fingerprints, ...kept },
  };
}

/** The changed lines that a probe does not run. `undefined` where that cannot be seen. */
export async function linesUnreached(
  workspace: Workspace,
  versions: Omit<MutatedChange, 'paths'>,
  checked: Checked,
  transcript: Json,
  deadline: number,
): Promise<FileLines[] | undefined> {
  const [probe] = runnable([transcript]);
  if (!probe) return undefined;
  const plan = await planMutants(workspace, { ...versions, paths: reviewedPaths(checked) }, deadline);
  const mutants = plan.mutants.filter(({ file }) => file.language);
  if (mutants.length === 0) return undefined;
  const traced = await withLab(workspace, versions.version, deadline, (lab) =>
    lab.withFiles(switched(mutants, lab.runtime), [], (staged) => traceProbe(lab, staged, probe)),
  );
  if (traced === undefined || traced === 'unbuilt') return undefined;
  const unreached = plan.units.flatMap(({ file, mutants: own }) => {
    const inside = own.filter((one) => one.file.language && (!one.isBody || own.length === 1));
    const run = new Set(inside.filter(({ id }) => traced.reached.has(id)).map(({ line }) => line));
    return inside.filter(({ line }) => !run.has(line)).map(({ line }) => ({ file, line }));
  });
  return [...new Set(unreached.map(({ file }) => file))].map((file) => ({
    file,
    lines: [...new Set(unreached.filter((one) => one.file === file).map(({ line }) => line))].toSorted((a, b) => a - b),
  }));
}

function reviewedPaths({ paths, ignored }: Checked): string[] {
  const unread = new Set(ignored);
  return paths.filter((path) => !unread.has(path));
}
