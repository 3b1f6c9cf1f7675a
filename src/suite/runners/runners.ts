import type { Runner, RunnerName, Sources, Suite } from '../suite.ts';
import { cargo } from './cargo.ts';
import { go } from './go.ts';
import { jest } from './jest.ts';
import { mocha } from './mocha.ts';
import { node } from './node.ts';
import { pytest } from './pytest.ts';
import { parseTap, tap } from './tap.ts';
import { unittest } from './unittest.ts';
import { vitest } from './vitest.ts';

/** Any other command is run as it is. Unless it prints TAP, only its exit code is known. */
const command: Runner = {
  adopt: () => undefined,
  reporting: ({ program, args }) => [...program, ...args],
  parse: parseTap,
};

export const RUNNERS: Record<RunnerName, Runner> = {
  node,
  vitest,
  jest,
  mocha,
  tap,
  pytest,
  unittest,
  go,
  cargo,
  command,
};

/** The suite as the runner that knows its command would run it, or else as it is. */
export function adopted(suite: Suite, sources: Sources): Suite {
  for (const [runner, adapter] of Object.entries(RUNNERS)) {
    const words = adapter.adopt(suite, sources);
    if (words) return { ...suite, ...words, runner: runner as RunnerName };
  }
  return suite;
}
