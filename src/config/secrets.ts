import { namesSecret } from '../core/secrets.ts';
import type { Config } from './config.ts';

/** A shorter value would be masked in text that has nothing to do with it. */
const MIN_LENGTH = 6;

/** The values that the config gives to variables with the name of a secret. */
export function secretsOf({ env, services, agents }: Config): string[] {
  return [{ env }, ...Object.values(services), ...Object.values(agents)]
    .flatMap((holder) => Object.entries(holder.env ?? {}))
    .flatMap(([name, value]) => (namesSecret(name) && String(value).length >= MIN_LENGTH ? [String(value)] : []));
}
