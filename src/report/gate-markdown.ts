import { count, markdownBlock, markdownText } from '../core/text.ts';
import { SHORT_DIGEST } from '../gate/changes.ts';
import type { GateResult } from '../gate/verdict.ts';
import { changeLine, changesHeading, gateHeadline, gateScope, problemDetail } from './gate.ts';

/** GitHub drops a job summary that is over 1 MiB. */
const MAX_PROBLEMS = 50;
const MAX_ROWS = 200;

export function gateMarkdown(result: GateResult): string {
  const { changes, problems, exploits } = result;
  const list = (lines: string[]): string => lines.map((line) => `- ${markdownText(line, 600)}`).join('\n');
  const more = (left: number, noun: string): string[] => (left > 0 ? [`…and ${count(left, noun)}.`] : []);
  const rows = exploits
    .toSorted((a, b) => Number(a.current === 'closed') - Number(b.current === 'closed'))
    .slice(0, MAX_ROWS)
    .map(
      ({ id, current, discovery, title }) =>
        `| ${id} | ${current} | ${discovery ?? 'not replayed'} | ${markdownText(title, 160)} |`,
    );
  const blocks = [
    `## proofhouse gate — ${markdownText(gateHeadline(result))}`,
    list(gateScope(result)),
    ...problems.slice(0, MAX_PROBLEMS).flatMap((problem) => {
      const detail = problemDetail(problem);
      return [
        `**${markdownText(problem.code)}**: ${markdownText(problem.message, 1000)}`,
        ...(detail ? [markdownBlock(detail)] : []),
      ];
    }),
    ...more(problems.length - MAX_PROBLEMS, 'more problem'),
    ...(changes.digest
      ? [
          changesHeading(changes),
          list(changes.files.map((file) => changeLine(changes, file))),
          `Digest: \`${changes.digest}\`, or as a label, \`trust:${changes.digest.slice(0, SHORT_DIGEST)}\``,
        ]
      : []),
    ...(rows.length > 0 ? [['| Record | Now | Where found | Finding |', '|---|---|---|---|', ...rows].join('\n')] : []),
    ...more(exploits.length - MAX_ROWS, 'more record'),
  ];
  return `${blocks.join('\n\n')}\n\n`;
}
