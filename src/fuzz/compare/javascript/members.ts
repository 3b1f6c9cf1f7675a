const MAX_DEPTH = 3;
const MAX_HOLDERS = 5000;
const OF_EVERY_FUNCTION = new Set(['prototype', 'length', 'name', 'caller', 'arguments']);

/** A module's value and all that it holds by name, the nearest first. One function may be there under several paths. */
export function* membersOf(root: unknown): Generator<[path: string[], value: object]> {
  const queue: [string[], unknown][] = [[[], root]];
  const opened = new Set<unknown>();
  for (const [path, value] of queue) {
    if (Object(value) !== value) continue;
    yield [path, value as object];
    if (path.length >= MAX_DEPTH || opened.has(value) || Array.isArray(value) || queue.length > MAX_HOLDERS) continue;
    opened.add(value);
    const isFunction = typeof value === 'function';
    // A module may export an instance, whose methods are its prototype's.
    const prototype = isFunction ? null : (Object.getPrototypeOf(value) as object | null);
    const isOwnClass = prototype && !String(prototype.constructor).includes('[native code]');
    const names = [...Object.getOwnPropertyNames(value), ...(isOwnClass ? Object.getOwnPropertyNames(prototype) : [])];
    for (const name of names.filter((key) => key !== 'constructor' && !(isFunction && OF_EVERY_FUNCTION.has(key)))) {
      try {
        queue.push([[...path, name], Reflect.get(value as object, name)]);
      } catch {
        // A getter may throw, and an import may not be set yet.
      }
    }
  }
}
