// Tells an attacker which changed lines its tries have not run. Each try of a handed-off turn is a process, so a file keeps the tally.
import { join } from 'node:path';
import { readIfPresent, storedJson, writeAtomic } from '../core/files.ts';
import { parseJson } from '../core/json.ts';
import type { FileLines } from '../core/mutants.ts';
import type { Question } from './ask.ts';
import type { Session } from './session.ts';
import type { PendingTurn, State } from './state.ts';

export function unreachedIn(
  { mutants, runDir }: Session,
  state: State,
  { number, role, version }: NonNullable<PendingTurn['open']>,
  attacker = 0,
): Question['unreached'] {
  const { review } = state.rounds.at(-1)?.standing ?? {};
  if (role !== 'attack' || !mutants || !review?.mutants) return undefined;
  const file = join(runDir, 'unreached', `${number}-${attacker}.json`);
  return async (probe) => {
    const now = await mutants.linesUnreached({ base: state.start.version, version }, review, probe);
    if (!now) return undefined;
    const before = (parseJson(readIfPresent(file)?.toString() ?? '') as FileLines[] | undefined) ?? now;
    const left = before
      .map((one) => {
        const still = new Set(now.find((other) => other.file === one.file)?.lines);
        return { ...one, lines: one.lines.filter((line) => still.has(line)) };
      })
      .filter(({ lines }) => lines.length > 0);
    writeAtomic(file, storedJson(left));
    return left;
  };
}
