import { count, oneLine } from '../core/text.ts';
import type { Fault } from '../ledger/folder.ts';
import { problemText } from './gate.ts';

interface Generated {
  runner: string | null;
  tests: string[];
  exploits: { id: string; status: string }[];
  problems: Fault[];
}

export function generateTestsText({ runner, tests, exploits, problems }: Generated): string {
  return [
    runner ? `${count(tests.length, 'test')} for ${runner}` : 'No tests: the config turns them off.',
    ...tests.map((path) => `  ${oneLine(path)}`),
    ...(exploits.length > 0 ? [`Changelog: ${exploits.map(({ id, status }) => `${id} ${status}`).join(', ')}`] : []),
    ...problems.map(problemText),
  ].join('\n');
}
