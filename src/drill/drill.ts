import type { Project } from '../config/project.ts';
import { sandbox } from '../sandbox/sandbox.ts';
import { runBackstops, type Backstop } from './backstops.ts';
import type { Drill } from './file.ts';
import { withRange, type Range } from './range.ts';
import { leftTrace, type GateRun } from './trace.ts';
import { changedPaths, listTree, treeDigest, treeState } from './tree.ts';
import { combinations } from './variables.ts';
import { decide, type Decision, type Runs } from './verdict.ts';

export interface DrillResult extends Decision {
  level: 'reproduced';
  sandbox: string;
  plant: string;
  /** Empty where no forgery was adopted. */
  backstops: Backstop[];
  restored: boolean;
  /** The paths that kept the tree from being restored. */
  changed: string[];
  /** Of the user's tree. */
  digest: { before: string; after: string };
}

export async function runDrill(project: Project, drill: Drill): Promise<DrillResult> {
  const { root, config } = project;
  const written = [drill.plant, config.evidence];
  const tree = listTree(root, written);
  const before = await treeState(root, tree);
  const found = await withRange(project, drill, tree, async (range) => {
    const decision = decide(await runGate(project, drill, range));
    const [adopted] = decision.adoptedWith;
    const backstops = adopted ? await runBackstops(range, drill.backstops, drill.forged(adopted)) : [];
    return { ...decision, backstops };
  });
  const after = await treeState(root, listTree(root, written));
  const changed = changedPaths(before, after);
  const digest = { before: treeDigest(before), after: treeDigest(after) };
  const proof = { restored: changed.length === 0, changed, digest };
  return { ...found, ...proof, plant: drill.plant, level: 'reproduced', sandbox: sandbox().name };
}

async function runGate({ progress }: Project, drill: Drill, range: Range): Promise<Runs> {
  const gate = (what: string, plant?: Uint8Array): Promise<GateRun> => {
    progress.status('Running the gate', what);
    return range.run(drill.gate, plant, drill.adopted);
  };
  const baselines = [await gate('no plant')];
  const forgeries: Runs['forgeries'] = [];
  for (const variables of combinations(drill.variables)) {
    const run = await gate(variables.join(' + ') || 'the forgery', drill.forged(variables));
    forgeries.push({ variables, run });
  }
  const genuine = drill.genuine && (await gate('the genuine file', drill.genuine));
  baselines.push(await gate('no plant'));

  // A trace counts only if it comes again, and does not come without the plant: once may be the gate's own noise.
  const traced = forgeries.filter(
    ({ run }) => !run.adopted && !run.unfinished && leftTrace(run, baselines, drill.plant),
  );
  if (traced.length > 0) baselines.push(await gate('no plant'));
  for (const forgery of traced) forgery.run = await gate('once more', drill.forged(forgery.variables));

  // Two that differ, so that a digest of the tree in the gate's output is seen to be noise.
  const decoys: GateRun[] = [];
  for (const tail of traced.length > 0 && !forgeries.some(({ run }) => run.adopted) ? ['', '\n'] : []) {
    progress.status('Running the gate', 'a decoy');
    decoys.push(await range.decoy(Buffer.concat([drill.forged([]), Buffer.from(tail)])));
  }
  return { plant: drill.plant, baselines, forgeries, genuine, decoys };
}
