import type { Log, Result } from 'sarif';
import { CONFIG_FILE } from '../config/config.ts';
import { storedJson } from '../core/files.ts';
import { inert } from '../core/text.ts';
import type { GateProblem, GateResult } from '../gate/verdict.ts';
import { changeLine, changesHeading, problemDetail } from './gate.ts';

/** In a SARIF message, square brackets make links and braces make placeholders. */
const messageText = (text: string): string =>
  inert(text)
    .replace(/[\\[\]]/g, '\\$&')
    .replace(/[{}]/g, '$&$&');

function resultOf(problem: GateProblem, level: Result.level): Result {
  // Code scanning refuses a result that has no location.
  const uri = (problem.file ?? CONFIG_FILE).toWellFormed().split('/').map(encodeURIComponent).join('/');
  return {
    ruleId: problem.code,
    level,
    message: { text: messageText(`${problem.message}\n${problemDetail(problem)}`.trimEnd()) },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 1 } } }],
  };
}

export function gateSarif({ verdict, problems, changes, counted, notes }: GateResult): string {
  const message = (file: string): string =>
    `${changesHeading(changes)} ${changeLine(changes, file)}\nDigest: ${changes.digest}`;
  const results = [
    ...problems.map((problem) => resultOf(problem, 'error')),
    ...changes.files.map((file) => resultOf({ code: 'policy-change', message: message(file), file }, 'note')),
  ];
  const rules = [...new Set(results.map(({ ruleId = '' }) => ruleId))].map((id) => ({ id }));
  const log: Log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'proofhouse', rules } },
        invocations: [{ executionSuccessful: verdict !== 'error' }],
        results,
        properties: { verdict, counted, notes },
      },
    ],
  };
  return storedJson(log);
}
