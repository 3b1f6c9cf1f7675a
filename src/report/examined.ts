// What a loop's verdict rests on, and what nobody tried.
import { mutantsLine } from '../core/mutants.ts';
import type { LoopReport } from '../loop/summary.ts';

export function examinedLines({ examined }: Pick<LoopReport, 'examined'>): string[] {
  const { mutants, unattacked = [] } = examined ?? {};
  return [
    ...(mutants ? [mutantsLine(mutants)] : []),
    ...(unattacked.length > 0 ? [`Nobody tried an attack of these kinds: ${unattacked.join(', ')}.`] : []),
  ];
}
