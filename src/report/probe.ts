import { indent, listed, oneLine } from '../core/text.ts';
import type { Comparison, TrialResult } from '../core/types.ts';

interface Shown extends Comparison {
  result: TrialResult;
  hypothesis: string;
  exploit?: string;
  known?: boolean;
  frozen?: string[];
  notRecorded?: string;
  brokenAt?: Comparison & { revision: string; result: TrialResult };
}

function comparison({ expected, observed, screenshot }: Comparison): string[] {
  return [
    'Expected:',
    indent(expected),
    'Observed:',
    indent(observed),
    ...(screenshot ? [`Screenshot: ${screenshot}`] : []),
  ];
}

export function probeText(shown: Shown): string {
  const { result, hypothesis, exploit, known, frozen, notRecorded, brokenAt } = shown;
  const lines = [`${result}: ${oneLine(hypothesis)}`, ...(result === 'held' ? [] : comparison(shown))];
  if (brokenAt)
    lines.push(
      `At ${brokenAt.revision}: ${brokenAt.result}`,
      ...(result === 'held' && brokenAt.result !== 'held' ? comparison(brokenAt) : []),
    );
  if (frozen)
    lines.push(
      frozen.length > 0
        ? `Frozen into the record: ${listed(
            frozen.map((path) => oneLine(path)),
            20,
          )}.`
        : 'Frozen into the record: nothing. If the probe relies on a test or fixture of the project, list it under `freeze`.',
    );
  if (exploit)
    lines.push(
      `${known ? 'Already recorded' : 'Recorded'} as ${exploit}. Replay it with: proofhouse replay --exploit ${exploit}`,
    );
  if (notRecorded) lines.push(`Not recorded: ${notRecorded}.`);
  return lines.join('\n');
}
