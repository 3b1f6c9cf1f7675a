// Rewrites calls to go through a package's public entry, so that a probe survives any rename behind it. Pure.
import type { Call, Exports, Step } from '../../fuzz/compare/call.ts';
import type { Package } from '../../fuzz/compare/language.ts';

export interface Versions {
  base: Exports;
  change: Exports;
  packageOf(module: string): Package;
}

interface Route {
  from: string;
  path: string[];
  isDeep: boolean;
  isEntry: boolean;
}

export type Routed = Call & Pick<Route, 'isDeep' | 'isEntry'>;

export const numberIn = ({ modules }: Exports, from: string, path: string[]): number | undefined =>
  modules[from]?.[JSON.stringify(path)];

/** `own` is the version whose tests made the call. `undefined` where users cannot make it. */
function routeOf(
  { from, path }: { from: string; path: string[] },
  own: Exports,
  versions: Versions,
  taken: Set<string>,
): Route | undefined {
  // Importing CommonJS adds a `default` that the module does not have.
  const spellings = [path, path.slice(path[0] === 'default' ? 1 : 0)].map((one) =>
    one.length > 0 ? one : ['default'],
  );
  const given = spellings.find((one) => numberIn(own, from, one) !== undefined);
  if (!given) return undefined;
  const number = numberIn(own, from, given);
  const { entries, access } = versions.packageOf(from);
  const offering = entries.filter((entry) => Object.keys(own.modules[entry] ?? {}).length > 0);
  const aliases = offering.flatMap((entry) =>
    Object.entries(own.modules[entry] ?? {}).flatMap(([key, other]) =>
      other === number ? { from: entry, path: JSON.parse(key) as string[], isDeep: false, isEntry: true } : [],
    ),
  );
  const isDeep = access === 'deep' && offering.length > 0;
  const routes = [...aliases, ...(access === 'internal' ? [] : [{ from, path: given, isDeep, isEntry: false }])];
  const cost = (route: Route): number =>
    ([versions.base, versions.change].every((exports) => numberIn(exports, route.from, route.path) !== undefined)
      ? 0
      : 100) +
    Number(route.isDeep) * 200 +
    (taken.has(JSON.stringify([route.from, route.path])) ? 0 : 50) +
    route.path.length * 2 +
    (route.path.at(-1) === given.at(-1) ? 0 : 1);
  return routes
    .filter((route) => !route.path.some((name) => name.startsWith('_')))
    .toSorted((a, b) => cost(a) - cost(b))[0];
}

/** Remembers its routes, since thousands of calls share a few. */
export function router(own: Exports, versions: Versions): (call: Call) => Routed | undefined {
  const routes = new Map<string, Route | undefined>();
  const taken = new Set<string>();
  return ({ shape: given, input }) => {
    const shape: Step[] = [];
    let [isDeep, isEntry] = [false, true];
    for (const step of given) {
      const { from, path } = step;
      if (typeof from === 'number') {
        if (path.some((name) => name.startsWith('_'))) return undefined;
        shape.push(step);
        continue;
      }
      const key = JSON.stringify([from, path]);
      if (!routes.has(key)) routes.set(key, routeOf({ from, path }, own, versions, taken));
      const route = routes.get(key);
      if (!route) return undefined;
      // One function under two names is searched once.
      taken.add(JSON.stringify([route.from, route.path]));
      isDeep ||= route.isDeep;
      isEntry &&= route.isEntry;
      shape.push({
        ...step,
        from: route.from,
        path: route.path,
        ...(route.path[0] === 'default' && { label: labelOf(route.from, versions) }),
      });
    }
    return { shape, input, isDeep, isEntry };
  };
}

/** What a user would call a default export: by its package, or by its file. */
function labelOf(module: string, versions: Versions): string {
  const { entries, name } = versions.packageOf(module);
  const stem = (entries.includes(module) || module === './.') && name ? name : module.replace(/(\/index)?\.\w+$/, '');
  return (/[\w-]*$/.exec(stem)?.[0] || 'lib').replace(/-(.)/g, (_, next: string) => next.toUpperCase());
}

/** The functions that an entry offered on the base, and no longer does. */
export function removedFunctions(entries: string[], { base, change }: Versions): { from: string; path: string[] }[] {
  return entries.flatMap((from) => {
    const now = change.modules[from];
    const paths = now ? Object.keys(base.modules[from] ?? {}).filter((key) => !(key in now)) : [];
    return paths
      .map((key) => ({ from, path: JSON.parse(key) as string[] }))
      .filter(({ path }) => path.length === 1 && !/^(_|default$)/.test(path[0]!));
  });
}
