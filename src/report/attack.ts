import { printText } from '../fuzz/input/print.ts';
import type { AttackFinding, AttackResult } from '../loop/attack-result.ts';
import { bytesOf, type Probe } from '../probe/schema.ts';
import { clip, count, indent, oneLine } from '../core/text.ts';

const MAX_OBSERVED = 900;
const MAX_FILE = 300;

function headline({ verdict, attacks, findings, exploits }: AttackResult): string {
  const probes = count(attacks.length, 'probe');
  if (verdict === 'held') return `held: ${probes} ran, and the attack found nothing`;
  if (verdict === 'unfinished')
    return `unfinished: ${attacks.length > 0 ? `${probes} ran, with no verdict` : 'nothing was attacked'}`;
  const kept = exploits.length > 0 ? `, recorded as ${exploits.join(', ')}` : '';
  return `broke: ${count(findings.length, 'finding')} from ${probes}${kept}`;
}

/** A varied file is shown with the step that it broke, and without the step that ran its original. */
function evidence({ probe, observed }: AttackFinding): string {
  const { files = {} } = probe as Probe;
  const [name, content] = Object.entries(files).find(([path]) => Object.hasOwn(files, `accepted/${path}`)) ?? [];
  if (content === undefined) return clip(observed.trimEnd(), MAX_OBSERVED);
  const bytes = printText(bytesOf(content).toString('latin1'));
  const step = observed.slice(observed.lastIndexOf('\n$ ') + 1).trimEnd();
  return `.probe/${name} holds ${clip(bytes, MAX_FILE)}\n${clip(step, MAX_OBSERVED)}`;
}

function findingText(finding: AttackFinding): string {
  const { id, rule, title, exploit, result } = finding;
  const labels = [rule, exploit, result === 'claimed' && 'not reproduced'].filter(Boolean).join(', ');
  return `${id} (${oneLine(labels)}) ${oneLine(title)}\n${indent(evidence(finding), '    ')}`;
}

export function attackText(result: AttackResult): string {
  const gaps = result.gaps.map(
    ({ attack, blocker, blocking }) => `${blocking ? 'Gap' : 'Note'}: ${oneLine(attack)}\n${indent(blocker, '    ')}`,
  );
  const [first] = result.exploits;
  const next = first
    ? [`After a repair, check it with: proofhouse replay --exploit ${first}`]
    : result.verdict === 'broke'
      ? ['Add --record to keep these as exploits, each with a regression test.']
      : [];
  return [headline(result), ...result.findings.map(findingText), ...gaps, ...next].join('\n\n');
}
