// Strict parsers for flags: a mistyped limit is an error, never a default.
import { InvalidArgumentError } from 'commander';

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function positiveWholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text) || Number(text) === 0) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

export function positiveNumber(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) === 0) throw new InvalidArgumentError('Give a number above 0.');
  return Number(text);
}

/** Collects a repeatable flag. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
