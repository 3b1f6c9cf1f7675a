// `must_allow` on an amendment: as it reads now, and as it was meant on the version before.
import { unlessMistaken } from '../core/errors.ts';
import { cooperativeGame } from './language/game.ts';
import type { Kernel } from './language/model.ts';
import type { Tournament } from './language/tournament.ts';
import { differs, frozenAt, startOf, WAY_FORWARD } from './meanings.ts';
import { mustAllow, type Allowance } from './must-allow.ts';
import { play } from './referee/play.ts';
import { otherStart } from './referee/starts.ts';

type Settings = Parameters<typeof mustAllow>[2];

export async function stillAllowed(
  kernel: Kernel,
  earlier: Kernel | undefined,
  tournament: Tournament,
  settings: Settings,
): Promise<Allowance[]> {
  const allowances: Allowance[] = [];
  for (const now of await mustAllow(kernel, tournament, settings)) {
    const lost = earlier && now.status === 'passed' ? await lostSince(kernel, earlier, now, settings) : undefined;
    allowances.push(lost ?? now);
  }
  return allowances;
}

async function lostSince(
  kernel: Kernel,
  earlier: Kernel,
  now: Allowance,
  settings: Settings,
): Promise<Allowance | undefined> {
  const { name, tournament } = now;
  const right = tournament.mustAllow.get(name)!;
  const goals = new Map([[name, right]]);
  const only = { ...tournament, others: right.always ? tournament.others : [], objectives: goals, mustAllow: goals };
  const atFirst = unlessMistaken(() => play(cooperativeGame(earlier, only), []));
  // A goal that does not fit the earlier version has no meaning to keep.
  if (!atFirst) return undefined;

  const lost = (found: Allowance, how: string): Allowance | undefined => {
    const isEmpty = found.witness?.moves.length === 0 && atFirst.ending.kind !== 'reached';
    if (found.status === 'passed' && !isEmpty) return undefined;
    const seen = isEmpty
      ? `${name} took a move on version ${earlier.version}, and now holds at the start, so it shows nothing.`
      : `${how}, ${found.observed}`;
    const status = isEmpty ? 'failed' : found.status;
    return {
      name,
      tournament,
      status,
      states: found.states,
      deadEnd: found.deadEnd,
      observed: `${seen}\n${WAY_FORWARD}`,
      redefined: true,
    };
  };
  const meant = frozenAt(earlier);
  const started = { ...meant, init: startOf(earlier) };
  const asMeant = `With the meaning that it had on version ${earlier.version}`;
  let result = lost(now, '');
  if (!result && differs(kernel, only, name, meant))
    result = lost((await mustAllow(kernel, { ...only, frozen: meant }, settings))[0]!, asMeant);
  if (!result && otherStart(cooperativeGame(kernel, { ...only, frozen: started })).length > 0)
    result = lost(
      (await mustAllow(kernel, { ...only, frozen: started }, settings))[0]!,
      `${asMeant}, and from its \`init\``,
    );
  return result;
}
