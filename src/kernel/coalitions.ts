// The coalitions that `any` stands for: one of each kind, since the rest differ from it only by names.
import { gameOf } from './language/game.ts';
import { checkLimit } from './language/mistakes.ts';
import type { Kernel } from './language/model.ts';
import type { Tournament } from './language/tournament.ts';
import { kindsOfActor } from './search/symmetry.ts';

export function withCoalition(tournament: Tournament, coalition: string[] | undefined): Tournament {
  if (!coalition) return tournament;
  const at = (): string => `the coalition of ${tournament.name}`;
  return { ...tournament, anyOf: undefined, coalition: coalition.map((text) => ({ text, at })) };
}

export const membersOf = ({ coalition }: Tournament): string[] | undefined => coalition?.map(({ text }) => text);

/** The tournament once for each kind of coalition that it allows. Each actor that is set `apart` is a kind alone. */
export function castsOf(kernel: Kernel, tournament: Tournament, apart: string[] = []): Tournament[] {
  const { anyOf, mustAllow } = tournament;
  if (!anyOf) return [tournament];
  const game = gameOf(kernel, tournament);
  const rights = gameOf(kernel, { ...tournament, objectives: mustAllow });
  const holders = [...mustAllow.values()].flatMap(({ by = [] }) => ({
    ...rights,
    honest: new Set(by.map(({ text }) => text)),
  }));
  const kinds = kindsOfActor([game, ...holders], apart).filter(([actor]) => !game.honest.has(actor!));
  let left = kinds.flat().length;
  let groups: string[][] = [[]];
  for (const kind of kinds) {
    left -= kind.length;
    const shares = [...Array(kind.length + 1).keys()].toReversed().map((size) => kind.slice(0, size));
    groups = groups
      .flatMap((group) => shares.map((share) => [...group, ...share]))
      .filter(({ length }) => length <= anyOf.size && length + left >= anyOf.size);
    checkLimit('kinds of coalition', groups.length, anyOf.where);
  }
  return groups.map((group) => withCoalition(tournament, group));
}

/** Whether `any` allows exactly this coalition. */
export function allows(kernel: Kernel, tournament: Tournament, coalition: string[]): boolean {
  const { honest } = gameOf(kernel, tournament);
  gameOf(kernel, withCoalition(tournament, coalition));
  return new Set(coalition).size === tournament.anyOf?.size && !coalition.some((actor) => honest.has(actor));
}
