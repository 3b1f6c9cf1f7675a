import { clip, hanging, indent, oneLine } from '../core/text.ts';
import type { Rule } from '../core/types.ts';
import type { ReplayOutcome } from '../ledger/replay.ts';

/** A value that runs over several lines stays under its label. */
export function labelled(label: string, text: string): string {
  return `${`${label}:`.padEnd(11)}${hanging(clip(text.trim(), 4000), ' '.repeat(11))}`;
}

export function ruleLine(rule: Rule): string {
  return labelled('rule', `${oneLine(rule.id)}: ${oneLine(rule.text, 400)}`);
}

function outcomeLines(outcome: ReplayOutcome): string[] {
  switch (outcome.status) {
    case 'open':
    case 'lapsed':
      return [labelled('expected', outcome.expected), labelled('observed', outcome.observed)];
    case 'closed':
      return outcome.by
        ? [labelled('closed by', `${outcome.by}${outcome.move ? `, at move ${outcome.move}` : ''}`)]
        : [];
    case 'error':
      return [labelled('error', outcome.message)];
    case 'superseded':
      return [labelled('reason', outcome.reason)];
    case 'accepted':
      return [labelled('until', outcome.until), labelled('reason', outcome.reason)];
  }
}

export function replayText(result: { id: string; title: string; rule: Rule } & ReplayOutcome): string {
  const how = 'unchanged' in result ? 'Nothing has changed since it broke' : 'It fails, but not as it was recorded';
  const lapsed = `${how}. If the probe no longer fits the code, replace it:\nproofhouse ledger supersede ${result.id} --probe FILE --reason TEXT`;
  return [
    `${result.id} ${result.status}: ${oneLine(result.title)}`,
    indent([ruleLine(result.rule), ...outcomeLines(result)].join('\n')),
    ...(result.status === 'lapsed' ? [lapsed] : []),
  ].join('\n');
}
