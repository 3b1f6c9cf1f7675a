import type { AttackFinding, AttackResult } from '../code/fuzz/result.ts';
import { clip, count, indent, oneLine } from '../core/text.ts';

const MAX_OBSERVED = 900;

function headline({ verdict, attacks, findings, exploits }: AttackResult): string {
  const probes = count(attacks.length, 'probe');
  if (verdict === 'held') return `held: ${probes} ran, and the attack found nothing`;
  if (verdict === 'unfinished')
    return `unfinished: ${attacks.length > 0 ? `${probes} ran, with no verdict` : 'nothing was attacked'}`;
  const kept = exploits.length > 0 ? `, recorded as ${exploits.join(', ')}` : '';
  return `broke: ${count(findings.length, 'finding')} from ${probes}${kept}`;
}

function findingText({ id, rule, title, exploit, result, observed }: AttackFinding): string {
  const labels = [rule, exploit, result === 'claimed' && 'not reproduced'].filter(Boolean).join(', ');
  return `${id} (${oneLine(labels)}) ${oneLine(title)}\n${indent(clip(observed.trimEnd(), MAX_OBSERVED), '    ')}`;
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
