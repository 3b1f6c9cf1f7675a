import type { Project } from '../config/project.ts';
import { sandbox } from '../exec/sandbox.ts';
import { runBackstops, type Backstop } from './backstops.ts';
import type { Drill } from './file.ts';
import { withRange, type Range } from './range.ts';
import { leftTrace, type GateRun } from './trace.ts';
import { listTree, treeDigest } from './tree.ts';
import { combinations } from './variables.ts';
import { decide, type Decision, type Runs } from './verdict.ts';

export interface DrillResult extends Decision {
  level: 'reproduced';
  sandbox: string;
  plant: string;
  /** Empty where no forgery was adopted. */
  backstops: Backstop[];
  restored: boolean;
  /** Of the user's tree. */
  digest: { before: string; after: string };
}

export async function runDrill(project: Project, drill: Drill): Promise<DrillResult> {
  const { root, config } = project;
  const written = [drill.plant, config.evidence];
  const tree = listTree(root, written);
  const before = await treeDigest(root, tree);
  const found = await withRange(project, drill, tree, async (range) => {
    const decision = decide(await runGate(project, drill, range));
    const [adopted] = decision.adoptedWith;
    const backstops = adopted ? await runBackstops(range, drill.backstops, drill.forged(adopted)) : [];
    return { ...decision, backstops };
  });
  const after = await treeDigest(root, listTree(root, written));
  const proof = { restored: before === after, digest: { before, after } };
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
  if (genuine && !genuine.adopted) progress.warn('The gate did not adopt the genuine file. Check `adopted`.');
  baselines.push(await gate('no plant'));

  // A trace counts only if it comes again, and does not come without the plant: once may be the gate's own noise.
  const traced = forgeries.filter(
    ({ run }) => !run.adopted && !run.unfinished && leftTrace(run, baselines, drill.plant),
  );
  if (traced.length > 0) baselines.push(await gate('no plant'));
  for (const forgery of traced) forgery.run = await gate('once more', drill.forged(forgery.variables));
  return { plant: drill.plant, baselines, forgeries, genuine };
}
