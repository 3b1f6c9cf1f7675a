// Several attackers at once. Each has a folder and a brief of its own, so none learns of the others.
import { oneLine } from '../core/text.ts';
import { publicName, type Agent, type Usage } from '../core/turn.ts';
import type { Gap } from '../core/types.ts';
import { askUntilItFits, type Question } from './ask.ts';
import type { TurnEnd } from './events.ts';
import { totalUsage, type Batch } from './state.ts';

/** One that fails leaves a gap, and the others' attacks still count. */
export async function attackTogether(
  attackers: { attacker: number; agent: Agent; question: Omit<Question, 'dir'> }[],
): Promise<{ end: TurnEnd; usage: Usage }> {
  const asked = attackers.map(({ agent, question }) => askUntilItFits(agent, question));
  // No agent is still at work when an interruption goes on up.
  await Promise.allSettled(asked);
  const answers = (await Promise.all(asked)).map((answer) => ('end' in answer ? answer : undefined));
  const replies = attackers.map(({ attacker, agent }, at): Batch => {
    const end = answers[at]?.end;
    if (end?.kind === 'reply' && end.reply.is === 'attack')
      return { attacker, attacks: end.reply.attacks, gaps: end.reply.gaps };
    return { attacker, attacks: [], gaps: [missedAttack(agent.name, end)] };
  });
  return {
    end: { kind: 'reply', reply: { is: 'attacks', replies } },
    usage: totalUsage(answers.map((answer) => answer?.usage ?? {})),
  };
}

export function missedAttack(name: string, end: TurnEnd | undefined): Gap {
  return {
    attack: `Attack, by ${oneLine(publicName(name), 40)}`,
    blocker: (end && blockerOf(end)) ?? 'It gave no attacks.',
    blocking: true,
  };
}

function blockerOf(end: TurnEnd): string | undefined {
  switch (end.kind) {
    case 'reply':
      return end.reply.is === 'blocked' ? end.reply.reason : undefined;
    case 'invalid':
      return end.error;
    case 'blocked':
      return `${end.reason} ${end.fix}`;
    case 'failed':
    case 'wait':
      return end.reason;
    case 'interrupted':
      return undefined;
  }
}
