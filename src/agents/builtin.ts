// The agent with no model and no key.
import { SEVERITIES } from '../core/review.ts';
import type { SearchOptions, Target } from '../core/target.ts';
import type { Agent, BriefFinding, Turn } from '../core/turn.ts';

interface Ruling {
  decision: 'fix' | 'record' | 'defer';
  reason: string;
}

export function builtinAgent(name: string, target: Target, search: SearchOptions): Agent {
  const reply = async (turn: Turn): Promise<unknown> => {
    switch (turn.brief.role) {
      case 'build':
        return { summary: 'The built-in builder changes nothing in a build turn.' };
      case 'attack':
        return target.search(turn.version, search);
      case 'judge':
        return {
          decisions: (turn.brief.findings ?? []).map((finding) => ({
            finding: finding.id,
            restated: finding.title,
            severity: SEVERITIES.find((severity) => severity === finding.claim?.severity?.trim().toLowerCase()),
            ...rule(finding, turn.brief.review === true),
          })),
        };
      case 'repair': {
        const amended = (await target.kernel?.amend(turn.known)) ?? {
          blocked: 'The built-in builder cannot repair this target. Name a builder with --builder.',
        };
        return 'blocked' in amended
          ? { blocked: { needs: 'decision', reason: amended.blocked } }
          : { ...amended, sweep: '' };
      }
    }
  };
  return {
    name,
    kind: 'builtin',
    limits: () => [],
    async take(turn) {
      turn.signal.throwIfAborted();
      const result = await reply(turn);
      turn.signal.throwIfAborted();
      return { kind: 'reply', reply: result };
    },
  };
}

/** It cannot weigh a rule's meaning, so it goes by what proofhouse observed and dismisses nothing that may matter. */
function rule(finding: BriefFinding, isReview: boolean): Ruling {
  switch (finding.kind) {
    case 'gap':
      return { decision: 'defer', reason: `the probe was ${finding.result}, and the built-in judge dismisses no gap` };
    case 'dispute':
      return { decision: 'fix', reason: 'the built-in judge upholds no dispute' };
    case 'stop-probe':
      return finding.uncontrolled
        ? {
            decision: 'fix',
            reason: 'it could not run on the starting version, and that control is all the built-in judge has',
          }
        : { decision: 'record', reason: 'accepted by its control alone' };
    case 'mended':
      return { decision: 'record', reason: 'accepted by its controls alone' };
    case 'question':
      return { decision: 'defer', reason: 'the built-in judge does not know what was intended' };
    case 'attack':
    case 'defect':
    case 'exploit':
    case 'evidence':
      if (finding.result !== 'broke') return { decision: 'record', reason: 'did not reproduce' };
      if (isReview && finding.origin === 'preexisting')
        return { decision: 'record', reason: 'it breaks on the base in the same way' };
      // It cannot weigh a rule that it was not given, and the change may well be to blame.
      if (!finding.rule && finding.origin !== undefined && finding.origin !== 'preexisting')
        return { decision: 'defer', reason: 'reproduced, but it cites no known rule' };
      return finding.rule
        ? { decision: 'fix', reason: `reproduced, and cites the rule ${finding.rule.id}` }
        : { decision: 'record', reason: 'cites no known rule' };
  }
}
