import { count, indent } from '../core/text.ts';

/** One thing that `doctor` looked at. A warning leaves proofhouse usable. */
export type Diagnosis = { name: string; detail: string } & (
  | { status: 'ok'; fix?: string }
  | { status: 'warning' | 'failed'; fix: string }
);

export function doctorText({ checks }: { checks: Diagnosis[] }): string {
  const amount = (status: Diagnosis['status']): number => checks.filter((check) => check.status === status).length;
  const warnings = amount('warning') > 0 ? `, ${count(amount('warning'), 'warning')}` : '';
  const width = Math.min(Math.max(...checks.map(({ name }) => name.length)), 16);
  const margin = ' '.repeat(width + 12);
  return [
    `${amount('failed') > 0 ? 'Not ready' : 'Ready'}: ${count(checks.length, 'check')}, ${amount('failed')} failed${warnings}`,
    ...checks.flatMap(({ name, status, detail, fix }) => [
      `  ${status.padEnd(8)}${name.padEnd(width)}  ${indent(detail, margin).trimStart()}`,
      ...(fix ? [indent(status === 'ok' ? fix : `Fix: ${fix}`, margin)] : []),
    ]),
  ].join('\n');
}
