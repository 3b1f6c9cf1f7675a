import * as YAML from 'yaml';
import type { Json } from '../core/digest.ts';
import { count, inert, oneLine } from '../core/text.ts';
import type { Rule } from '../core/types.ts';
import type { LedgerEvent } from '../ledger/event.ts';
import type { Fault } from '../ledger/folder.ts';
import type { ExploitRecord } from '../ledger/record.ts';
import { problemText } from './gate.ts';

export const NOT_YET_TRUSTED =
  'The gate counts this once it is merged, or with --trust-changes and the digest that the gate prints.';

export function listText(
  exploits: { id: string; status: string; title: string; rule: Rule }[],
  problems: Fault[],
): string {
  if (exploits.length + problems.length === 0) return '0 records. "proofhouse probe FILE --record" adds one.';
  const width = Math.max(0, ...exploits.map(({ status }) => status.length));
  return [
    `${count(exploits.length, 'record')}, as last noted. "proofhouse gate" replays them.`,
    ...exploits.map(
      ({ id, status, title, rule }) =>
        `${id}  ${status.padEnd(width)}  ${oneLine(title, 100)} (${oneLine(rule.id, 40)})`,
    ),
    ...problems.map(problemText),
  ].join('\n');
}

export function verifyText(records: number, problems: Fault[]): string {
  const found = problems.length > 0 ? `fail: ${count(problems.length, 'problem')} in` : 'pass: no problem in';
  return [`${found} ${count(records, 'record')}; nothing was replayed`, ...problems.map(problemText)].join('\n');
}

/** A probe file, with the rest of the record in comments. */
export function showText(shown: ExploitRecord & { events: LedgerEvent[]; probe: Json }): string {
  const document = new YAML.Document(shown.probe, { aliasDuplicateObjects: false });
  // Output is made inert. Only inside double quotes does an escape read back as the character that it stands for.
  YAML.visit(document, {
    Scalar(_key, scalar) {
      const { value } = scalar;
      if (typeof value === 'string' && (inert(value) !== value || /^\s|\ufeff/.test(value)))
        scalar.type = 'QUOTE_DOUBLE';
    },
  });
  const comment = (text: string): string => `# ${oneLine(text, 400)}`;
  const toolchain = Object.entries(shown.toolchain).map(([name, version]) => `${name} ${version}`);
  const eventLine = (event: LedgerEvent): string => {
    const what =
      event.event === 'accept' ? `Accepted until ${event.until}` : event.probe ? 'Probe replaced' : 'Superseded';
    return comment(`${what} (${event.at.slice(0, 10)}): ${event.reason}`);
  };
  return [
    comment(
      `${shown.id}, found by ${shown.foundBy} on ${shown.foundAt.slice(0, 10)}, on version ${shown.version.digest.slice(0, 12)}`,
    ),
    ...shown.events.map(eventLine),
    document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }) +
      comment(`Detector: ${JSON.stringify(shown.detector)}`),
    comment(`Toolchain: ${toolchain.join(', ')}`),
  ].join('\n');
}
