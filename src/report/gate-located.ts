// The gate's result in the formats that put problems at their files.
import type { GateResult } from '../gate/verdict.ts';
import { changeLine, changesHeading, problemDetail } from './gate.ts';
import { annotations, codeQuality, type Located } from './located.ts';
import { sarifLog } from './sarif.ts';

function located({ problems, changes }: GateResult): Located[] {
  const message = (file: string): string =>
    `${changesHeading(changes)} ${changeLine(changes, file)}\nDigest: ${changes.digest}`;
  return [
    ...problems.map((problem): Located => ({
      rule: problem.code,
      level: 'error',
      text: `${problem.message}\n${problemDetail(problem)}`,
      file: problem.file,
    })),
    ...changes.files.map((file): Located => ({ rule: 'policy-change', level: 'note', text: message(file), file })),
  ];
}

export function gateSarif(result: GateResult): string {
  const { verdict, counted, notes } = result;
  return sarifLog(located(result), { verdict, counted, notes });
}

export const gateAnnotations = (result: GateResult): string => annotations(located(result));
export const gateCodeQuality = (result: GateResult): string => codeQuality(located(result));
