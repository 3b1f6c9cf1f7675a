// What a tournament's goals meant on an earlier version. The kernel gives them their words and their start, so an
// amendment could otherwise silence an objective, or satisfy a `must_allow`, without changing what anyone may do.
import { digestOf } from '../core/digest.ts';
import { unlessMistaken, UsageError } from '../core/errors.ts';
import type { Edition } from './files.ts';
import { rollOf } from './language/earlier-sets.ts';
import { gameOf, namesUsed, NO_RULES } from './language/game.ts';
import { mayBeTunedTo, variableOf, type Kernel, type Param, type Value } from './language/model.ts';
import type { Frozen, Tournament } from './language/tournament.ts';
import { frozenOf, meaningOf, type Detector } from './referee/detector.ts';
import { firstValues } from './referee/starts.ts';
import { playTournament, type PlaySettings } from './tournaments.ts';

export const WAY_FORWARD =
  'To change its meaning on purpose, put it in a define with a new name and use that in the tournament, which is a change to policy.';

/** What an objective meant on an earlier version. */
export interface Pin {
  tournament: string;
  objective: string;
  frozen: Frozen;
}

/** The tournament may have been edited since the record, so a name that it did not freeze is the kernel's own. */
export function recordedPin(kernel: Kernel, detector: Detector): Pin {
  const { defines, params, ...rest } = frozenOf(detector);
  const names = { defines: new Map([...kernel.defines, ...defines]), params: new Map([...kernel.params, ...params]) };
  return { tournament: detector.tournament, objective: detector.objective.name, frozen: { ...rest, ...names } };
}

/** Only the earlier names, so that no new define can pass for what was a variable or a member. */
export function frozenAt(earlier: Kernel): Frozen {
  const cells = [...startsOf(earlier)];
  return {
    defines: earlier.defines,
    params: earlier.params,
    sets: rollOf(earlier),
    // Several first values say what nobody can rely on, so dropping one amends nothing.
    starts: Object.fromEntries(cells.filter(([, values]) => values.length > 1)),
    tables: firstOf(cells.filter(([cell]) => earlier.state.get(variableOf(cell))!.isTable)),
  };
}

/** The first values of each cell. */
export function startsOf(kernel: Kernel): Map<string, Value[]> {
  return unlessMistaken(() => firstValues(gameOf(kernel, NO_RULES))) ?? new Map<string, Value[]>();
}

/** The initial state, without the tables. It has no cell where that is a fault. */
export function startOf(kernel: Kernel): NonNullable<Frozen['init']> {
  return firstOf([...startsOf(kernel)].filter(([cell]) => !kernel.state.get(variableOf(cell))!.isTable));
}

function firstOf(cells: [string, Value[]][]): Record<string, Value> {
  return Object.fromEntries(cells.map(([cell, [value]]) => [cell, value!]));
}

/** Whether a goal means something else with these names than with the kernel's own. */
export function differs(kernel: Kernel, rules: Tournament, name: string, frozen: Frozen): boolean {
  const now = digestOf(meaningOf(kernel, rules, name));
  try {
    return digestOf(meaningOf(kernel, { ...rules, frozen }, name)) !== now;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const message = `The earlier meaning of ${name} in ${rules.name} does not fit this version: ${error.message}`;
    throw new UsageError(error.code, message, `Keep the names that it used. ${WAY_FORWARD}`);
  }
}

/**
 * What each objective meant on `start`. One that was not reached there follows the tunable parameters within their
 * ranges, since tuning is what they are for. One that does not fit that version has no meaning to keep.
 */
export async function pinsOn(
  start: Edition,
  kernel: Kernel,
  tournaments: Tournament[],
  settings: PlaySettings,
): Promise<Pin[]> {
  const earlier = unlessMistaken(() => start.load());
  if (!earlier) return [];
  const tuned = new Map(
    [...earlier.params].map(([name, param]): [string, Param] => {
      const { value } = kernel.params.get(name) ?? param;
      return [name, mayBeTunedTo(param, value) ? { value } : param];
    }),
  );
  const cells = Object.entries(startOf({ ...earlier, params: tuned }));
  const pins: Pin[] = [];
  for (const tournament of tournaments) {
    for (const objective of tournament.objectives.keys()) {
      const used = unlessMistaken(() => namesUsed(earlier, tournament, objective));
      if (!used) continue;
      const retuned = [...used].some((name) => tuned.get(name)?.value !== earlier.params.get(name)?.value);
      const held = retuned && (await isUnreachable(start, tournament, objective, settings));
      // Any other variable may start elsewhere: that is one way to amend.
      const watched = namesUsed(earlier, { ...tournament, others: [] }, objective);
      const init = Object.fromEntries(cells.filter(([cell]) => watched.has(variableOf(cell))));
      const frozen = { ...frozenAt(earlier), init, ...(held && { params: tuned }) };
      pins.push({ tournament: tournament.name, objective, frozen });
    }
  }
  return pins;
}

async function isUnreachable(
  start: Edition,
  rules: Tournament,
  name: string,
  settings: PlaySettings,
): Promise<boolean> {
  try {
    const { exhausted, paths } = await playTournament(start, rules, settings);
    return exhausted && !paths.has(name);
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

/**
 * The tournaments, and one more for each pinned objective whose meaning this kernel has changed.
 * Otherwise an amendment could close the recorded path and hide its variants by weakening the detector.
 */
export function withPins(kernel: Kernel, tournaments: Tournament[], pins: Pin[]): Tournament[] {
  const pinned = new Map<string, Tournament>();
  for (const { tournament: title, objective: name, frozen } of pins) {
    const tournament = tournaments.find((one) => one.name === title && one.objectives.has(name));
    if (!tournament || !differs(kernel, tournament, name, frozen)) continue;
    const objectives = new Map([[name, tournament.objectives.get(name)!]]);
    const variant: Tournament = { ...tournament, objectives, mustAllow: new Map(), frozen };
    pinned.set(digestOf([title, name, meaningOf(kernel, variant, name)]), variant);
  }
  return [...tournaments, ...pinned.values()];
}
