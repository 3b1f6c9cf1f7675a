import type { Log, Result } from 'sarif';
import { CONFIG_FILE } from '../config/config.ts';
import { storedJson } from '../core/files.ts';
import { inert } from '../core/text.ts';
import type { Located } from './located.ts';

/** In a SARIF message, square brackets make links and braces make placeholders. */
const messageText = (text: string): string =>
  inert(text)
    .replace(/[\\[\]]/g, '\\$&')
    .replace(/[{}]/g, '$&$&');

function resultOf({ rule, level, text, file, line, id }: Located): Result {
  // Code scanning refuses a result that has no location.
  const uri = (file ?? CONFIG_FILE).toWellFormed().split('/').map(encodeURIComponent).join('/');
  return {
    ruleId: rule,
    level,
    message: { text: messageText(text.trimEnd()) },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line || 1 } } }],
    partialFingerprints: id === undefined ? undefined : { 'proofhouse/v1': id },
  };
}

export function sarifLog(results: Located[], properties: Record<string, unknown>): string {
  const rules = [...new Set(results.map(({ rule }) => rule))].map((id) => ({ id }));
  const log: Log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'proofhouse', rules } },
        // Code scanning refuses a run that says it failed. One with no verdict has an error among its results.
        invocations: [{ executionSuccessful: true }],
        results: results.map(resultOf),
        properties,
      },
    ],
  };
  return storedJson(log);
}
