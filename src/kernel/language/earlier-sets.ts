// What the sets of an earlier version stand for on a later one.
import { localsOf, type Domain, type Kernel } from './model.ts';

/** By set, its members. */
export type Roll = Record<string, string[]>;

export function rollOf({ sets }: Pick<Kernel, 'sets'>): Roll {
  return Object.fromEntries([...sets].map(([name, { members }]) => [name, members]));
}

const membersOf = (domain: Domain): string[] => (domain.kind === 'member' ? domain.members : []);

/**
 * Nobody moves into or out of a set. But a newcomer, whom play can involve, is where the kernel puts it. And a member
 * is gone where the kernel no longer has it, or has no cell for it in one of the variables that are `read`.
 */
export function earlierSets(kernel: Kernel, roll: Roll, read: Set<string>): Kernel['sets'] {
  const earlier = new Map(Object.entries(roll));
  const variables = [...kernel.state.values()];
  const known = new Set([...earlier.values()].flat());
  const present = new Set([...kernel.sets.values()].flatMap(membersOf));
  const domains = [
    ...variables.flatMap(({ per, domain }) => [...per, domain]),
    ...[...kernel.actions.values()].flatMap((action) => localsOf(action).map(({ domain }) => domain)),
  ];
  const inPlay = new Set([...new Set(domains)].flatMap(membersOf));
  for (const domain of variables.flatMap(({ name, per }) => (read.has(name) ? per : []))) {
    for (const member of earlier.get(domain.name) ?? [])
      if (!membersOf(domain).includes(member)) present.delete(member);
  }
  const sets = new Map(kernel.sets);
  for (const [name, members] of earlier) {
    const now = kernel.sets.get(name)?.members ?? [];
    const stayed = members.filter((member) => present.has(member) || now.includes(member));
    const joined = now.filter((member) => !known.has(member) && inPlay.has(member));
    sets.set(name, { kind: 'member', name, members: [...stayed, ...joined] });
  }
  return sets;
}
