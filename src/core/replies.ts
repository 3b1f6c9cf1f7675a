import * as z from 'zod';
import { SEVERITIES } from './review.ts';
import type { Role } from './turn.ts';

/** How often a reply that does not fit is sent back, before the turn has failed. */
export const MAX_SENT_BACK = 2;

const text = z.string().trim().min(1);

export const blockedReply = z.strictObject({
  blocked: z.strictObject({ needs: z.enum(['authority', 'decision', 'evidence']), reason: text }),
});

const gap = z.strictObject({ attack: text, blocker: text, blocking: z.boolean() });

const decision = z.strictObject({
  finding: text,
  restated: z.string(),
  decision: z.enum(['fix', 'record', 'defer', 'accept', 'refuse', 'uphold', 'reject']),
  severity: z.enum(SEVERITIES).optional(),
  reason: text,
});

export const disputeReply = z.strictObject({ dispute: text });

/** What a role replies when it is neither blocked nor disputing. `attack` is the target's schema of one attack. */
export function replySchema(role: Role, attack: z.ZodType): z.ZodObject {
  switch (role) {
    case 'build':
      return z.strictObject({ summary: z.string(), stopProbe: attack.nullish() });
    case 'attack':
      return z.strictObject({ attacks: z.array(attack).max(200), gaps: z.array(gap).default([]) });
    case 'judge':
      return z.strictObject({ decisions: z.array(decision) });
    case 'repair':
      return z.strictObject({ rootCause: z.string(), summary: z.string(), sweep: z.string().default('') });
  }
}
