import * as YAML from 'yaml';
import type { Json } from '../core/digest.ts';
import { clip, count, indent, inert, oneLine } from '../core/text.ts';
import type { Rule } from '../core/types.ts';
import { SHORT_DIGEST } from '../gate/changes.ts';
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

export interface MendResult {
  /** `changes` are the lines of the probe that went, with `-`, and that came, with `+`. */
  mended: { id: string; changes: string[] }[];
  /** Still not closed. `file` holds the probe, to be edited. */
  left: { id: string; reason: string; file?: string }[];
  /** For `--trust-changes`. It covers all of this branch's changes to policy. */
  digest: string | null;
}

const SHOWN_CHANGES = 12;

export function mendText({ mended, left, digest }: MendResult): string {
  const headline =
    mended.length + left.length === 0
      ? 'No record has lapsed.'
      : `${count(mended.length, 'probe')} mended${left.length > 0 ? `, ${count(left.length, 'record')} left` : ''}`;
  const shown = (lines: string[]): string[] => [
    ...lines.slice(0, SHOWN_CHANGES).map((line) => oneLine(line, 160)),
    ...(lines.length > SHOWN_CHANGES ? [`and ${count(lines.length - SHOWN_CHANGES, 'more line')}`] : []),
  ];
  return [
    headline,
    ...mended.map(({ id, changes }) => `${id} is mended:\n${indent(shown(changes).join('\n'))}`),
    ...left.map(
      ({ id, reason, file }) => `${id} is left:\n${indent(clip(reason, 900))}${file ? `\n  edit: ${file}` : ''}`,
    ),
    left.some(({ file }) => file) && 'Next: repair the code, or edit those probes, and run this again.',
    digest &&
      mended.length > 0 &&
      `Commit the new events. For the gate: --trust-changes ${digest.slice(0, SHORT_DIGEST)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
