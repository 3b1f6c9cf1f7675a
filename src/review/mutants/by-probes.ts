// Tries what the tests left against the probes that held.
import type { Json } from '../../core/digest.ts';
import { runOnce, type Run } from '../../probe/run.ts';
import { probeSchema, type Probe } from '../../probe/schema.ts';
import { NETWORK } from '../../probe/services/services.ts';
import { fitted } from '../../probe/scripts.ts';
import type { Ready } from '../../workspace/stage/stage.ts';
import type { Lab } from './lab.ts';
import type { Mutant } from './mutant.ts';
import type { Results } from './results.ts';
import { permanent, switched } from './rewrite.ts';

/** A probe that takes this many times as long as it did with no mutant, and a little more, is taken to hang. */
const HANG = { factor: 3, slackMs: 3000 };

interface Traced {
  probe: Probe;
  ms: number;

  reached: Set<number>;
}

/** A probe with outside effects is never run again. */
export function runnable(transcripts: Json[]): Probe[] {
  return transcripts
    .flatMap((transcript) => probeSchema.safeParse(transcript).data ?? [])
    .filter(({ steps, needs }) => steps?.length && !needs?.includes(NETWORK));
}

/** Runs a probe with every mutant off. That is its control, too. */
export async function traceProbe(lab: Lab, staged: Ready, given: Probe): Promise<Traced & { run: Run }> {
  const probe = fitted(lab.workspace, given, lab.version);
  lab.switchOn([]);
  const began = performance.now();
  const run = await runOnce(lab.workspace, probe, staged, { signal: lab.signal });
  return { probe, run, ms: performance.now() - began, reached: new Set(lab.log().hits.keys()) };
}

/** Each probe that takes part is added to `took`. Where no test ran, the probes alone decide what survives. */
export async function tryWithProbes(
  lab: Lab,
  probes: Probe[],
  results: Results,
  { hasTests, took }: { hasTests: boolean; took: Set<Probe> },
): Promise<void> {
  const left = (): Mutant[] => {
    const needed = new Set(results.unguarded().flat());
    const open = results.plan.mutants.filter(
      (mutant) => /^(survived|untried)$/.test(results.of(mutant).status) && (!mutant.isSpare || needed.has(mutant)),
    );
    return open.toSorted((one, other) => Number(needed.has(other)) - Number(needed.has(one)));
  };
  const attempt = async (mutant: Mutant, staged: Ready, some: Traced[]): Promise<void> => {
    lab.workspace.progress.status('Trying mutants with the probes that held', mutant.file.path);
    for (const traced of some) {
      const status = await runMutant(lab, staged, traced);
      if (status !== 'survived') return results.set([mutant], { status });
    }
    if (!hasTests) results.set([mutant], { status: 'survived', isConfirmed: true });
  };
  const trace = async (staged: Ready, some: Probe[]): Promise<Traced[]> => {
    const held: Traced[] = [];
    for (const probe of some) {
      const traced = await traceProbe(lab, staged, probe);
      if (traced.run.kind !== 'held') continue;
      held.push(traced);
      took.add(probe);
    }
    return held;
  };

  const switchable = results.plan.mutants.filter(({ file }) => file.language);
  if (left().some(({ file }) => file.language))
    await lab.withFiles(switched(switchable, lab.runtime), [], async (staged) => {
      const held = await trace(staged, probes);
      const reaching = ({ id }: Mutant): Traced[] => held.filter(({ reached }) => reached.has(id));
      if (held.length === 0) return;
      for (const mutant of switchable) {
        if (reaching(mutant).length > 0) results.set([mutant], { isReached: true });
        else if (!hasTests) results.of(mutant).isReached ??= false;
      }
      for (const mutant of left().filter(({ file }) => file.language)) {
        const some = reaching(mutant);
        if (some.length > 0) lab.switchOn([mutant]);
        await attempt(mutant, staged, some);
      }
    });

  // A hunk has no switch.
  const hunks = left().filter(({ file }) => !file.language);
  const plain = await trace(lab.staged, hunks.length > 0 ? probes : []);
  for (const mutant of plain.length > 0 ? hunks : []) {
    const built = await lab.withFiles(permanent([mutant]), [], (staged) => attempt(mutant, staged, plain));
    if (built === 'unbuilt') results.set([mutant], { status: 'discarded' });
  }
}

async function runMutant(
  lab: Lab,
  staged: Ready,
  { probe, ms }: Traced,
): Promise<'noticed' | 'survived' | 'discarded'> {
  const hang = new AbortController();
  const timer = setTimeout(() => hang.abort(), HANG.factor * ms + HANG.slackMs);
  try {
    const run = await runOnce(lab.workspace, probe, staged, { signal: AbortSignal.any([lab.signal, hang.signal]) });
    if (run.kind === 'held') return 'survived';
    const isNoticed = run.kind === 'broke' ? !isUnbuilt(run.printed) : run.cause === 'precondition';
    return isNoticed ? 'noticed' : 'discarded';
  } catch (error) {
    if (!hang.signal.aborted || error !== hang.signal.reason) throw error;
    return 'discarded';
  } finally {
    clearTimeout(timer);
  }
}

const isUnbuilt = (printed: string): boolean => /could not compile|\[build failed\]|:\d+:(\d+:)? error: /.test(printed);
