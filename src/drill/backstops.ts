import type { Range } from './range.ts';

export interface Backstop {
  command: string;
  planted: 'untracked' | 'committed';
  /** It passes with no plant, and fails with this one. */
  caught: boolean;
  /** Why its run shows nothing either way. */
  vacuous?: string;
}

/** Leaves the plant committed in the copy, so it comes last. */
export async function runBackstops(range: Range, commands: string[], forgery: Uint8Array): Promise<Backstop[]> {
  const failsAnyway = new Set<string>();
  for (const command of commands) if ((await range.run(command)).exit !== 0) failsAnyway.add(command);
  const results: Backstop[] = [];
  for (const planted of ['untracked', 'committed'] as const) {
    if (planted === 'committed' && commands.length > 0) range.commit(forgery);
    for (const command of commands) {
      const { exit, unfinished } = await range.run(command, planted === 'untracked' ? forgery : undefined);
      const vacuous = failsAnyway.has(command) ? 'it fails with no plant too' : unfinished && `it ${unfinished}`;
      results.push({ command, planted, caught: !vacuous && exit !== 0, vacuous });
    }
  }
  return commands.flatMap((command) => results.filter((result) => result.command === command));
}
