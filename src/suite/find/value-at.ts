import { isMap } from '../../core/json.ts';

/** A value deep in a project's settings, whose form is not known. */
export function valueAt(map: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (isMap(value) ? value[key] : undefined), map);
}
