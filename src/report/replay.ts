import { clip, indent, oneLine } from '../core/text.ts';
import type { Rule } from '../core/words.ts';
import type { Outcome } from '../ledger/replay.ts';

/** A value that runs over several lines stays under its label. */
export function labelled(label: string, text: string): string {
  return `${`${label}:`.padEnd(11)}${indent(clip(text.trim(), 4000), ' '.repeat(11)).trimStart()}`;
}

/** The rule, and what the replay showed. */
export function outcomeLines(outcome: Outcome, rule: Rule): string[] {
  const ruleLine = labelled('rule', `${oneLine(rule.id)}: ${oneLine(rule.text, 400)}`);
  switch (outcome.status) {
    case 'open':
    case 'lapsed':
      return [ruleLine, labelled('expected', outcome.expected), labelled('observed', outcome.observed)];
    case 'closed':
      return outcome.by
        ? [ruleLine, labelled('closed by', `${outcome.by}${outcome.move ? `, at move ${outcome.move}` : ''}`)]
        : [ruleLine];
    case 'error':
      return [ruleLine, labelled('error', outcome.message)];
    case 'superseded':
      return [ruleLine, labelled('reason', outcome.reason)];
    case 'accepted':
      return [ruleLine, labelled('until', outcome.until), labelled('reason', outcome.reason)];
  }
}

export function replayText(result: { id: string; title: string; rule: Rule } & Outcome): string {
  const lapsed = `It fails, but not as it was recorded. If the probe no longer fits the code, replace it:\nproofhouse ledger supersede ${result.id} --probe FILE --reason TEXT`;
  return [
    `${result.id} ${result.status}: ${oneLine(result.title)}`,
    indent(outcomeLines(result, result.rule).join('\n')),
    ...(result.status === 'lapsed' ? [lapsed] : []),
  ].join('\n');
}
