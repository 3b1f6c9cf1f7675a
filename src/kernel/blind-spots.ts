// What searches cannot vouch for: moves that nobody was there to make, and changes to the model itself.
import { digestOf, type Json } from '../core/digest.ts';
import { listed } from '../core/text.ts';
import { actorsOf, gameOf } from './language/game.ts';
import { variableOf, valuesOf, type Game, type Kernel } from './language/model.ts';
import { startsOf } from './meanings.ts';
import { namings } from './namings.ts';
import type { Played } from './tournaments.ts';

/** Whether the rules of play let this actor try this action at all. */
function mayTry({ honest, others }: Game, actor: string, action: string): boolean {
  return !honest.has(actor) || others.some((entry) => entry.action.name === action);
}

/** One line for each kind of blind spot that the amendment has. */
export function blindSpots(kernel: Kernel, earlier: Kernel, played: Played): string[] {
  const aimed = played.filter(({ tournament }) => tournament.objectives.size > 0);
  // With `any`, the honest actors of this game are those who are in no coalition.
  const games = aimed.map(({ tournament }) => gameOf(kernel, tournament));
  const neverFired = (name: string): boolean =>
    aimed.every(({ search }) => search.exhausted && search.neverFired.includes(name));
  const unplayed = [...kernel.actions.values()].flatMap(({ name, actor }) => {
    const actors = actor ? valuesOf(actor.domain).map(String) : [];
    const before = earlier.actions.get(name);
    if (!before && neverFired(name)) return [actor ? `${name} by ${actors.join(' or ')}` : name];
    const had = before?.actor ? valuesOf(before.actor.domain) : [];
    const idle = actors.filter((one) => !had.includes(one) && !games.some((game) => mayTry(game, one, name)));
    return idle.length > 0 ? [`${name} by ${idle.join(' or ')}`] : [];
  });
  const trusted = actorsOf(kernel).filter(
    (actor) => !actorsOf(earlier).includes(actor) && games.every(({ honest }) => honest.has(actor)),
  );
  const remodelled = modelChanges(kernel, earlier);
  return [
    ...namings(kernel, earlier),
    unplayed.length > 0 && `New moves that no search for an objective played: ${listed(unplayed)}.`,
    trusted.length > 0 && `New actors who are in no coalition, and so were taken to be honest: ${listed(trusted)}.`,
    remodelled.length > 0 && `The model itself changed, which no search can judge: ${listed(remodelled)}.`,
  ].filter((line) => line !== false);
}

function modelChanges(kernel: Kernel, earlier: Kernel): string[] {
  const [now, then] = [startsOf(kernel), startsOf(earlier)];
  const restarted = [...then.keys()].filter(
    (cell) => now.has(cell) && now.get(cell)!.join() !== then.get(cell)!.join(),
  );
  const sets = [...earlier.sets].filter(
    ([name, { members }]) => members.toSorted().join() !== kernel.sets.get(name)?.members.toSorted().join(),
  );
  const actions = [...new Set([...earlier.actions.keys(), ...kernel.actions.keys()])].filter(
    (name) => mechanicsOf(kernel, name) !== mechanicsOf(earlier, name),
  );
  return [
    ...sets.map(([name]) => `the set ${name}`),
    ...[...new Set(restarted.map(variableOf))].map(
      (name) => `the ${kernel.state.get(name)!.isTable ? 'table' : 'init of'} ${name}`,
    ),
    ...actions.map((name) => `the action ${name}`),
  ];
}

/** An action's `when` and effects, with every define written out, wherever in the file they stand. */
function mechanicsOf({ actions }: Kernel, name: string): string | undefined {
  const action = actions.get(name);
  const essence = (key: string, value: Json): Json | undefined =>
    key === 'where' || key === 'sides'
      ? undefined
      : key === 'variable' || key === 'domain'
        ? (value as { name: string }).name
        : value;
  return action && digestOf(JSON.stringify([action.when, action.clauses], essence));
}
