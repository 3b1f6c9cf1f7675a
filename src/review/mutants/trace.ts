// The first run of the tests on the switched code. It is the control, it shows what each test reaches, and its replays settle most mutants.
import type { Suite } from '../../suite/suite.ts';
import type { Lab } from './lab.ts';
import type { Log } from './log.ts';
import type { Mutant } from './mutant.ts';
import type { Results } from './results.ts';
import type { TestRuns, TestsDid, Trial } from './test-runs.ts';

export const PYTEST_PLUGIN = 'proofhouse_plugin';
const WATCH_MS = 500;
/** A replay takes under a second, so one that is still open after this many looks does not end. */
const MAX_LOOKS = 10;
const MAX_RESTARTS = 3;

const withPlugin = (suite: Suite): Suite =>
  suite.runner === 'pytest' ? { ...suite, args: ['-p', PYTEST_PLUGIN, ...suite.args] } : suite;

/** Gives `undefined` where the tests do not pass with every mutant off. */
export async function trace(
  lab: Lab,
  tests: TestRuns,
  results: Results,
  { adapt = (suite) => suite, ...trial }: Trial,
  mutants: Mutant[],
): Promise<Log | undefined> {
  let replay = mutants;
  for (let restarts = 0; ; restarts++) {
    lab.switchOn([], replay);
    const { did, hung } = await watching(lab, (watched) =>
      tests.run({ ...trial, adapt: (suite) => withPlugin(adapt(suite)), watched }),
    ).finally(() => takeReplays(lab.log(), replay, results));
    const log = lab.log();
    results.set(
      results.having('untried', replay).filter(({ id }) => hung.includes(id)),
      { status: 'discarded' },
    );
    if (did === 'passed' && log.open.length === 0) return log.isWhole ? log : undefined;
    if (replay.length === 0 || log.replays.size + log.open.length === 0) return undefined;
    // A mutant that took its process down is left out. Where none did, the tests cannot bear to be run twice.
    const isKnown = log.open.length > 0 && restarts < MAX_RESTARTS;
    replay = isKnown
      ? results.having('untried', replay).filter(({ id }) => !log.open.some((one) => one.id === id))
      : [];
  }
}

/** A replay has its own controls, so it counts however the run ends. */
function takeReplays({ hits, replays }: Log, mutants: Mutant[], results: Results): void {
  for (const mutant of results.having('untried', mutants)) {
    if (hits.has(mutant.id)) results.set([mutant], { isReached: true });
    if (replays.get(mutant.id)?.has('noticed')) results.set([mutant], { status: 'noticed' });
    else if (replays.get(mutant.id)?.has('hung')) results.set([mutant], { status: 'discarded' });
  }
}

async function watching(
  lab: Lab,
  run: (signal: AbortSignal) => Promise<TestsDid>,
): Promise<{ did: TestsDid; hung: number[] }> {
  const stop = new AbortController();
  const looks = new Map<number, number>();
  let hung: number[] = [];
  const timer = setInterval(() => {
    const { open } = lab.log();
    for (const { at } of open) looks.set(at, (looks.get(at) ?? 0) + 1);
    hung = open.filter(({ at }) => (looks.get(at) ?? 0) >= MAX_LOOKS).map(({ id }) => id);
    if (hung.length > 0) stop.abort();
  }, WATCH_MS);
  try {
    return { did: await run(AbortSignal.any([lab.signal, stop.signal])), hung: [] };
  } catch (error) {
    if (!stop.signal.aborted || error !== stop.signal.reason) throw error;
    return { did: 'stopped', hung };
  } finally {
    clearInterval(timer);
  }
}
