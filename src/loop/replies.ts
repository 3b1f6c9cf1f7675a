// Reads what an agent replied, or says what is wrong with it.
import type { ZodType } from 'zod';
import { checkSource, parseSource } from '../config/document.ts';
import { checkData } from '../config/schema-errors.ts';
import type { Json } from '../core/digest.ts';
import { explain, UsageError } from '../core/errors.ts';
import { blockedReply, disputeReply, replySchema } from '../core/replies.ts';
import type { Brief } from '../core/turn.ts';
import type { Reply } from './events.ts';
import type { Decision } from './state.ts';

type Asked = Pick<Brief, 'role' | 'findings'>;

/** `given` is a value, or the text or bytes of a JSON or YAML file. `attack` is the target's schema of one attack. */
export function readReply(given: unknown, asked: Asked, attack: ZodType, name = 'reply'): Reply | { error: string } {
  try {
    const source = typeof given === 'string' || given instanceof Uint8Array ? parseSource(given, name) : undefined;
    const value = source ? source.value : given;
    const check = (schema: ZodType): object =>
      (source ? checkSource(source, schema) : checkData(value, schema)) as object;
    if (value === null || typeof value !== 'object') return { error: `${name} is not a JSON object.` };
    return toReply(value as Record<string, Json | undefined>, asked, attack, check);
  } catch (error) {
    if (error instanceof UsageError) return { error: explain(error) };
    throw error;
  }
}

/** Attacks go on exactly as they were written: the target reads them again. */
function toReply(
  raw: Record<string, Json | undefined>,
  asked: Asked,
  attack: ZodType,
  check: (schema: ZodType) => object,
): Reply {
  if ('blocked' in raw) return { is: 'blocked', ...blockedReply.parse(check(blockedReply)).blocked };
  if ('dispute' in raw && asked.role === 'repair')
    return { is: 'dispute', text: disputeReply.parse(check(disputeReply)).dispute };
  if (asked.role === 'attack' && !('attacks' in raw) && attack.safeParse(raw).success)
    return { is: 'attack', attacks: [raw as Json], gaps: [] };
  const reply = { is: asked.role, ...check(replySchema(asked.role, attack)) } as Reply;
  if (reply.is === 'build') return { ...reply, stopProbe: raw.stopProbe ?? undefined };
  if (reply.is === 'attack') return { ...reply, attacks: raw.attacks as Json[] };
  if (reply.is === 'judge') {
    const wanted = (asked.findings ?? []).map(({ id }) => id);
    const given = reply.decisions.map(({ finding }) => finding);
    if (given.toSorted().join() !== wanted.toSorted().join()) {
      const message = `decisions must hold exactly one entry for each of ${wanted.join(', ')}, but holds ${given.join(', ') || 'none'}.`;
      throw new UsageError('bad-reply', message);
    }
    const kindOf = (id: string): string => asked.findings?.find((finding) => finding.id === id)?.kind ?? '';
    return {
      ...reply,
      decisions: reply.decisions.map((one) => ({
        ...one,
        decision: meaningOf(one.decision, one.finding, kindOf(one.finding)),
      })),
    };
  }
  return reply;
}

/** The words for a stop probe and for a dispute, as the decisions that journals hold. */
const WORDS: Record<string, Record<string, Decision['decision']>> = {
  'stop-probe': { accept: 'record', refuse: 'fix' },
  mended: { accept: 'record', refuse: 'fix' },
  dispute: { uphold: 'record', reject: 'fix' },
};

function meaningOf(word: string, id: string, kind: string): Decision['decision'] {
  if (word === 'fix' || word === 'record' || word === 'defer') return word;
  const words = WORDS[kind];
  const meaning = words?.[word];
  if (meaning) return meaning;
  throw new UsageError(
    'bad-reply',
    `"${word}" is no decision for ${id}. Give ${words ? Object.keys(words).join(' or ') : 'fix, record or defer'}.`,
  );
}
