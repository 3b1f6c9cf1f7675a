import type { GateResult } from '../gate/verdict.ts';
import { changeLine, changesHeading, problemDetail } from './gate.ts';
import { sarifLog, type SarifResult } from './sarif.ts';

export function gateSarif({ verdict, problems, changes, counted, notes }: GateResult): string {
  const message = (file: string): string =>
    `${changesHeading(changes)} ${changeLine(changes, file)}\nDigest: ${changes.digest}`;
  const results = [
    ...problems.map((problem): SarifResult => ({
      rule: problem.code,
      level: 'error',
      text: `${problem.message}\n${problemDetail(problem)}`,
      file: problem.file,
    })),
    ...changes.files.map((file): SarifResult => ({ rule: 'policy-change', level: 'note', text: message(file), file })),
  ];
  return sarifLog(results, verdict !== 'error', { verdict, counted, notes });
}
