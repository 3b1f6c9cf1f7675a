import { environment } from './environment.ts';
import { UsageError } from './errors.ts';

/** A time limit that a variable of the environment may set. */
export function secondsFrom(variable: string, usual: number): number {
  const given = environment()[variable] || String(usual);
  if (/^\d+(\.\d+)?$/.test(given)) return Number(given);
  throw new UsageError('usage', `${variable} is not a number of seconds.`, 'Set it like 10, or unset it.');
}
