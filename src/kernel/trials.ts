// The referee's rulings, in the words that the loop and the ledger use.
import * as z from 'zod';
import { explain } from '../core/errors.ts';
import { listed } from '../core/text.ts';
import type { Trial } from '../core/types.ts';
import { allows, castsOf, membersOf, withCoalition } from './coalitions.ts';
import { cooperativeGame, gameOf } from './language/game.ts';
import { lengthOf, type Kernel } from './language/model.ts';
import { moveSchema } from './language/schema.ts';
import type { Tournament } from './language/tournament.ts';
import { byWhom, type Allowance } from './must-allow.ts';
import { freeze } from './referee/detector.ts';
import { play, tell, timelineOf, toward } from './referee/play.ts';
import { everyMove } from './referee/rulings.ts';

const MAX_MOVES = 10_000;

export const transcriptSchema = z.strictObject({
  tournament: z.string(),
  objective: z.string(),
  coalition: z.array(z.string()).optional().describe('Only where the tournament allows several.'),
  moves: z.array(moveSchema),
});

export type Transcript = z.output<typeof transcriptSchema>;

export const attackSchema = z.strictObject({
  moves: z.array(moveSchema).max(MAX_MOVES, `should have at most ${MAX_MOVES} moves.`),
  tournament: z.string().optional(),
  objective: z.string().optional().describe('Default: every objective is tried.'),
  coalition: z.array(z.string()).optional().describe('Where it may be `any`. Default: each is tried.'),
  rule: z
    .union([z.string(), z.looseObject({ id: z.string() })])
    .optional()
    .describe('The same as `objective`.'),
  hypothesis: z.string().optional(),
  category: z.string().optional(),
  finding: z.looseObject({}).nullish(),
});
export type Attack = z.output<typeof attackSchema>;

/** Stands for one `must_allow` where a transcript is needed. */
export const allowanceSchema = z.strictObject({ tournament: z.string(), must_allow: z.string() });

/** One trial for each objective that the moves reach, or one that held. If they reach what the attack names, only that. */
export function tryAttack(kernel: Kernel, tournaments: Tournament[], attack: Attack): Trial[] {
  const wanted = attack.objective ?? (typeof attack.rule === 'object' ? attack.rule.id : attack.rule);
  const casts = tournaments.flatMap((written) =>
    castsFor(kernel, written, attack).map((tournament) => ({
      tournament,
      coalition: written.anyOf && membersOf(tournament),
    })),
  );
  const plays = casts.flatMap(({ tournament, coalition }) => {
    const game = gameOf(kernel, tournament);
    return game.goals.map((goal) => {
      const named = (attack.tournament ?? tournament.name) === tournament.name && (wanted ?? goal.name) === goal.name;
      return { tournament, coalition, game: toward(game, goal.name), goal, named };
    });
  });
  const run = (chosen: typeof plays) => chosen.map((one) => ({ ...one, played: play(one.game, attack.moves) }));
  const reached = (all: ReturnType<typeof run>) => all.filter(({ played }) => played.ending.kind === 'reached');
  const first = run(plays.filter(({ named }) => named));
  const all = reached(first).length > 0 ? first : [...first, ...run(plays.filter(({ named }) => !named))];

  if (reached(all).length === 0) {
    const furthest = (first.length > 0 ? first : all).toSorted(
      (a, b) => b.played.moves.length - a.played.moves.length,
    )[0];
    const title = attack.hypothesis ?? `These moves reach ${wanted ?? 'an objective'}.`;
    const seen = furthest && { observed: tell(furthest.game, furthest.played), timeline: timelineOf(furthest.played) };
    const held = {
      result: 'held',
      title,
      category: 'invariant',
      cites: wanted,
      transcript: { moves: attack.moves },
    } as const;
    return [{ ...held, expected: 'No objective is reached.', observed: 'There is no objective.', ...seen }];
  }
  // A tournament may be there twice: as it is written, and with a detector as it was recorded.
  const distinct = reached(all).filter(
    (one, at, list) =>
      list.findIndex(
        ({ tournament, goal }) => tournament.name === one.tournament.name && goal.name === one.goal.name,
      ) === at,
  );
  return distinct.map(({ tournament, coalition, game, goal, played }) => ({
    result: 'broke',
    title: goal.text,
    category: 'invariant',
    cites: goal.name,
    rule: { id: goal.name, text: goal.text },
    transcript: {
      tournament: tournament.name,
      objective: goal.name,
      ...(coalition && { coalition }),
      moves: played.moves,
    },
    unrecordable: lengthOf(played.moves) === 0 ? atTheStart(goal.name) : undefined,
    detector: freeze(game, tournament, goal.name, played),
    expected: `No legal moves reach ${goal.name}.`,
    observed: `${coalition ? `The coalition is ${listed(coalition)}.\n` : ''}${tell(game, played)}`,
    timeline: timelineOf(played),
  }));
}

export function atTheStart(objective: string): string {
  return `${objective} holds before any move, so no article could close it. Correct its \`when\`, or the kernel's \`init\`.`;
}

/** Moves tell apart the actors that they mention. */
function castsFor(kernel: Kernel, tournament: Tournament, { coalition, moves }: Attack): Tournament[] {
  if (!tournament.anyOf) return [tournament];
  if (coalition && allows(kernel, tournament, coalition)) return [withCoalition(tournament, coalition)];
  const words = moves.flatMap(({ actor = '', args = {} }) => [actor, ...Object.entries(args).flat()]);
  return castsOf(kernel, tournament, words.join(' ').split(/\W+/));
}

export const guardName = (tournament: Tournament, right: string): string => `${tournament.name} must allow ${right}`;

export function allowanceTrial({ name, tournament, status, observed, witness }: Allowance): Trial {
  const right = tournament.mustAllow.get(name)!;
  const rule = {
    id: name,
    text: `It must ${right.always ? 'always ' : ''}stay possible that ${right.text}${right.by ? `,${byWhom(right)}` : ''}`,
  };
  return {
    result: status === 'passed' ? 'held' : status === 'failed' ? 'broke' : 'unavailable',
    title: guardName(tournament, name),
    guard: guardName(tournament, name),
    category: 'smoke',
    cites: name,
    rule,
    transcript: { tournament: tournament.name, must_allow: name },
    unrecordable: status === 'failed' ? 'no transcript can show that a state is unreachable' : undefined,
    expected: rule.text,
    observed,
    timeline: witness && timelineOf(witness),
  };
}

/** The smoke trial where there is no `must_allow`. */
export function playableTrial(kernel: Kernel, tournament: Tournament): Trial {
  const game = toward(cooperativeGame(kernel, tournament));
  const about = { title: 'The kernel can be played', category: 'smoke', expected: 'Some move is legal at the start.' };
  for (const move of everyMove(game)) {
    const played = play(game, [move]);
    if (played.moves.length > 0)
      return {
        ...about,
        result: 'held',
        transcript: { moves: [move] },
        observed: tell(game, played),
        timeline: timelineOf(played),
      };
  }
  return { ...about, result: 'unavailable', transcript: { moves: [] }, observed: 'No move is legal at the start.' };
}

/** A kernel that does not load, or meets a fault, has shown nothing. */
export function faultTrial(error: unknown, transcript: Trial['transcript']): Trial {
  const about = { title: 'The kernel loads, and plays without a fault', category: 'invariant', expected: 'It does.' };
  return { ...about, result: 'unavailable', transcript, observed: explain(error) };
}
